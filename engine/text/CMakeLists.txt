add_executable(make_char_tables make_char_tables.cpp)
target_link_libraries(make_char_tables PRIVATE fmt::fmt ICU::uc)
set_target_properties(make_char_tables PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
add_custom_command(OUTPUT char_tables.cpp
  COMMAND make_char_tables char_tables.cpp
  DEPENDS make_char_tables)

add_library(gpuidx_text STATIC analyzer.cpp char_tables.cpp fold.cpp lexicon_builder.cpp)
target_link_libraries(gpuidx_text PRIVATE gpuidx_cpu fmt::fmt ICU::uc lib::stemmer)
