add_library(gpuidx_language STATIC
  coded_text.cpp
  epochs.cpp
  first_weights.cpp
  held_out_text.cpp
  language_model.cpp
  network_device.cpp
  network_trainer.cpp
  recurrence.cpp
  rnnlm.cpp
  scoring.cpp
  sentence_scorer.cpp
  stream_feed.cpp
  training_plan.cpp
  word_groups.cpp
  word_strata.cpp)
target_link_libraries(gpuidx_language
  PUBLIC gpuidx_train
  PRIVATE gpuidx_vectors gpuidx_algebra gpuidx_gpu gpuidx_parallel fmt::fmt lib::xxhash)
