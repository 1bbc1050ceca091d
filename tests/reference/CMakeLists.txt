add_library(gpuidx_reference STATIC index.cpp packing.cpp random_text.cpp terms.cpp tokens.cpp)
target_compile_options(gpuidx_reference PRIVATE -O1)
target_link_libraries(gpuidx_reference PRIVATE ICU::uc lib::stemmer)
