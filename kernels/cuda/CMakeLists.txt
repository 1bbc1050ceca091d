# tests/simt compiles these a second time, over the emulator.
set(sources
  dense_rows.cu
  glove_trainer.cu
  gpu.cpp
  histogram.cu
  inverter.cpp
  merge.cu
  pack.cu
  pair_counter.cu
  phrase_scanner.cu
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
  add_library(gpuidx_gpu STATIC ${sources})
  target_link_libraries(gpuidx_gpu PRIVATE CUDA::cudart_static)
else()
  add_library(gpuidx_gpu STATIC ../no_gpu.cpp)
endif()
