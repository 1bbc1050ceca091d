add_library(gpuidx_train STATIC
  cell_count.cpp
  cell_runs.cpp
  checkpoint.cpp
  cooccur.cpp
  cooccurrence_matrix.cpp
  corpus.cpp
  corpus_part.cpp
  document_terms.cpp
  glove.cpp
  glove_device.cpp
  glove_epochs.cpp
  glove_examples.cpp
  glove_files.cpp
  glove_model.cpp
  glove_ring.cpp
  model_memory.cpp
  npz_writer.cpp
  ordered_pieces.cpp
  pair_device.cpp
  record_shuffler.cpp
  row_joiner.cpp
  row_stiffness.cpp
  spool.cpp
  token_ids.cpp
  training_run.cpp
  vector_writer.cpp
  vocabulary.cpp
  window_weights.cpp
  word2vec.cpp
  word2vec_device.cpp
  word2vec_model.cpp
  word2vec_schedule.cpp
  word2vec_steps.cpp
  word_sampling.cpp)
target_link_libraries(gpuidx_train
  PUBLIC gpuidx_engine
  PRIVATE gpuidx_cpu gpuidx_gpu gpuidx_parallel fmt::fmt lib::archive lib::xxhash)
set_source_files_properties(row_joiner.cpp row_stiffness.cpp PROPERTIES
  COMPILE_OPTIONS -fopenmp-simd SKIP_UNITY_BUILD_INCLUSION ON)
