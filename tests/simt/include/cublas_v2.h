// Stands in for the toolkit's header: as much of cuBLAS as kernels/cuda uses.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

using cublasHandle_t = struct cublasContext*;

enum cublasStatus_t : std::uint8_t { CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_INVALID_VALUE };
enum cublasOperation_t : std::uint8_t { CUBLAS_OP_N, CUBLAS_OP_T };
enum cublasMath_t : std::uint8_t { CUBLAS_DEFAULT_MATH, CUBLAS_TF32_TENSOR_OP_MATH };

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle);
cublasStatus_t cublasDestroy_v2(cublasHandle_t handle);
cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
const char* cublasGetStatusString(cublasStatus_t status);
cublasStatus_t cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t way_a,
                              cublasOperation_t way_b, int m, int n, int k, const float* alpha,
                              const float* a, int lda, const float* b, int ldb, const float* beta,
                              float* c, int ldc);
