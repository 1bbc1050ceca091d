# Lets what is built run on the distribution's libstdc++, though the compiler's own is newer.
#
# A process can have only one libstdc++.so.6, and in Python the first extension to be imported picks
# it, so a bundled copy would not do. Linking all of it statically would give each library its own
# state of exceptions and locales. So the distribution's is linked first, and only the functions
# that it lacks are copied from the compiler's archive, as the toolchains for manylinux do.

if(GPUIDX_CONDA OR NOT GPUIDX_BUNDLE)
  return()
endif()

file(GLOB runtimes
  /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/libstdc++.so.6.*[0-9] /usr/lib64/libstdc++.so.6.*[0-9])
list(SORT runtimes COMPARE NATURAL)
list(POP_FRONT runtimes oldest)
set(GPUIDX_CXX_RUNTIME "${oldest}" CACHE FILEPATH "The oldest libstdc++ that a bundle runs on")

if(GPUIDX_CXX_RUNTIME)
  string(APPEND CMAKE_CXX_STANDARD_LIBRARIES
    " \"${GPUIDX_CXX_RUNTIME}\" -static-libstdc++ -Wl,--exclude-libs,libstdc++.a")
endif()
