# The libraries of pyproject.toml, for `snakemake --software-deployment-method conda`.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11
  - pip
  - pip:
      - av>=18.1
      - filelock>=3.13
      - gdown>=7
      - h5py>=3.11
      - huggingface_hub>=1.3
      - jinja2>=3.1
      - joblib>=1.4
      - matplotlib>=3.9
      - numpy>=2
      - opencv-python-headless>=4.13
      - pandas>=2.2
      - pillow>=11
      - pyarrow>=16
      - pydantic>=2.9
      - pyyaml>=6
      - rich>=13.9
      - safetensors>=0.5
      - scipy>=1.13
      - torch>=2.11
      - transformers>=5.17,<6
