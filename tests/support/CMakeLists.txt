add_library(gpuidx_test_support STATIC program.cpp scratch.cpp thread_cluster.cpp)
target_compile_options(gpuidx_test_support PRIVATE -O0)
target_compile_definitions(gpuidx_test_support PRIVATE
  GPUIDX_PROGRAM_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
