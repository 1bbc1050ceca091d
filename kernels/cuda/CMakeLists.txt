# tests/simt compiles these a second time, over the emulator.
set(sources
  cuda_algebra.cpp
  dense_rows.cu
  glove_trainer.cu
  gpu.cpp
  histogram.cu
  inverter.cpp
  merge.cu
  pack.cu
  pair_counter.cu
  phrase_scanner.cu
  row_rules.cu
  runs.cu
  runtime.cpp
  scan.cu
  sort.cu
  sparse_rows.cu
  spelling_table.cu
  stop_words.cu
  term_ids.cu
  text_feed.cpp
  tokenizer.cu
  word2vec.cu
  word2vec_windows.cu)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(GPUIDX_CUDA_SOURCES ${sources} CACHE INTERNAL "")

if(GPUIDX_HAS_CUDA)
  add_library(gpuidx_gpu STATIC ${sources} cublas_loader.cpp)
  target_link_libraries(gpuidx_gpu PRIVATE gpuidx_parallel CUDA::cudart_static ${CMAKE_DL_LIBS})
else()
  add_library(gpuidx_gpu STATIC ../no_gpu.cpp)
endif()
