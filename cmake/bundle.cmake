# Run by `cmake --install`, with the variables that install.cmake sets. Copies the shared libraries
# that gpuidx needs into lib/gpuidx, with their licences.
#
# Each gets a new name, libNAME-gpuidx.so.N. A process loads one library of a name, so another
# package's TBB or Arrow would otherwise stand in for ours, or ours for theirs.

cmake_policy(VERSION 4.4)

set(prefix $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})

find_program(patchelf patchelf)
if(NOT patchelf)
  message(FATAL_ERROR "Bundling needs patchelf; install it, or configure with -DGPUIDX_BUNDLE=OFF")
endif()

# Every Linux has the C and C++ runtimes, and a process can have only one of each. But conda's
# libraries need conda's libstdc++, which a program can take along under its own name.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} LIBRARIES ${libraries}
  RESOLVED_DEPENDENCIES_VAR needed
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|gcc_s|m|mvec|pthread|resolv|rt|stdc\\+\\+|util)\\.so")

if(conda_runtime)
  file(REAL_PATH ${conda_runtime} original)
  file(INSTALL ${original} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/gpuidx RENAME libstdc++.so.6)
  list(APPEND compiled_in ${original})
endif()

foreach(binary run_path IN ZIP_LISTS binaries run_paths)
  if(NOT binary MATCHES -mpi$)  # MPI is the machine's own, and is never bundled
    execute_process(COMMAND_ERROR_IS_FATAL ANY
      COMMAND ${patchelf} --set-rpath ${run_path} ${prefix}/${binary})
  endif()
endforeach()

set(renamings "")
foreach(library IN LISTS needed)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} original)
  string(REPLACE .so -gpuidx.so new_name ${name})
  file(INSTALL ${original} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/gpuidx RENAME ${new_name})
  execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND ${patchelf} --set-soname ${new_name} ${prefix}/lib/gpuidx/${new_name})
  execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND ${patchelf} --set-rpath $ORIGIN ${prefix}/lib/gpuidx/${new_name})
  list(APPEND renamings --replace-needed ${name} ${new_name})
  list(APPEND binaries lib/gpuidx/${new_name})
endforeach()
foreach(binary IN LISTS binaries)
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${patchelf} ${renamings} ${prefix}/${binary})
endforeach()

# Debian and Ubuntu keep a notice for each package, which may refer to their common licences.
set(patterns "")
foreach(file IN LISTS needed ITEMS ${compiled_in})
  file(REAL_PATH ${file} file)
  string(REGEX REPLACE "^/usr/lib/" /lib/ before_merged_usr ${file})
  list(APPEND patterns ${file} ${before_merged_usr})
endforeach()
execute_process(COMMAND dpkg-query --search ${patterns} OUTPUT_VARIABLE owners ERROR_QUIET)

set(unlicensed "")
foreach(file IN LISTS needed ITEMS ${compiled_in})
  file(REAL_PATH ${file} file)
  cmake_path(GET file FILENAME name)
  set(package "")
  string(REGEX QUOTE name_pattern ${name})
  if("\n${owners}" MATCHES "\n([^:,\n]+)[^\n]*/${name_pattern}\n")
    set(package ${CMAKE_MATCH_1})
  endif()
  if(package AND EXISTS /usr/share/doc/${package}/copyright)
    file(INSTALL /usr/share/doc/${package}/copyright MESSAGE_NEVER
      DESTINATION ${CMAKE_INSTALL_PREFIX}/${licenses}/${package})
  elseif(NOT file MATCHES /pyarrow/)
    list(APPEND unlicensed ${name})
  endif()
endforeach()
if(EXISTS /usr/share/common-licenses)
  file(INSTALL /usr/share/common-licenses DESTINATION ${CMAKE_INSTALL_PREFIX}/${licenses}
    MESSAGE_NEVER REGEX "/(GFDL|GPL|LGPL)$" EXCLUDE)  # which are links
endif()
if(unlicensed)
  list(JOIN unlicensed ", " names)
  message(WARNING "Before giving this bundle to others, add to ${licenses} those of: ${names}")
endif()
