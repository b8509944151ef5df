# Optional, and only for tests/test_official_models.py, which holds our CORnet-S and VOne block
# against their authors' packages. Those are GPL-3.0, and GeoPhys itself never imports them.
#   conda env create -f envs/official-models.yaml && conda activate geophys-official-models
#   pip install -e ".[dev]" && pytest tests/test_official_models.py
name: geophys-official-models
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python =3.11
  - git
  - pip
  - pip:
      - torch>=2.11
      - torchvision
      - requests
      - git+https://github.com/dicarlolab/CORnet
      - git+https://github.com/dicarlolab/vonenet
