add_library(gpuidx_train STATIC
  checkpoint.cpp
  corpus.cpp
  model_memory.cpp
  spool.cpp
  training_run.cpp
  vector_writer.cpp
  vocabulary.cpp)
target_link_libraries(gpuidx_train
  PUBLIC gpuidx_engine
  PRIVATE gpuidx_cpu gpuidx_gpu gpuidx_parallel fmt::fmt lib::xxhash)
