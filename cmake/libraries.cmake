# The libraries that more than one folder uses. Each folder finds its own others.

# A conda environment's compiler goes with its libraries, not the system's.
cmake_path(SET compiler_prefix NORMALIZE ${CMAKE_CXX_COMPILER}/../..)
if(EXISTS ${compiler_prefix}/conda-meta)
  set(GPUIDX_CONDA ON)
  list(APPEND CMAKE_PREFIX_PATH ${compiler_prefix})
  # The compiler adds this too, but where bundling would not see it and take the system's.
  list(APPEND CMAKE_BUILD_RPATH ${compiler_prefix}/lib)
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)  # where <fmt/core.h> has fmt::format only on request
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

# Defines the target lib::NAME for a library; the other arguments are what Debian's static form of it
# needs. Programs get that form where they can, since a query takes less time than the loader needs
# for large shared libraries. Shared libraries get the shared one, as the static is seldom PIC.
function(gpuidx_find_library name header)
  if(TARGET lib::${name})
    return()
  endif()
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${name}_SHARED_LIBRARY ${name} REQUIRED)
  cmake_path(GET ${name}_SHARED_LIBRARY PARENT_PATH folder)
  set(for_programs ${${name}_SHARED_LIBRARY})
  if(folder MATCHES ^/usr/lib/ AND EXISTS ${folder}/lib${name}.a)
    set_property(GLOBAL APPEND PROPERTY GPUIDX_COMPILED_IN ${folder}/lib${name}.a)
    set(for_programs lib::${name}_static)
    add_library(${for_programs} STATIC IMPORTED GLOBAL)
    set_target_properties(${for_programs} PROPERTIES
      IMPORTED_LOCATION ${folder}/lib${name}.a INTERFACE_LINK_LIBRARIES "${ARGN}")
  endif()
  add_library(lib::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(lib::${name} INTERFACE ${${name}_INCLUDE_DIR})
  target_link_libraries(lib::${name} INTERFACE
    $<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>,${for_programs},${${name}_SHARED_LIBRARY}>)
endfunction()

find_package(ICU REQUIRED COMPONENTS uc)
gpuidx_find_library(xxhash xxhash.h)
gpuidx_find_library(zstd zstd.h)
