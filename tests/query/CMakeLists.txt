gpuidx_add_test(query_test
  SOURCES answers_test.cpp caches_test.cpp commands_test.cpp sample.cpp search_command_test.cpp
  LIBRARIES gpuidx_train gpuidx_reference gpuidx_test_support gpuidx_cpu hwy::hwy)
add_dependencies(query_test gpuidx)

# The phrase scanners' suite joins the other kernels', on the real devices and on the emulator.
add_library(scanner_suite OBJECT scanner_suite.cpp)
target_compile_options(scanner_suite PRIVATE -O1)
target_link_libraries(scanner_suite PUBLIC gpuidx_cpu GTest::gtest)
target_sources(kernels_test PRIVATE real_scanners.cpp)
target_link_libraries(kernels_test PRIVATE scanner_suite)
target_sources(simt_test PRIVATE emulated_scanners.cpp)
target_link_libraries(simt_test PRIVATE scanner_suite)
