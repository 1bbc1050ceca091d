# The libraries that more than one folder uses. Each folder finds its own others.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

# Defines the target lib::NAME for a library, static where the system has it so: a query takes less
# time than the loader needs for large shared libraries.
function(gpuidx_find_library name header)
  if(TARGET lib::${name})
    return()
  endif()
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${name}_LIBRARY NAMES lib${name}.a ${name} REQUIRED)
  add_library(lib::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(lib::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR}
    INTERFACE_LINK_LIBRARIES "${ARGN}")
endfunction()

find_package(ICU REQUIRED COMPONENTS uc)
gpuidx_find_library(xxhash xxhash.h)
gpuidx_find_library(zstd zstd.h)
