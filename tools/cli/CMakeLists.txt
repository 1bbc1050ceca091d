find_package(CLI11 REQUIRED)

add_executable(gpuidx
  arguments.cpp
  build.cpp
  compare.cpp
  cooccur.cpp
  corpus_options.cpp
  export.cpp
  freq.cpp
  glove.cpp
  main.cpp
  merge.cpp
  messages.cpp
  progress_bar.cpp
  report.cpp
  search.cpp
  shared_options.cpp
  stats.cpp
  tokenize.cpp
  train.cpp
  vectors.cpp
  verify.cpp
  vocab.cpp
  word2vec.cpp)
# Nothing here is hot, and CLI11 is slow to optimize.
target_compile_options(gpuidx PRIVATE -O1)
target_compile_definitions(gpuidx PRIVATE GPUIDX_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpuidx PRIVATE gpuidx_engine gpuidx_train gpuidx_vectors CLI11::CLI11 fmt::fmt)
