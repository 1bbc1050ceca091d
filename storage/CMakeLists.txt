gpuidx_find_library(snappy snappy.h)
gpuidx_find_library(lz4 lz4.h)
gpuidx_find_library(bz2 bzlib.h)
gpuidx_find_library(z zlib.h)
gpuidx_find_library(rocksdb rocksdb/db.h
  lib::snappy lib::lz4 lib::bz2 lib::z lib::zstd Threads::Threads ${CMAKE_DL_LIBS})

add_library(gpuidx_storage STATIC
  blob.cpp
  database.cpp
  document_names.cpp
  index_writer.cpp
  leaders.cpp
  marker.cpp
  merged_terms.cpp
  rocks.cpp
  segment_reader.cpp
  segment_writer.cpp
  shortcut.cpp
  snapshot.cpp
  staging.cpp
  table.cpp
  term_merge.cpp
  term_table.cpp
  verify_segment.cpp)
target_link_libraries(gpuidx_storage PRIVATE fmt::fmt lib::rocksdb lib::xxhash)
