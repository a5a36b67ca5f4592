# Everything that builds and runs forestbench, without root. docs/getting-started.md has the steps.
name: forestbench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc
  - binutils
  - meson
  - ninja
  - pkg-config
  - nettle
  - libutf8proc
  - zlib
  - bzip2
  - liblzma-devel
  # Each of these adds a feature.
  - openmpi >=5
  - gnuplot >=6
  - hdf5
  - libmatio
  - libarchive
  - libxml2-devel
  - libpng
  - libjpeg-turbo
  - curl
  # For the C tests.
  - cmocka
variables:
  FORESTBENCH_NO_INSTALL: "1"
