gpuidx_find_library(brotlienc brotli/encode.h lib::brotlicommon)

add_library(input_test_support STATIC reading.cpp samples.cpp)
target_compile_options(input_test_support PRIVATE -O1)
target_compile_definitions(input_test_support PRIVATE
  GPUIDX_INPUT_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(input_test_support PUBLIC
  gpuidx_input fmt::fmt lib::brotlienc lib::bz2 lib::lzma lib::z lib::zstd)

gpuidx_add_test(input_test
  SOURCES container_test.cpp crawl_test.cpp property_test.cpp text_test.cpp
  LIBRARIES gpuidx_test_support input_test_support)
set_target_properties(input_test PROPERTIES BUILD_RPATH ${PROJECT_BINARY_DIR})  # for the module
target_compile_options(input_test PRIVATE -O0 -Wno-missing-field-initializers)
if(TARGET gpuidx_parquet)
  target_compile_definitions(input_test PRIVATE GPUIDX_HAS_ARROW)
endif()

add_subdirectory(../fuzz fuzz)
