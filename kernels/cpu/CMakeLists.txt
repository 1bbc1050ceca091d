add_library(gpuidx_cpu STATIC string_sorter.cpp)
target_link_libraries(gpuidx_cpu PRIVATE hwy::hwy hwy::hwy_contrib)
