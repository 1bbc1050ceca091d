cmake_minimum_required(VERSION 4.4)
project(gpuidx VERSION 0.2.0 LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "gpuidx needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_VERSION}. Name another with CXX, or see docs/install.md for conda's.")
endif()

option(GPUIDX_CUDA "Build the CUDA path if a toolkit is found" ON)
option(GPUIDX_TESTS "Build the tests" ON)
option(GPUIDX_BENCH "Build the benchmark programs" ON)
option(GPUIDX_BUNDLE "Install copies of the shared libraries that gpuidx needs" ON)
option(GPUIDX_UNITY "Compile several files at once: quicker from scratch, slower after an edit" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# The same objects go into the programs and the shared libraries.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow>")
include_directories(${PROJECT_SOURCE_DIR})

set(GPUIDX_LICENSES share/doc/gpuidx/licenses)
include(cmake/libraries.cmake)
include(cmake/stemmer.cmake)
include(cmake/cuda.cmake)

add_subdirectory(kernels)
add_subdirectory(storage)
add_subdirectory(engine)
add_subdirectory(tools/cli)
add_subdirectory(tools/python)
if(GPUIDX_BENCH)
  add_subdirectory(bench)
endif()
if(GPUIDX_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/install.cmake)

# Most of a file's compile and lint time goes to the same library headers, so these targets are
# compiled several files at once. Their files' private names must differ.
if(GPUIDX_UNITY)
  foreach(target
      gpuidx_classifier
      gpuidx_emulated
      gpuidx_engine
      gpuidx_input
      gpuidx_language
      gpuidx_python
      gpuidx_shared
      gpuidx_storage
      gpuidx_train
      gpuidx_vectors
      classifier_test
      cooccurrence_test
      index_test
      input_test
      inverter_suite
      language_test
      query_test
      vectors_test)
    if(TARGET ${target})
      set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
    endif()
  endforeach()
endif()
