# One suite for every inverter. tests/simt links it too, with the emulator as its devices.
add_library(inverter_suite OBJECT expect_segment.cpp inverter_suite.cpp word2vec_suite.cpp
  word_break_cases.cpp)
target_compile_options(inverter_suite PRIVATE -O1)
target_link_libraries(inverter_suite
  PUBLIC gpuidx_cpu gpuidx_reference gpuidx_text GTest::gtest ICU::uc)

gpuidx_add_test(kernels_test
  SOURCES devices.cpp words_test.cpp
  LIBRARIES inverter_suite gpuidx_gpu hwy::hwy)
target_compile_definitions(kernels_test PRIVATE $<$<BOOL:${GPUIDX_HAS_CUDA}>:GPUIDX_HAS_CUDA>)
