# The shared library. It takes every object of the targets listed here, since some of what it offers
# is defined in them and called nowhere else.
set(offering gpuidx_classifier gpuidx_engine gpuidx_train gpuidx_vectors)

add_library(gpuidx_shared SHARED
  arrays.cpp
  build_from.cpp
  index.cpp
  language.cpp
  maxent.cpp
  vectors.cpp)
add_library(gpuidx::gpuidx ALIAS gpuidx_shared)
foreach(target IN LISTS offering)
  target_sources(gpuidx_shared PRIVATE $<TARGET_OBJECTS:${target}>)
endforeach()
target_link_libraries(gpuidx_shared PRIVATE ${offering} gpuidx_language fmt::fmt Threads::Threads)
target_compile_features(gpuidx_shared INTERFACE cxx_std_23)
target_link_options(gpuidx_shared PRIVATE
  LINKER:--no-undefined LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Until version 1, each minor version may change the interface.
set_target_properties(gpuidx_shared PROPERTIES
  EXPORT_NAME gpuidx
  OUTPUT_NAME gpuidx
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
