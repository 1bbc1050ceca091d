#include "kernels/cpu/blas.h"

#include <blis.h>

namespace gpuidx {
namespace {

// BLIS knows processors by their model numbers, and gives plain C to an AMD newer than itself. Only
// its static library lets us choose the AVX2 kernels instead. Null leaves the choice to it.
cntx_t* choose_kernels() {
#if defined(GPUIDX_STATIC_BLIS) && defined(BLIS_KERNELS_HASWELL)
  bli_init();
  if (bli_arch_query_id() == BLIS_ARCH_GENERIC && __builtin_cpu_supports("avx2") &&
      __builtin_cpu_supports("fma")) {
    return const_cast<cntx_t*>(bli_gks_lookup_nat_cntx(BLIS_ARCH_HASWELL));
  }
#endif
  return nullptr;
}

}  // namespace

void multiply_with_blas(const Product& product) {
  static cntx_t* const kernels = choose_kernels();
  auto [left, right, result, kept] = product;
  const auto way = [](const Factor& factor) {
    return factor.is_transposed ? BLIS_TRANSPOSE : BLIS_NO_TRANSPOSE;
  };
  float one = 1;
  rntm_t one_thread = BLIS_RNTM_INITIALIZER;
  bli_rntm_set_num_threads(1, &one_thread);
  bli_sgemm_ex(way(left), way(right), result.rows, result.columns, left.columns(), &one,
               left.matrix.data, left.matrix.stride, 1, right.matrix.data, right.matrix.stride, 1,
               &kept, result.data, result.stride, 1, kernels, &one_thread);
}

}  // namespace gpuidx
