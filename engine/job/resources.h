#pragma once

#include <cstdint>
#include <vector>

#include "engine/cluster/cluster.h"

namespace gpuidx {

enum class Device : std::uint8_t { kAuto, kCpu, kCuda };

// What a job may use. 0 asks for the default.
struct Resources {
  static constexpr std::uint64_t kLeastMemory = std::uint64_t{64} << 20;
  // What the process takes before any job: its code, its stacks and the block cache.
  static constexpr std::uint64_t kBaseMemory = std::uint64_t{36} << 20;

  Device device = Device::kAuto;
  unsigned threads = 0;      // by default, every core that the process may use
  std::uint64_t memory = 0;  // peak resident bytes; by default, half of the machine or container
  std::vector<int> gpus{};   // CUDA's numbers; by default, every GPU that is visible
  // The processes that share the job. The fields above are this one's own, and by default the ranks
  // on a machine divide its cores and memory.
  Cluster* cluster = &Cluster::alone();

  unsigned thread_count() const;

  // The bytes left for the job itself. Throws UsageError below kLeastMemory.
  std::uint64_t working_memory() const;

  // The threads that fit if each takes `bytes`; at least one.
  unsigned threads_within(std::uint64_t bytes) const;
};

}  // namespace gpuidx
