gpuidx_add_test(vectors_test
  SOURCES judging_test.cpp vector_files_test.cpp word2vec_test.cpp
  LIBRARIES gpuidx_vectors gpuidx_test_support gpuidx_cpu hwy::hwy)
target_compile_options(vectors_test PRIVATE -O0)
add_dependencies(vectors_test gpuidx)
