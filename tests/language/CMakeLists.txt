# The device suite runs twice: on the real devices, and on the emulator.
add_library(language_suite OBJECT device_suite.cpp reference.cpp)
target_compile_options(language_suite PRIVATE -O1)
target_link_libraries(language_suite PUBLIC gpuidx_test_support GTest::gmock)

gpuidx_add_test(language_test
  SOURCES ../cooccurrence/devices.cpp parts_test.cpp program_test.cpp
  LIBRARIES language_suite gpuidx_language gpuidx_algebra gpuidx_gpu hwy::hwy)
target_compile_definitions(language_test PRIVATE
  GPUIDX_FROZEN_MODELS="${CMAKE_CURRENT_SOURCE_DIR}/format_1")
add_dependencies(language_test gpuidx)

gpuidx_add_test(language_simt_test
  SOURCES ../cooccurrence/emulated_devices.cpp gpu_path_test.cpp
  LIBRARIES language_suite gpuidx_language gpuidx_emulated)
add_dependencies(language_simt_test gpuidx)
