gpuidx_add_test(classifier_test
  SOURCES commands_test.cpp model_file_test.cpp pass_test.cpp plain_gis.cpp training_test.cpp
  LIBRARIES gpuidx_classifier gpuidx_reference gpuidx_test_support lib::xxhash)
target_compile_options(classifier_test PRIVATE -O0)
target_compile_definitions(classifier_test PRIVATE
  GPUIDX_FROZEN_MODELS="${CMAKE_CURRENT_SOURCE_DIR}/format_1")
add_dependencies(classifier_test gpuidx)
