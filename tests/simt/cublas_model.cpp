// A plain model of cuBLAS: matrices by columns, work on the handle's stream, the same checks of its
// arguments, and factors cut to TF32's ten bits where that is allowed.
#include <algorithm>
#include <bit>

#include "kernels/cuda/cublas.h"
#include "tests/simt/machine.h"

// NOLINTBEGIN(readability-identifier-naming): these are cuBLAS's names
struct cublasContext {
  cudaStream_t stream = nullptr;
  std::uint32_t kept_bits = ~0U;
};

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  handle->kept_bits = mode == CUBLAS_TF32_TENSOR_OP_MATH ? ~0U << 13 : ~0U;
  return CUBLAS_STATUS_SUCCESS;
}

const char* cublasGetStatusString(cublasStatus_t /*status*/) { return "an unsupported value"; }

cublasStatus_t cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t way_a,
                              cublasOperation_t way_b, int m, int n, int k, const float* alpha,
                              const float* a, int lda, const float* b, int ldb, const float* beta,
                              float* c, int ldc) {
  const auto is_valid = [](cublasOperation_t way, const float* data, int rows, int columns,
                           int ld) {
    if (way == CUBLAS_OP_T) std::swap(rows, columns);
    const std::size_t floats = static_cast<std::size_t>(columns - 1) * ld + rows;
    return rows > 0 && columns > 0 && ld >= rows &&
           simt::is_on_device(data, floats * sizeof(float));
  };
  const std::scoped_lock lock(simt::machine_mutex());
  if (!is_valid(way_a, a, m, k, lda) || !is_valid(way_b, b, k, n, ldb) ||
      !is_valid(CUBLAS_OP_N, c, m, n, ldc)) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  const auto at = [kept = handle->kept_bits](cublasOperation_t way, const float* data, int ld,
                                             int row, int column) {
    const float value = way == CUBLAS_OP_N ? data[row + column * ld] : data[column + row * ld];
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & kept);
  };
  simt::enqueue(handle->stream, [=, scale = *alpha, old_scale = *beta] {
    for (int column = 0; column < n; ++column) {
      for (int row = 0; row < m; ++row) {
        float sum = 0;
        for (int i = 0; i < k; ++i) sum += at(way_a, a, lda, row, i) * at(way_b, b, ldb, i, column);
        float& result = c[row + column * ldc];
        result = scale * sum + (old_scale == 0 ? 0 : old_scale * result);
      }
    }
  });
  return CUBLAS_STATUS_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)

namespace gpuidx::GPUIDX_SIMT {

const Cublas& cublas() {
  static const Cublas functions{cublasCreate_v2,   cublasDestroy_v2, cublasSetStream_v2,
                                cublasSetMathMode, cublasSgemm_v2,   cublasGetStatusString};
  return functions;
}

}  // namespace gpuidx::GPUIDX_SIMT
