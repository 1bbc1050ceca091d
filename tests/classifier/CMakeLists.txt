gpuidx_add_test(classifier_test
  SOURCES model_file_test.cpp pass_test.cpp
  LIBRARIES gpuidx_engine gpuidx_reference gpuidx_test_support lib::xxhash)
target_compile_options(classifier_test PRIVATE -O0)
add_dependencies(classifier_test gpuidx)
