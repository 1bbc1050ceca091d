// The few functions that we use of cuBLAS. Linking it would slow every start of the program, and
// stop it where the library is missing.
#pragma once

#include <cublas_v2.h>

#include "kernels/cuda/runtime.h"

namespace gpuidx::GPUIDX_SIMT {

struct Cublas {
  decltype(&cublasCreate_v2) create;
  decltype(&cublasDestroy_v2) destroy;
  decltype(&cublasSetStream_v2) set_stream;
  decltype(&cublasSetMathMode) set_math_mode;
  decltype(&cublasSgemm_v2) sgemm;
  decltype(&cublasGetStatusString) describe;
};

// Loads the library on the first call. Throws DeviceError if it is missing.
const Cublas& cublas();

}  // namespace gpuidx::GPUIDX_SIMT
