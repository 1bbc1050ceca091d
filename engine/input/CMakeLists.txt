find_package(simdjson REQUIRED)
gpuidx_find_library(isal isa-l/igzip_lib.h)
gpuidx_find_library(bz2 bzlib.h)
gpuidx_find_library(lzma lzma.h)
gpuidx_find_library(z zlib.h)
gpuidx_find_library(brotlicommon brotli/types.h)
gpuidx_find_library(brotlidec brotli/decode.h lib::brotlicommon)
gpuidx_find_library(archive archive.h)

add_library(gpuidx_input STATIC
  account.cpp byte_stream.cpp charset.cpp chunk.cpp crawl_framer.cpp crawl_record.cpp decoder.cpp
  decompress.cpp detect.cpp document_sink.cpp envelope.cpp fields.cpp file_framer.cpp framer.cpp
  hash_avx2.cpp input_list.cpp json_parser.cpp line_framer.cpp lines.cpp parquet_framer.cpp
  part.cpp progress.cpp read_list.cpp read_options.cpp source.cpp spread_json.cpp tar_reader.cpp
  text_cut.cpp utf8.cpp window.cpp)
target_link_libraries(gpuidx_input PRIVATE
  fmt::fmt ICU::uc simdjson::simdjson
  lib::archive lib::brotlidec lib::bz2 lib::isal lib::lzma lib::xxhash lib::zstd)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(hash_avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
endif()
