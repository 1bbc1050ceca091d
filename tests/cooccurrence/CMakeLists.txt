# The device suite runs twice: on the real devices, and on the emulator.
add_library(cooccurrence_suite OBJECT device_suite.cpp reference.cpp)
target_compile_options(cooccurrence_suite PRIVATE -O1)
target_link_libraries(cooccurrence_suite PUBLIC gpuidx_test_support GTest::gtest)

gpuidx_add_test(cooccurrence_test
  SOURCES devices.cpp parts_test.cpp program_test.cpp ranks_test.cpp
  LIBRARIES cooccurrence_suite gpuidx_train hwy::hwy)
add_dependencies(cooccurrence_test gpuidx)

# The emulator follows the library that calls it, and so comes before the real device.
gpuidx_add_test(cooccurrence_simt_test
  SOURCES emulated_devices.cpp
  LIBRARIES cooccurrence_suite gpuidx_train gpuidx_emulated)
