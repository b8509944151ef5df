# Written by `python -m geophys_core.workflow.settings > config/schema.yaml`.
$defs:
  SlurmSettings:
    additionalProperties: false
    properties:
      account:
        description: The account to charge.
        type: [string, number]
      partition:
        description: The partition of the encoding jobs.
        type: [string, number]
      cpu_partition:
        description: 'The partition of the jobs that need no GPU (default: `partition`).'
        type: [string, number]
      gpu_model:
        description: A GPU type as the site names it, such as h100.
        type: [string, number]
      gpu_flag:
        default: gpus
        description: Whether the site wants --gpus=1 or --gres=gpu:1.
        enum: [gpus, gres]
        type: string
      cpus: {default: 8, description: CPUs of an encoding job; they decode for its GPU., minimum: 1, type: integer}
      qos:
        description: The quality of service to ask for.
        type: [string, number]
      constraint:
        description: Node features that encoding jobs need.
        type: [string, number]
    type: object
  score:
    additionalProperties: false
    description: 'Score each video: 0.5 is typical of the reference, and higher is less plausible.'
    properties:
      task: {const: score}
      stores: {$ref: '#/properties/stores'}
      device: {$ref: '#/properties/device'}
      weights: {$ref: '#/properties/weights'}
      frames_per_batch: {$ref: '#/properties/frames_per_batch'}
      protocol:
        default: whole-clip
        description: whole-clip covers the whole video; published is the paper's.
        enum: [whole-clip, published]
        type: string
      fps: {description: 'The rate to sample at, in place of the protocol''s stride.', exclusiveMinimum: 0,
        type: number}
      allow_still: {default: false, description: 'Let videos in which nothing moves compete, instead of
          marking them.', type: boolean}
      backbone:
        default: dinov3
        description: 'The encoder: dinov2, dinov3, cornet, vonenet, dinov2-small.'
        type: [string, number]
      layer:
        description: 'Its layer (default: its readout).'
        type: [string, number]
      prep:
        default: direct
        description: direct squeezes each frame; hf crops its centre.
        enum: [direct, hf]
        type: string
      videos:
        description: Folders, video files, or text files that list videos.
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      reference:
        description: 'The videos that set the percentiles (default: those being scored).'
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
    required: [task, videos]
    type: object
  pairs:
    additionalProperties: false
    description: Say which video of each pair is the less plausible one.
    properties:
      task: {const: pairs}
      stores: {$ref: '#/properties/stores'}
      device: {$ref: '#/properties/device'}
      weights: {$ref: '#/properties/weights'}
      frames_per_batch: {$ref: '#/properties/frames_per_batch'}
      protocol:
        default: whole-clip
        description: whole-clip covers the whole video; published is the paper's.
        enum: [whole-clip, published]
        type: string
      fps: {description: 'The rate to sample at, in place of the protocol''s stride.', exclusiveMinimum: 0,
        type: number}
      allow_still: {default: false, description: 'Let videos in which nothing moves compete, instead of
          marking them.', type: boolean}
      config:
        description: 'The members to use: a JSON file or a shipped name (default: geophys_plus_detection
          for pairs, geophys_physicsiq for picks).'
        type: [string, number]
      dataset:
        description: 'Which of a configuration''s member lists to use (default: likephys).'
        type: [string, number]
      encoders:
        description: 'Keep only these encoders'' members, as in a,b. Of: dinov2, dinov3, cornet, vonenet,
          dinov2-small.'
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      videos:
        description: A folder of <case>/ folders with two videos each.
        type: [string, number]
      pairs:
        description: 'In place of --videos: a JSON list of labelled pairs, as the authors''.'
        type: [string, number]
      data_root:
        description: The folder that its paths start from.
        type: [string, number]
      labelled: {default: false, description: 'The first video in sorted order is the plausible one: print
          accuracy.', type: boolean}
    type: object
    required: [task]
  select:
    additionalProperties: false
    description: Pick the most plausible candidate of each scenario.
    properties:
      task: {const: select}
      stores: {$ref: '#/properties/stores'}
      device: {$ref: '#/properties/device'}
      weights: {$ref: '#/properties/weights'}
      frames_per_batch: {$ref: '#/properties/frames_per_batch'}
      protocol:
        default: whole-clip
        description: whole-clip covers the whole video; published is the paper's.
        enum: [whole-clip, published]
        type: string
      fps: {description: 'The rate to sample at, in place of the protocol''s stride.', exclusiveMinimum: 0,
        type: number}
      allow_still: {default: false, description: 'Let videos in which nothing moves compete, instead of
          marking them.', type: boolean}
      config:
        description: 'The members to use: a JSON file or a shipped name (default: geophys_plus_detection
          for pairs, geophys_physicsiq for picks).'
        type: [string, number]
      dataset:
        description: 'Which of a configuration''s member lists to use (default: likephys).'
        type: [string, number]
      encoders:
        description: 'Keep only these encoders'' members, as in a,b. Of: dinov2, dinov3, cornet, vonenet,
          dinov2-small.'
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      videos:
        description: A folder of <scenario>/ folders with their candidates.
        type: [string, number]
      export:
        description: A folder in which to link each pick as <scenario>.<extension>.
        type: [string, number]
      gt:
        description: 'A CSV of each scenario''s true candidate scores: print that of the picks.'
        type: [string, number]
    required: [task, videos]
    type: object
  detect:
    additionalProperties: false
    description: The paper's pair accuracies on LikePhys and IntPhys 2.
    properties:
      task: {const: detect}
      stores: {$ref: '#/properties/stores'}
      device: {$ref: '#/properties/device'}
      weights: {$ref: '#/properties/weights'}
      frames_per_batch: {$ref: '#/properties/frames_per_batch'}
      config:
        description: A configuration to run in place of the paper's methods.
        type: [string, number]
      dataset:
        description: 'One data set (default: both).'
        enum: [likephys, intphys2]
        type: string
      encoders:
        description: 'Keep only these encoders'' members, as in a,b. Of: dinov2, dinov3, cornet, vonenet,
          dinov2-small.'
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      members:
        description: A folder of the released member arrays.
        type: [string, number]
      method:
        description: 'The paper''s methods to run (default: all).'
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      export_features:
        description: A folder in which to write our stores in the released layout.
        type: [string, number]
      layers:
        description: Layers to store and export beside the readouts, such as 6,12, or `all`.
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      likephys:
        description: 'LikePhys''s folder: measure its videos.'
        type: [string, number]
      intphys2:
        description: 'IntPhys 2''s folder: measure its videos.'
        type: [string, number]
    type: object
    required: [task]
  verify:
    additionalProperties: false
    description: The paper's best-of-16 scores on Physics-IQ.
    properties:
      task: {const: verify}
      stores: {$ref: '#/properties/stores'}
      device: {$ref: '#/properties/device'}
      weights: {$ref: '#/properties/weights'}
      frames_per_batch: {$ref: '#/properties/frames_per_batch'}
      config:
        description: A configuration to run in place of the paper's methods.
        type: [string, number]
      encoders:
        description: 'Keep only these encoders'' members, as in a,b. Of: dinov2, dinov3, cornet, vonenet,
          dinov2-small.'
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      members:
        description: A folder of the released member arrays.
        type: [string, number]
      method:
        description: 'The paper''s methods to run (default: all).'
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      export_features:
        description: A folder in which to write our stores in the released layout.
        type: [string, number]
      layers:
        description: Layers to store and export beside the readouts, such as 6,12, or `all`.
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      candidates:
        description: 'The folder of <scenario>/candidate_NNN.mp4: measure these or, beside released values,
          link to them.'
        type: [string, number]
      export:
        description: A folder in which to link the picks as <method>/<scenario>.mp4.
        type: [string, number]
      gt:
        description: 'The candidates'' true scores (default: the paper''s table).'
        type: [string, number]
    type: object
    required: [task]
additionalProperties: false
properties:
  stores:
    description: 'The cache folder (default: GEOPHYS_STORES, else ~/geophys_stores).'
    type: [string, number]
  device:
    default: auto
    description: auto (a CUDA GPU if present), cpu, cuda or cuda:N.
    type: [string, number]
  weights:
    description: 'A folder of weights to use in place of downloads (default: GEOPHYS_WEIGHTS).'
    type: [string, number]
  frames_per_batch: {description: 'Frames encoded at once (default: what suits encoder and device).',
    minimum: 1, type: integer}
  results:
    default: results
    description: Tables go to <results>/<job>/.
    type: [string, number]
  videos_per_job: {description: 'Videos in one encoding job (default: 1000; 10 with device cpu).', minimum: 1,
    type: integer}
  slurm: {$ref: '#/$defs/SlurmSettings', description: What `--profile slurm` asks for.}
  jobs:
    additionalProperties:
      oneOf:
      - {$ref: '#/$defs/score'}
      - {$ref: '#/$defs/pairs'}
      - {$ref: '#/$defs/select'}
      - {$ref: '#/$defs/detect'}
      - {$ref: '#/$defs/verify'}
    description: 'By name: a `task`, and its command''s flags. A --configfile replaces them all.'
    minProperties: 1
    type: object
required: []
type: object
