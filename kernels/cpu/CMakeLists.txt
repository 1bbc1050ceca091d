set(CMAKE_UNITY_BUILD OFF)  # Highway has a file include itself once for each instruction set

add_library(gpuidx_cpu STATIC
  analogy_search.cpp
  coarse_rows.cpp
  cpu_glove_trainer.cpp
  cpu_inverter.cpp
  cpu_pair_counter.cpp
  cpu_word2vec.cpp
  gis_steps.cpp
  key_table.cpp
  packed_pairs.cpp
  pair_sieve.cpp
  phrase_compiler.cpp
  phrase_scanner.cpp
  row_accumulator.cpp
  segment_packer.cpp
  spelling_table.cpp
  string_sorter.cpp
  tokenizer.cpp
  word2vec_windows.cpp)
# These let plain loops over the shared formulas become vector code.
set_source_files_properties(coarse_rows.cpp cpu_word2vec.cpp word2vec_windows.cpp
  PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-fno-trapping-math;-O3")
set_source_files_properties(gis_steps.cpp segment_packer.cpp PROPERTIES COMPILE_OPTIONS -O3)
set(unused_targets HWY_SSSE3)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")  # SVE's vectors cannot be members or array elements
  set(unused_targets "(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
endif()
target_compile_definitions(gpuidx_cpu PRIVATE "HWY_DISABLED_TARGETS=${unused_targets}")
target_link_libraries(gpuidx_cpu PRIVATE gpuidx_parallel hwy::hwy hwy::hwy_contrib lib::xxhash)

# The language model's products go to BLIS. Linked statically, it does nothing before its first call.
find_path(blis_INCLUDE_DIR blis.h PATH_SUFFIXES blis-serial blis REQUIRED)
if(GPUIDX_CONDA)
  find_library(blis_LIBRARY blis REQUIRED)
else()
  find_library(blis_LIBRARY NAMES libblis.a blis PATH_SUFFIXES blis-serial REQUIRED)
endif()
if(blis_LIBRARY MATCHES "[.]a$")
  set_property(GLOBAL APPEND PROPERTY GPUIDX_COMPILED_IN ${blis_LIBRARY})
  set_source_files_properties(blas.cpp PROPERTIES COMPILE_DEFINITIONS GPUIDX_STATIC_BLIS)
endif()

add_library(gpuidx_algebra STATIC blas.cpp cpu_algebra.cpp row_rules.cpp)
set_source_files_properties(row_rules.cpp
  PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math;-O3")
target_compile_definitions(gpuidx_algebra PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4)")
target_include_directories(gpuidx_algebra SYSTEM PRIVATE ${blis_INCLUDE_DIR})
target_link_libraries(gpuidx_algebra PRIVATE gpuidx_parallel hwy::hwy ${blis_LIBRARY} Threads::Threads)
