find_package(CLI11 REQUIRED)
add_executable(make_crawl
  crawl/language.cpp crawl/make_crawl.cpp crawl/page_maker.cpp crawl/shard_writer.cpp)
target_link_libraries(make_crawl PRIVATE CLI11::CLI11 fmt::fmt ICU::uc isal)
# Nearly all of this file's code is the command-line parser's, which is slow to optimize.
set_source_files_properties(crawl/make_crawl.cpp PROPERTIES COMPILE_OPTIONS -O0)

find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
add_executable(fts5_peer peers/fts5_peer.cpp)
target_link_libraries(fts5_peer PRIVATE simdjson::simdjson SQLite3::SQLite3 Threads::Threads)

add_subdirectory(kernels)

add_executable(search_times search_times.cpp)
target_link_libraries(search_times PRIVATE gpuidx_engine fmt::fmt)

foreach(program host_stages many_segments)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE gpuidx_engine gpuidx_cpu fmt::fmt)
endforeach()
