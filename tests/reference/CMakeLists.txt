add_library(gpuidx_reference STATIC index.cpp packing.cpp random_text.cpp terms.cpp tokens.cpp
  word2vec.cpp)
target_compile_options(gpuidx_reference PRIVATE -O1)
target_link_libraries(gpuidx_reference PRIVATE ICU::uc lib::stemmer)
