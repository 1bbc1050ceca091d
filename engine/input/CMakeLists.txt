find_package(simdjson REQUIRED)
gpuidx_find_library(isal isa-l/igzip_lib.h)
gpuidx_find_library(bz2 bzlib.h)
gpuidx_find_library(lzma lzma.h)
gpuidx_find_library(z zlib.h)
gpuidx_find_library(brotlicommon brotli/types.h)
gpuidx_find_library(brotlidec brotli/decode.h lib::brotlicommon)
gpuidx_find_library(gumbo gumbo.h)
find_path(xml2_INCLUDE_DIR libxml/HTMLparser.h PATH_SUFFIXES libxml2 REQUIRED)
gpuidx_find_library(xml2 libxml/HTMLparser.h ICU::uc lib::lzma lib::z)
# The static zip writer of libarchive brings in its other formats, and what they need.
gpuidx_find_library(nettle nettle/aes.h)
gpuidx_find_library(archive archive.h lib::nettle lib::xml2 lib::lzma lib::z)

add_library(gpuidx_input STATIC
  account.cpp byte_stream.cpp charset.cpp chunk.cpp crawl_framer.cpp crawl_record.cpp decoded_file.cpp
  decoder.cpp document_batch.cpp document_feed.cpp
  decompress.cpp detect.cpp document_sink.cpp envelope.cpp fields.cpp file_framer.cpp framer.cpp
  hash_avx2.cpp html_references.cpp html_text.cpp http_body.cpp input_list.cpp json_parser.cpp
  line_framer.cpp lines.cpp page_parser.cpp parquet_cursor.cpp parquet_framer.cpp
  parquet_loader.cpp parquet_rows.cpp part.cpp progress.cpp read_list.cpp read_options.cpp
  source.cpp spread_json.cpp tar_reader.cpp text_cut.cpp utf8.cpp window.cpp)
target_link_libraries(gpuidx_input PRIVATE
  gpuidx_parallel fmt::fmt hwy::hwy ICU::uc simdjson::simdjson ${CMAKE_DL_LIBS} lib::archive lib::brotlidec lib::bz2
  lib::gumbo lib::isal lib::lzma lib::xml2 lib::xxhash lib::zstd)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(hash_avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
endif()

# Parquet is read through a module, on the libraries of a pyarrow wheel or of an installed Arrow.
set(GPUIDX_ARROW_DIR ${PROJECT_BINARY_DIR}/arrow/pyarrow CACHE PATH "What tools/get-arrow unpacked")
if(SKBUILD AND NOT GPUIDX_CONDA)  # pip has installed one, in another folder for each build
  find_package(Python REQUIRED)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import pyarrow; print(pyarrow.__path__[0])"
    OUTPUT_VARIABLE pyarrow OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(pyarrow)
    set(GPUIDX_ARROW_DIR ${pyarrow} CACHE PATH "" FORCE)
  endif()
endif()
file(GLOB arrow_libraries CONFIGURE_DEPENDS
  ${GPUIDX_ARROW_DIR}/libparquet.so.* ${GPUIDX_ARROW_DIR}/libarrow.so.*)
if(NOT arrow_libraries)
  find_package(Parquet CONFIG QUIET)
endif()
if(arrow_libraries OR Parquet_VERSION VERSION_GREATER_EQUAL 25)
  add_library(gpuidx_parquet MODULE parquet_arrow.cpp)
  set_target_properties(gpuidx_parquet PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  if(arrow_libraries)
    target_include_directories(gpuidx_parquet SYSTEM PRIVATE ${GPUIDX_ARROW_DIR}/include)
    target_link_libraries(gpuidx_parquet PRIVATE ${arrow_libraries})
    set_property(TARGET gpuidx_parquet APPEND PROPERTY BUILD_RPATH ${GPUIDX_ARROW_DIR})
  else()
    target_link_libraries(gpuidx_parquet PRIVATE Parquet::parquet_shared)
  endif()
  add_dependencies(gpuidx_input gpuidx_parquet)
else()
  message(STATUS "Building without Parquet; tools/get-arrow provides what it needs")
endif()
