add_library(gpuidx_train STATIC
  corpus.cpp
  spool.cpp
  vocabulary.cpp)
target_link_libraries(gpuidx_train
  PUBLIC gpuidx_engine
  PRIVATE gpuidx_cpu gpuidx_gpu gpuidx_parallel fmt::fmt lib::xxhash)
