# tests/fuzz/run builds the fuzzers, with its own compiler and flags. Other builds only see that
# their source compiles.
if(NOT GPUIDX_FUZZ)
  add_library(fuzz_readers OBJECT fuzz_readers.cpp)
  target_compile_options(fuzz_readers PRIVATE -O0)
  target_compile_definitions(fuzz_readers PRIVATE GPUIDX_SAMPLES=text_samples)
  return()
endif()

foreach(group crawl text parquet)
  add_executable(fuzz_${group} fuzz_readers.cpp)
  target_compile_definitions(fuzz_${group} PRIVATE GPUIDX_SAMPLES=${group}_samples)
  target_link_libraries(fuzz_${group} PRIVATE input_test_support)
  target_link_options(fuzz_${group} PRIVATE -fsanitize=fuzzer)
endforeach()
