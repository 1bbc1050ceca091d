target_sources(gpuidx_engine PRIVATE document_pass.cpp term_coder.cpp)
