add_library(gpuidx_vectors STATIC
  evaluation.cpp
  neighbours.cpp
  test_sets.cpp
  text_row.cpp
  vector_reader.cpp
  vector_tests.cpp
  word_vectors.cpp)
target_link_libraries(gpuidx_vectors
  PUBLIC gpuidx_train
  PRIVATE gpuidx_cpu gpuidx_parallel fmt::fmt)
