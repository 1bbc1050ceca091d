add_library(gpuidx_index_model STATIC model.cpp)
target_link_libraries(gpuidx_index_model PUBLIC gpuidx_engine gpuidx_test_support GTest::gmock)
target_compile_options(gpuidx_index_model PRIVATE -O1)

gpuidx_add_test(index_test
  SOURCES build_test.cpp durability_test.cpp faulty_file_system.cpp program_test.cpp
    sharing_test.cpp shortcut_test.cpp
  LIBRARIES gpuidx_index_model lib::rocksdb)
target_compile_options(index_test PRIVATE -O0)
target_compile_definitions(index_test PRIVATE GPUIDX_FROZEN_INDEXES="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(index_test gpuidx)
