#include <cub/device/device_scan.cuh>

#include "kernels/cuda/scan.h"

namespace gpuidx::GPUIDX_SIMT {

void exclusive_sum(Stream& stream, Numbers numbers) {
  std::size_t bytes = 0;
  const auto run = [&](void* scratch) {
    check(cub::DeviceScan::ExclusiveSum(scratch, bytes, numbers.data(), numbers.data(),
                                        static_cast<int>(numbers.size()), stream.handle()),
          "scan");
  };
  run(nullptr);
  run(stream.scratch(bytes));
}

}  // namespace gpuidx::GPUIDX_SIMT
