# All that building gpuidx needs, without root. See docs/install.md.
name: gpuidx
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake>=4.4
  - gxx>=16
  - ninja
  - patchelf

  - blis
  - brotli
  - bzip2
  - cli11
  - fmt
  - icu
  - isa-l
  - libarchive
  - libgumbo
  - libhwy
  - liblzma-devel
  - libparquet>=25
  - libxml2-devel
  - lz4-c
  - nettle
  - rocksdb
  - simdjson
  - snappy
  - tbb-devel
  - xxhash
  - zlib
  - zstd

  # For the tests and the benchmarks.
  - gmock
  - libboost-devel
  - libsqlite

  - python>=3.10
  - nanobind
  - numpy
  - pip
  - scikit-build-core>=1
  - scipy
  - tqdm
