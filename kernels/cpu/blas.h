#pragma once

#include "kernels/algebra.h"

namespace gpuidx {

// On the calling thread. Any number of threads may call it at once.
void multiply_with_blas(const Product& product);

}  // namespace gpuidx
