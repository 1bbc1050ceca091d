# Built by tests/fuzz/run, which gives the compiler and its flags.

foreach(group crawl text parquet)
  add_executable(fuzz_${group} fuzz_readers.cpp)
  target_compile_definitions(fuzz_${group} PRIVATE GPUIDX_SAMPLES=${group}_samples)
  target_link_libraries(fuzz_${group} PRIVATE input_test_support)
  target_link_options(fuzz_${group} PRIVATE -fsanitize=fuzzer)
endforeach()
