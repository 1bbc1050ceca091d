# Enables CUDA and sets GPUIDX_HAS_CUDA if the toolkit, version 12 or later, is wanted and found.

set(GPUIDX_HAS_CUDA OFF)
if(GPUIDX_CUDA)
  find_program(GPUIDX_NVCC NAMES ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} nvcc
    HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(GPUIDX_NVCC)
    execute_process(COMMAND ${GPUIDX_NVCC} --version OUTPUT_VARIABLE nvcc_version)
    if(nvcc_version MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 12)
      set(GPUIDX_HAS_CUDA ON)
    endif()
  endif()
endif()
if(NOT GPUIDX_HAS_CUDA)
  message(STATUS "Building without the CUDA path, which needs GPUIDX_CUDA and CUDA 12 or later")
  return()
endif()

# nvcc refuses a host compiler that is newer than itself, which the one for C++ may well be.
function(gpuidx_suits_nvcc suits compiler)
  list(TRANSFORM compiler PREPEND -ccbin=)
  execute_process(COMMAND ${GPUIDX_NVCC} ${compiler} -E -x cu /dev/null
    RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  string(COMPARE EQUAL "${status}" 0 ${suits})
  return(PROPAGATE ${suits})
endfunction()

if(NOT CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
  gpuidx_suits_nvcc(default_suits "")
  if(NOT default_suits)
    find_program(CMAKE_CUDA_HOST_COMPILER NAMES g++ g++-15 g++-14 g++-13 g++-12
      VALIDATOR gpuidx_suits_nvcc)
    if(NOT CMAKE_CUDA_HOST_COMPILER)
      message(FATAL_ERROR "${GPUIDX_NVCC} works with no g++ on the PATH. Install an older one "
        "beside GCC 16, such as g++-14, or name one with CUDAHOSTCXX; or build for the CPU alone "
        "with -DGPUIDX_CUDA=OFF.")
    endif()
  endif()
endif()

# Code for sm_80 also runs on sm_86 and sm_89. GPUs after sm_90 compile its PTX.
if(NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "GPUs to compile for")
endif()
set(CMAKE_CUDA_COMPILER ${GPUIDX_NVCC})
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
# The host compiler's folders would put its older libstdc++ ahead of the C++ compiler's.
set(CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES ${CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES})

# nvcc has no later standard, so kernels/cuda and the headers that it includes keep to this one.
set(CMAKE_CUDA_STANDARD 20)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;-lineinfo;-Xptxas=--warn-on-spills>")
