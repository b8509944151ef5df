# yaml-language-server: $schema=schema.yaml
# schema.yaml describes every setting. Paths are relative to the working folder.

results: results # tables go to <results>/<job>/
stores: results/stores # the cache; leave it out to share the one that commands use

# What `snakemake --profile slurm` asks your site for.
slurm:
  # account: my_lab
  # partition: gpu
  # cpu_partition: cpu
  # gpu_model: h100
  gpu_flag: gpus # or gres
  cpus: 8

# A job is a task and its command's flags. These use the two encoders that a laptop runs quickly;
# leave `backbone` and `encoders` out for the paper's.
jobs:
  example_scores:
    task: score
    videos: [examples/clips/models/faithful, examples/clips/models/glitchy]
    backbone: dinov2-small
  example_pairs:
    task: pairs
    videos: examples/clips/pairs
    labelled: true
    encoders: [dinov2-small, vonenet]
  example_picks:
    task: select
    videos: examples/clips/candidates
    encoders: [dinov2-small, vonenet]
