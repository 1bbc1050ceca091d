add_library(gpuidx_classifier STATIC
  classifier.cpp
  classify.cpp
  event_set.cpp
  examples.cpp
  gis.cpp
  label_filter.cpp
  train_maxent.cpp
  weight_layout.cpp)
target_link_libraries(gpuidx_classifier
  PUBLIC gpuidx_engine
  PRIVATE gpuidx_cpu gpuidx_parallel fmt::fmt ICU::uc lib::xxhash)
