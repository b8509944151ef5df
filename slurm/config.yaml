# Account, partition and GPU go under `slurm:` in config/config.yaml, not here: the rules ask for
# GPUs, memory and time themselves, so that no other profile or flag can drop the request.
executor: slurm
jobs: 50 # queued or running at once
retries: 2 # a cancelled, failed or timed-out job resumes, with twice the memory and time
slurm-requeue: true # SLURM itself restarts a job that is pre-empted or loses its node
keep-going: true # one failed batch does not hold up the others
rerun-incomplete: true
latency-wait: 60 # a shared file system may show a receipt late
slurm-status-command: squeue # sacct needs an accounting database, and misreads cancelled jobs
