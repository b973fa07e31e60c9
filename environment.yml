# conda env create -f environment.yml, then: conda activate aac, and: aac lab
name: aac
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13  # which, unlike 3.14, needs no compiler for gensim
  - openjdk=8  # METEOR needs Java, and SPICE one from 8 to 13
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
