# The environment in which `snakemake --sdm conda` runs every job. To work in it yourself:
#   conda env create -f envs/syntaxlab.yaml && conda activate syntaxlab && pip install .
# The last step adds Snakemake and its SLURM plugin from PyPI, because conda-forge has neither.
name: syntaxlab
channels: [conda-forge, nodefaults]
dependencies:
  - python >=3.11,<3.14
  - pip
  - beautifulsoup4 >=4.13
  - conllu >=6.0
  - jinja2 >=3.1
  - matplotlib-base >=3.9
  - numba >=0.64
  - numpy >=2.4.5
  - openpyxl >=3.1
  - pandas >=2.3.3
  - pillow >=10
  - psutil >=6
  - pyarrow >=17
  - pydantic >=2.11
  - pytorch >=2.9
  - pyyaml >=6.0.3
  - rich >=13
  - scikit-learn >=1.6
  - scipy >=1.15
  - seaborn >=0.13
  - threadpoolctl >=3.1
  - transformers >=5.27
  - typer >=0.16
