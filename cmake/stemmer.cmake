# Defines lib::stemmer. conda-forge and some distributions lack Snowball's library, so where the
# system has none its makers' release is compiled: the one that Debian has, for the same stems.

find_path(stemmer_INCLUDE_DIR libstemmer.h)
find_library(stemmer_SHARED_LIBRARY stemmer PATH_SUFFIXES ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)

if(stemmer_INCLUDE_DIR AND stemmer_SHARED_LIBRARY)
  if(GPUIDX_CONDA)  # whose compiler must see nothing else of the system's
    set(folder ${PROJECT_BINARY_DIR}/stemmer)
    file(MAKE_DIRECTORY ${folder})
    file(CREATE_LINK ${stemmer_INCLUDE_DIR}/libstemmer.h ${folder}/libstemmer.h SYMBOLIC)
    file(CREATE_LINK ${stemmer_SHARED_LIBRARY} ${folder}/libstemmer.so SYMBOLIC)
    set(stemmer_INCLUDE_DIR ${folder})
    set(stemmer_SHARED_LIBRARY ${folder}/libstemmer.so)
  endif()
  gpuidx_find_library(stemmer libstemmer.h)
  return()
endif()

include(FetchContent)
FetchContent_Declare(snowball
  URL https://snowballstem.org/dist/libstemmer_c-2.2.0.tar.gz
  URL_HASH SHA256=b941d9fe9cf36b4e2f8d3873cd4d8b8775bd94867a1df8d8c001bb8b688377c3)
FetchContent_MakeAvailable(snowball)
file(GLOB sources ${snowball_SOURCE_DIR}/runtime/*.c ${snowball_SOURCE_DIR}/src_c/stem_UTF_8_*.c)
add_library(snowball STATIC ${snowball_SOURCE_DIR}/libstemmer/libstemmer_utf8.c ${sources})
set_target_properties(snowball PROPERTIES UNITY_BUILD OFF)
target_include_directories(snowball SYSTEM PUBLIC ${snowball_SOURCE_DIR}/include)
add_library(lib::stemmer ALIAS snowball)
install(FILES ${snowball_SOURCE_DIR}/COPYING DESTINATION ${GPUIDX_LICENSES}/snowball)
