#pragma once

#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "kernels/cuda/inverter.h"
#include "kernels/cuda/word2vec.h"
#include "kernels/inverter.h"

namespace gpuidx::test {

struct Device {
  std::string name;
  std::function<std::unique_ptr<Inverter>(InverterOptions)> make;
  std::string why_absent = {};  // if it is, its tests are skipped
  // With this many threads or warps.
  std::function<std::unique_ptr<Word2vecTrainer>(const Word2vecJob&, unsigned)> make_word2vec = {};
};

inline std::ostream& operator<<(std::ostream& out, const Device& device) {
  return out << device.name;
}

// What the inverter suite runs on. Each program that links the suite defines it.
std::vector<Device> devices();

// These make a small text cross the edges that the defaults put megabytes apart.
inline CudaTuning small_tuning() {
  return {.chunk_bytes = 5000, .sort_entries = 1000, .histogram_replicas = 32};
}

// No hash bits in the keys and few in the slot: only their bytes tell spellings apart.
inline CudaTuning colliding_tuning() {
  return {
      .chunk_bytes = 20000, .sort_entries = 7000, .histogram_replicas = 3, .hash_mask = 0xFFFFFFF0};
}

inline Word2vecTuning with_warps(unsigned warps) { return {.warps = warps, .warps_per_block = 2}; }

}  // namespace gpuidx::test
