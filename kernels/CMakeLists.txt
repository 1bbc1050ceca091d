add_library(gpuidx_parallel STATIC common/parallel.cpp common/watch.cpp common/team.cpp)
target_link_libraries(gpuidx_parallel PRIVATE TBB::tbb)

add_subdirectory(cpu)
add_subdirectory(cuda)
