if(NOT TARGET gpuidx-mpi)
  return()
endif()

gpuidx_add_test(cluster_test
  SOURCES build_test.cpp program_test.cpp training_test.cpp
  LIBRARIES gpuidx_index_model gpuidx_test_support)
target_compile_options(cluster_test PRIVATE -O0)
target_compile_definitions(cluster_test PRIVATE GPUIDX_MPIRUN="${MPIEXEC_EXECUTABLE}")
add_dependencies(cluster_test gpuidx gpuidx-mpi)
