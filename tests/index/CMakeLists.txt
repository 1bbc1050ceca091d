gpuidx_add_test(index_test
  SOURCES build_test.cpp durability_test.cpp faulty_file_system.cpp model.cpp program_test.cpp
  LIBRARIES gpuidx_engine gpuidx_test_support lib::rocksdb)
target_compile_options(index_test PRIVATE -O0)
target_compile_definitions(index_test PRIVATE GPUIDX_FROZEN_INDEXES="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(index_test gpuidx)
