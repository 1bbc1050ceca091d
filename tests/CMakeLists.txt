find_package(GTest REQUIRED)

# Tests that read real crawl files look here, and report a skip if the folder is missing.
set(GPUIDX_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Real files for the tests")

function(gpuidx_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} GTest::gmock GTest::gtest_main)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  target_compile_definitions(${name} PRIVATE GPUIDX_TEST_DATA="${GPUIDX_TEST_DATA}")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_subdirectory(support)
add_subdirectory(reference)
add_subdirectory(kernels)
add_subdirectory(simt)
add_subdirectory(input)
add_subdirectory(index)
add_subdirectory(query)
add_subdirectory(cooccurrence)
add_subdirectory(vectors)
