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
      cpus: {default: 8, description: 'CPUs of an analysis, and of an encoding job, which decode for its
          GPU.', minimum: 1, type: integer}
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
      source_fps: {description: 'The frame rate of videos that state none, such as folders of images.',
        exclusiveMinimum: 0, type: number}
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
      reference:
        description: 'The videos that set the percentiles, or a saved reference (default: those being
          scored).'
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      save_reference:
        description: A .json file in which to save the reference, to give to --reference.
        type: [string, number]
      videos:
        description: Folders, video files, or text files that list videos.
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
      source_fps: {description: 'The frame rate of videos that state none, such as folders of images.',
        exclusiveMinimum: 0, type: number}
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
        description: 'The folder that a pair list''s paths start from (default: the list''s own).'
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
      source_fps: {description: 'The frame rate of videos that state none, such as folders of images.',
        exclusiveMinimum: 0, type: number}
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
  explain:
    additionalProperties: false
    description: Show when and where a video's physics breaks.
    properties:
      task: {const: explain}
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
      source_fps: {description: 'The frame rate of videos that state none, such as folders of images.',
        exclusiveMinimum: 0, type: number}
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
        description: Video files, folders of them, or text files of paths.
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      pair: {default: false, description: 'Set two videos side by side, with their verdict and its votes.',
        type: boolean}
      prep:
        description: 'The stores to find events in; hf sees only the centre (default: direct, unless an
          encoder''s members are all hf).'
        enum: [direct, hf]
        type: string
      show: {default: 20, description: 'How many videos to draw, those with the strongest events.', minimum: 0,
        type: integer}
    required: [task, videos]
    type: object
  calibrate:
    additionalProperties: false
    description: Choose members that suit your labelled pairs.
    properties:
      task: {const: calibrate}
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
      source_fps: {description: 'The frame rate of videos that state none, such as folders of images.',
        exclusiveMinimum: 0, type: number}
      allow_still: {default: false, description: 'Let videos in which nothing moves compete, instead of
          marking them.', type: boolean}
      pairs:
        description: A folder of <case>/ folders with two videos each, the plausible one first in sorted
          order; or a JSON list of labelled pairs.
        type: [string, number]
      data_root:
        description: 'The folder that a pair list''s paths start from (default: the list''s own).'
        type: [string, number]
      metric:
        default: accuracy
        description: accuracy adds the members that most improve the vote, at the readout layers; curvature
          encodes every layer, chooses one and takes the members with the largest gaps.
        enum: [curvature, accuracy]
        type: string
      size: {default: 5, description: How many members to choose., minimum: 1, type: integer}
      encoders:
        description: 'The encoders to choose from, as in a,b (default: the paper''s four). Of: dinov2,
          dinov3, cornet, vonenet, dinov2-small.'
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
    required: [task, pairs]
    type: object
  layers:
    additionalProperties: false
    description: Follow each signal through the layers of each encoder.
    properties:
      task: {const: layers}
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
      source_fps: {description: 'The frame rate of videos that state none, such as folders of images.',
        exclusiveMinimum: 0, type: number}
      allow_still: {default: false, description: 'Let videos in which nothing moves compete, instead of
          marking them.', type: boolean}
      videos:
        description: Folders, video files, or text files that list videos.
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      pairs:
        description: In place of --videos. A folder of <case>/ folders with two videos each, the plausible
          one first in sorted order; or a JSON list of labelled pairs.
        type: [string, number]
      data_root:
        description: 'The folder that a pair list''s paths start from (default: the list''s own).'
        type: [string, number]
      dataset:
        description: 'One set of the released stores (default: all that are there).'
        enum: [likephys, intphys2, v2v]
        type: string
      encoders:
        description: 'As in a,b (default: the paper''s four, or all in released stores). Of: dinov2, dinov3,
          cornet, vonenet, dinov2-small.'
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      prep:
        description: 'Default: direct, or all in released stores.'
        enum: [direct, hf]
        type: string
      signals:
        description: 'As in curv,accel (default: all that the trajectory has).'
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      agg:
        default: mean
        description: 'The trajectory: one of the pooled ones, or tok for each token''s own.'
        enum: [mean, flat, cls, tok]
        type: string
      norm:
        default: '-'
        description: l2 scales each pooled frame to length 1.
        enum: ['-', l2]
        type: string
      tvar:
        default: raw
        description: The tokens that --agg tok and drift_motion read.
        enum: [raw, l2, spd]
        type: string
      post:
        default: all
        description: How --agg tok reduces the tokens' values to one.
        type: [string, number]
      window:
        default: full
        description: The part of the clip.
        enum: [full, first, last, mid, chg]
        type: string
    type: object
    required: [task]
  align:
    additionalProperties: false
    description: Lock each pair's speeds to its reveal, and correlate their difference with EEG by lag.
    properties:
      task: {const: align}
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
      source_fps: {description: 'The frame rate of videos that state none, such as folders of images.',
        exclusiveMinimum: 0, type: number}
      allow_still: {default: false, description: 'Let videos in which nothing moves compete, instead of
          marking them.', type: boolean}
      backbone:
        default: cornet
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
      agg:
        default: mean
        description: How each frame is pooled.
        enum: [mean, flat, cls]
        type: string
      norm:
        default: '-'
        description: l2 scales each pooled frame to length 1.
        enum: ['-', l2]
        type: string
      pairs:
        description: A folder of <case>/ folders with two videos each, the plausible one first in sorted
          order; or a JSON list of labelled pairs.
        type: [string, number]
      data_root:
        description: 'The folder that a pair list''s paths start from (default: the list''s own).'
        type: [string, number]
      eeg:
        description: A table of seconds (from the reveal), condition and value.
        type: [string, number]
      eeg_unit:
        default: a.u.
        description: The unit of its values, for the plot.
        type: [string, number]
      reveal: {description: 'The reveal''s time in every clip, in seconds from its start.', minimum: 0,
        type: number}
      reveals:
        description: 'A table of case (or video), seconds (or frame) and, if wanted, condition (default:
          reveals.csv in the folder of cases, or beside the pair list).'
        type: [string, number]
      span: {description: 'Seconds to keep on each side of the reveal (default: all).', exclusiveMinimum: 0,
        type: number}
      max_lag: {default: 0.5, description: 'The longest lag to try each way, in seconds.', minimum: 0,
        type: number}
    required: [task, pairs]
    type: object
  physics-iq:
    additionalProperties: false
    description: Score generated videos against the real recordings of Physics-IQ.
    properties:
      task: {const: physics-iq}
      stores: {$ref: '#/properties/stores'}
      device: {$ref: '#/properties/device'}
      weights: {$ref: '#/properties/weights'}
      frames_per_batch: {$ref: '#/properties/frames_per_batch'}
      videos:
        description: A folder for each model, of videos whose names begin with their scene's ID.
        other_flags: [--input_folders]
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      data:
        description: The benchmark's folder, which holds split-videos.
        type: [string, number]
      variant:
        description: 'Which data that is (default: what the folder''s official name says).'
        enum: [original, verified]
        type: string
      picks:
        description: Tables that `select` wrote. The picks in each are scored as a model.
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      picks_from:
        description: 'The folder that they were picked from (default: that in the table''s run record,
          else --candidates).'
        type: [string, number]
      candidates:
        description: A folder of <scenario>/ folders. Every video in them is scored into candidates.csv,
          which `select --gt` and `benchmark --gt` read.
        type: [string, number]
      still_baseline: {default: false, description: 'Add the model ''still frame'', in which nothing ever
          moves.', type: boolean}
      start:
        description: The second at which the five to score begin; videos longer than 5.5 s need it. One
          for all, or one each for --videos, --picks and --candidates in that order.
        items: {maximum: 1000000.0, minimum: 0, type: number}
        type: [array, string]
      descriptions:
        description: 'The benchmark''s descriptions CSV, for its categories (default: the published ones).'
        other_flags: [--descriptions_file]
        type: [string, number]
      workers:
        description: 'The most cores to use; at 4K each needs up to 1 GB (default, or 0: all).'
        other_flags: [--n_process]
        minimum: 0
        type: integer
    required: [task, data]
    type: object
  audit:
    additionalProperties: false
    description: Hold metrics against a still frame and against people's votes.
    properties:
      task: {const: audit}
      stores: {$ref: '#/properties/stores'}
      device: {$ref: '#/properties/device'}
      weights: {$ref: '#/properties/weights'}
      frames_per_batch: {$ref: '#/properties/frames_per_batch'}
      metrics:
        description: 'Results of `physics-iq` or of `score`: their folders or their tables.'
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      higher_is_better:
        description: Your own tables of scene,model,value in which a higher value is better.
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      lower_is_better:
        description: Your own tables of scene,model,value in which a lower value is better.
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      still_model:
        description: 'The model that holds the first frame still (default: still frame).'
        type: [string, number]
      votes:
        description: Tables of scene,model_a,model_b,winner and optionally rater,question, such as a study's
          page saves; or folders of them.
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      key:
        description: 'The key.csv or the folder of each study that was voted on (default: a key beside
          the votes, or up to two folders above them).'
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      gaps:
        description: 'The score gaps at which to divide the votes (default: 5 10 20 for Physics-IQ, else
          quartiles).'
        items: {exclusiveMinimum: 0, type: number}
        type: [array, string]
    type: object
    required: [task]
  study:
    additionalProperties: false
    description: Write a page on which people vote between clips.
    properties:
      task: {const: study}
      stores: {$ref: '#/properties/stores'}
      device: {$ref: '#/properties/device'}
      weights: {$ref: '#/properties/weights'}
      frames_per_batch: {$ref: '#/properties/frames_per_batch'}
      videos:
        description: One folder for each model. Clips of one scene have the same name.
        items:
          type: [string, number]
        minItems: 1
        type: [array, string]
      real:
        description: The real recordings, or the Physics-IQ data folder. The page then shows each scene's
          recording and asks which clip is more like it.
        type: [string, number]
      matchups: {default: 200, description: The most pairs of clips to show to each rater., minimum: 1,
        type: integer}
      question:
        description: What to ask, in place of the usual question.
        type: [string, number]
      seed: {default: 0, description: 'Chooses the pairs, their order and their sides.', minimum: 0, type: integer}
      size: {default: 720, description: 'The longest side of a clip, in pixels.', maximum: 3840, minimum: 16,
        type: integer}
      start: {default: 0, description: Seconds to skip in each model's clips., minimum: 0, type: number}
      source_fps: {description: The frame rate of clips that are folders of images., exclusiveMinimum: 0,
        type: number}
      whole_clips: {default: false, description: 'Do not cut a scene''s clips to the shortest, though
          a length can give a model away.', type: boolean}
    required: [task, videos]
    type: object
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
      - {$ref: '#/$defs/explain'}
      - {$ref: '#/$defs/calibrate'}
      - {$ref: '#/$defs/layers'}
      - {$ref: '#/$defs/align'}
      - {$ref: '#/$defs/physics-iq'}
      - {$ref: '#/$defs/audit'}
      - {$ref: '#/$defs/study'}
    description: 'By name: a `task`, and its command''s flags. A --configfile replaces them all.'
    minProperties: 1
    type: object
required: []
type: object
