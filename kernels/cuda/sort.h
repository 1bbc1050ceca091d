#pragma once

#include <cstdint>

#include "kernels/cuda/runtime.h"

namespace gpuidx::GPUIDX_SIMT {

struct Pairs {
  Numbers keys;
  Numbers values;
};

class PairSorter {
 public:
  // Room for the pairs to sort.
  Pairs reset(std::uint32_t size) { return {keys_.reset(size), values_.reset(size)}; }

  // Sorts them by key, keeping the order of equal ones. The result lasts until reset().
  Pairs sort(Stream& stream, std::uint32_t largest_key);

 private:
  DeviceArray<std::uint32_t> keys_;
  DeviceArray<std::uint32_t> values_;
  DeviceArray<std::uint32_t> spare_keys_;
  DeviceArray<std::uint32_t> spare_values_;
};

}  // namespace gpuidx::GPUIDX_SIMT
