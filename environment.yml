# For conda users. The build finds these libraries and fetches nothing:
#   conda env create -f environment.yml
#   conda activate inkcast
#   pip install --no-build-isolation .
name: inkcast
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  # The build
  - cmake>=3.25
  - cxx-compiler
  - ninja
  - pybind11>=3.0
  - scikit-build-core>=0.11
  # The C++ libraries
  - assimp>=5.4
  - eigen>=3.4
  - embree>=4.4.1
  - fast_float
  - libhwy>=1.4
  - meshoptimizer
  - tbb-devel
  # pip adds the Python packages that are not here.
  - matplotlib-base
  - numpy
  - tqdm
  - xarray
