find_package(CLI11 REQUIRED)

add_library(gpuidx_cli STATIC
  arguments.cpp
  build.cpp
  classifier.cpp
  compare.cpp
  cooccur.cpp
  corpus_options.cpp
  export.cpp
  freq.cpp
  glove.cpp
  merge.cpp
  messages.cpp
  program.cpp
  progress_bar.cpp
  reading.cpp
  report.cpp
  rnnlm.cpp
  score.cpp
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
target_compile_options(gpuidx_cli PRIVATE -O1)
target_compile_definitions(gpuidx_cli PRIVATE GPUIDX_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpuidx_cli PRIVATE gpuidx_classifier gpuidx_engine gpuidx_language gpuidx_train gpuidx_vectors CLI11::CLI11 fmt::fmt)

add_executable(gpuidx main.cpp)
target_link_libraries(gpuidx PRIVATE gpuidx_cli)

# A program of its own, since one that links MPI starts slowly, and only where MPI is installed.
if(TARGET gpuidx_mpi)
  add_executable(gpuidx-mpi mpi_main.cpp)
  target_link_libraries(gpuidx-mpi PRIVATE gpuidx_cli gpuidx_mpi fmt::fmt)
endif()
