add_library(gpuidx_cpu STATIC
  analogy_search.cpp
  cpu_glove_trainer.cpp
  cpu_inverter.cpp
  cpu_pair_counter.cpp
  cpu_word2vec.cpp
  gis_steps.cpp
  key_table.cpp
  phrase_compiler.cpp
  phrase_scanner.cpp
  row_accumulator.cpp
  segment_packer.cpp
  spelling_table.cpp
  string_sorter.cpp
  tokenizer.cpp
  word2vec_windows.cpp)
# These let plain loops over the shared formulas become vector code.
set_source_files_properties(cpu_word2vec.cpp word2vec_windows.cpp
  PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-fno-trapping-math;-O3")
set_source_files_properties(gis_steps.cpp segment_packer.cpp PROPERTIES COMPILE_OPTIONS -O3)
target_compile_definitions(gpuidx_cpu PRIVATE HWY_DISABLED_TARGETS=HWY_SSSE3)
target_link_libraries(gpuidx_cpu PRIVATE gpuidx_parallel hwy::hwy hwy::hwy_contrib lib::xxhash)
