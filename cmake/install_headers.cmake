# Run by `cmake --install`, with `source` set. Installs the public header and all that it includes,
# with gpuidx/ put before each of their paths, so that none can meet a user's own.

cmake_policy(VERSION 4.4)

set(destination $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/include/gpuidx)
message(STATUS "Installing: ${destination}")
set(waiting engine/api/gpuidx.h)
set(done "")
while(waiting)
  list(POP_FRONT waiting header)
  if(header IN_LIST done)
    continue()
  endif()
  file(STRINGS ${source}/${header} included REGEX "^#include \"")
  list(TRANSFORM included REPLACE "^#include \"([^\"]*)\".*" "\\1")
  list(APPEND waiting ${included})
  list(APPEND done ${header})

  file(READ ${source}/${header} text)
  string(REPLACE "#include \"" "#include \"gpuidx/" text "${text}")
  string(REPLACE engine/api/gpuidx.h gpuidx.h name ${header})
  file(WRITE ${destination}/${name} "${text}")
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_PREFIX}/include/gpuidx/${name})
endwhile()
