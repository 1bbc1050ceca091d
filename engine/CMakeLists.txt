add_subdirectory(text)
add_subdirectory(input)

add_library(gpuidx_engine STATIC
  output.cpp
  unnamed_file.cpp
  job/analyzer_options.cpp
  job/gpu_choice.cpp
  job/json.cpp
  job/memory_size.cpp
  job/model_file.cpp
  job/overwrite.cpp
  job/resources.cpp
  build/build.cpp
  build/chunk_feed.cpp
  build/device_choice.cpp
  build/duplicate_filter.cpp
  build/file_dealer.cpp
  build/gpu_inverters.cpp
  build/input_plan.cpp
  build/ledger.cpp
  build/memory_plan.cpp
  build/merge.cpp
  build/round.cpp
  build/tier_writer.cpp
  build/worker.cpp
  cluster/cluster.cpp
  cluster/post.cpp)
target_link_libraries(gpuidx_engine
  PUBLIC gpuidx_input gpuidx_storage gpuidx_text
  PRIVATE gpuidx_cpu gpuidx_gpu gpuidx_parallel fmt::fmt lib::xxhash)

add_subdirectory(classifier)
add_subdirectory(cluster)
add_subdirectory(language)
add_subdirectory(pass)
add_subdirectory(query)
add_subdirectory(train)
add_subdirectory(vectors)
add_subdirectory(api)
