add_library(gpuidx_gpu STATIC ../no_gpu.cpp)
