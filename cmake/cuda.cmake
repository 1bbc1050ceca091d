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

# Code for sm_80 also runs on sm_86 and sm_89. GPUs after sm_90 compile its PTX.
set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "GPUs to compile for")
set(CMAKE_CUDA_COMPILER ${GPUIDX_NVCC})
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

# nvcc has no later standard, so kernels/cuda and the headers that it includes keep to this one.
set(CMAKE_CUDA_STANDARD 20)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;-lineinfo;-Xptxas=--warn-on-spills>")
