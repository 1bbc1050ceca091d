# The static zip writer of libarchive brings in its other formats, and what they need.
gpuidx_find_library(nettle nettle/aes.h)
target_link_libraries(lib::archive INTERFACE lib::nettle lib::xml2 lib::lzma lib::z)

add_library(gpuidx_train STATIC
  cell_count.cpp
  cell_runs.cpp
  checkpoint.cpp
  cooccur.cpp
  cooccurrence_matrix.cpp
  corpus.cpp
  glove.cpp
  glove_device.cpp
  glove_epochs.cpp
  glove_examples.cpp
  glove_files.cpp
  glove_model.cpp
  model_memory.cpp
  npz_writer.cpp
  ordered_pieces.cpp
  pair_device.cpp
  record_shuffler.cpp
  spool.cpp
  training_run.cpp
  vector_writer.cpp
  vocabulary.cpp
  window_weights.cpp
  word2vec.cpp
  word2vec_device.cpp
  word2vec_model.cpp
  word_sampling.cpp)
target_link_libraries(gpuidx_train
  PUBLIC gpuidx_engine
  PRIVATE gpuidx_cpu gpuidx_gpu gpuidx_parallel fmt::fmt lib::archive lib::xxhash)
