# Run by `cmake --install`, with the variables that install.cmake sets. Copies the shared libraries
# that gpuidx needs into lib/gpuidx, with their licences.
#
# Each gets a new name, libNAME-gpuidx.so.N. A process loads one library of a name, so another
# package's TBB or Arrow would otherwise stand in for ours, or ours for theirs.

set(prefix $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})

find_program(patchelf patchelf)
if(NOT patchelf)
  message(FATAL_ERROR "Bundling needs patchelf; install it, or configure with -DGPUIDX_BUNDLE=OFF")
endif()

if(POLICY CMP0207)
  cmake_policy(SET CMP0207 NEW)  # no pattern here looks at folders
endif()

# Every Linux has the C and C++ runtimes, and a process can have only one of each.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} LIBRARIES ${libraries}
  RESOLVED_DEPENDENCIES_VAR needed
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|gcc_s|m|mvec|pthread|resolv|rt|stdc\\+\\+|util)\\.so")

set(renamings "")
foreach(library IN LISTS needed)
  get_filename_component(name ${library} NAME)
  get_filename_component(original ${library} REALPATH)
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
  get_filename_component(file ${file} REALPATH)
  string(REGEX REPLACE "^/usr/lib/" /lib/ before_merged_usr ${file})
  list(APPEND patterns ${file} ${before_merged_usr})
endforeach()
execute_process(COMMAND dpkg-query --search ${patterns} OUTPUT_VARIABLE owners ERROR_QUIET)

set(unlicensed "")
foreach(file IN LISTS needed ITEMS ${compiled_in})
  get_filename_component(file ${file} REALPATH)
  get_filename_component(name ${file} NAME)
  set(package "")
  if("\n${owners}" MATCHES "\n([^:,\n]+)[^\n]*/${name}\n")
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
