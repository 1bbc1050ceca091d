# The Python package. It is whole in build/python, for the tests and for PYTHONPATH.
find_package(Python 3.10 COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET HINTS ${nanobind_folder})
endif()
if(NOT nanobind_FOUND AND SKBUILD)
  message(FATAL_ERROR "The Python package needs nanobind, and Python's headers")
elseif(NOT nanobind_FOUND)
  message(STATUS "Building without the Python package, which needs nanobind")
  return()
endif()

nanobind_add_module(gpuidx_python STABLE_ABI NB_DOMAIN gpuidx NB_SUPPRESS_WARNINGS
  binding/build.cpp
  binding/call.cpp
  binding/classifier.cpp
  binding/documents.cpp
  binding/index.cpp
  binding/language.cpp
  binding/module.cpp
  binding/options.cpp
  binding/vectors.cpp)
get_target_property(nanobind gpuidx_python LINK_LIBRARIES)
set_target_properties(${nanobind} PROPERTIES UNITY_BUILD OFF)
target_compile_options(${nanobind} PRIVATE -Wno-shadow)
target_compile_definitions(gpuidx_python PRIVATE GPUIDX_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpuidx_python PRIVATE gpuidx::gpuidx)

# It needs only libc, and so starts in no time.
add_executable(gpuidx_launcher launcher.cpp)
target_compile_definitions(gpuidx_launcher PRIVATE GPUIDX_VERSION="${PROJECT_VERSION}")
target_link_options(gpuidx_launcher PRIVATE LINKER:--as-needed)
set_target_properties(gpuidx_launcher PROPERTIES OUTPUT_NAME gpuidx RUNTIME_OUTPUT_DIRECTORY .)
if(SKBUILD)
  install(TARGETS gpuidx_launcher DESTINATION ${SKBUILD_SCRIPTS_DIR})
  file(GLOB license ${nanobind_folder}/../../nanobind-*.dist-info/licenses/*)
  install(FILES ${license} DESTINATION ${GPUIDX_LICENSES}/nanobind)
endif()

set(package ${PROJECT_BINARY_DIR}/python/gpuidx)
set_target_properties(gpuidx_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package}/bin)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/gpuidx ${package}/bin/gpuidx SYMBOLIC)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/gpuidx gpuidx/*.*)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/gpuidx/${module} ${package}/${module} SYMBOLIC)
endforeach()
