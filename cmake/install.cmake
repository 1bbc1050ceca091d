# What `cmake --install` puts in a prefix, CPack in a tarball, and pip in the package's folder:
#
#   bin/                    the programs
#   include/gpuidx/         gpuidx.h, and the headers that it includes
#   lib/                    libgpuidx.so, and cmake/gpuidx for find_package
#   lib/gpuidx/             the Parquet module, and the bundled libraries
#   share/doc/gpuidx/       the manual, and the licences of what is bundled
#
# The tree can be moved.

include(CMakePackageConfigHelpers)

set(binaries "")
set(run_paths "")

# `run_path` is where it finds its libraries. The other arguments go to install().
#
# It is linked with the paths for both the build folder and the prefix, and bundling drops the
# former. Left to change a path as it installs, CMake would pad the first with empty entries, which
# make the program load libraries from whatever folder it is run in.
function(gpuidx_install_binary target folder run_path)
  if(NOT TARGET ${target})
    return()
  endif()
  get_property(paths TARGET ${target} PROPERTY BUILD_RPATH)
  list(PREPEND paths $ORIGIN/${run_path})
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "${paths}" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS ${target} ${ARGN} DESTINATION ${folder})
  set(binaries ${binaries} ${folder}/$<TARGET_FILE_NAME:${target}> PARENT_SCOPE)
  set(run_paths ${run_paths} $ORIGIN/${run_path} PARENT_SCOPE)
endfunction()

if(SKBUILD)
  set(no_links LIBRARY NAMELINK_SKIP)  # a wheel would hold each as a copy
endif()
gpuidx_install_binary(gpuidx bin ../lib/gpuidx)
gpuidx_install_binary(gpuidx-mpi bin ../lib/gpuidx)
gpuidx_install_binary(gpuidx_shared lib gpuidx EXPORT gpuidx ${no_links})
gpuidx_install_binary(gpuidx_parquet lib/gpuidx .)
if(SKBUILD)
  gpuidx_install_binary(gpuidx_python . lib)
endif()

install(CODE "set(source [[${PROJECT_SOURCE_DIR}]])")
install(SCRIPT cmake/install_headers.cmake)
target_include_directories(gpuidx_shared INTERFACE $<INSTALL_INTERFACE:include>)
install(EXPORT gpuidx NAMESPACE gpuidx:: FILE gpuidxConfig.cmake DESTINATION lib/cmake/gpuidx)
write_basic_package_version_file(gpuidxConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/gpuidxConfigVersion.cmake DESTINATION lib/cmake/gpuidx)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/gpuidx)
install(DIRECTORY docs DESTINATION share/doc/gpuidx)

if(GPUIDX_BUNDLE)
  get_property(compiled_in GLOBAL PROPERTY GPUIDX_COMPILED_IN)
  install(CODE "
    set(binaries [[${binaries}]])
    set(run_paths [[${run_paths}]])
    set(program [[$<TARGET_FILE:gpuidx>]])
    set(libraries [[$<TARGET_FILE:gpuidx_shared>]])
    set(compiled_in [[${compiled_in};${CLI11_DIR}/CLI11Config.cmake]])
    set(licenses [[${GPUIDX_LICENSES}]])")
  if(TARGET gpuidx_parquet)
    install(CODE "list(APPEND libraries [[$<TARGET_FILE:gpuidx_parquet>]])")
  endif()
  if(GPUIDX_CONDA)
    install(CODE "set(conda_runtime [[${compiler_prefix}/lib/libstdc++.so.6]])")
  endif()
  install(SCRIPT cmake/bundle.cmake)

  file(GLOB arrow_licenses ${GPUIDX_ARROW_DIR}-*.dist-info/licenses/*)
  install(FILES ${arrow_licenses} DESTINATION ${GPUIDX_LICENSES}/arrow)
  if(GPUIDX_HAS_CUDA)
    file(GLOB cuda_licenses ${CUDAToolkit_BIN_DIR}/../EULA.txt ${CUDAToolkit_BIN_DIR}/../LICENSE*)
    install(FILES ${cuda_licenses} DESTINATION ${GPUIDX_LICENSES}/cuda)
  endif()
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
