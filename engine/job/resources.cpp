#include "engine/job/resources.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

#include "engine/error.h"
#include "kernels/common/parallel.h"

namespace gpuidx {
namespace {

// The machine's memory, or the tightest limit of a control group that holds this process.
std::uint64_t allowed_memory() {
  std::uint64_t allowed = std::uint64_t{1} * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && !line.contains(":memory:")) continue;
    const std::string root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    const char* file = unified ? "memory.max" : "memory.limit_in_bytes";
    for (std::filesystem::path group = line.substr(line.find('/'));; group = group.parent_path()) {
      std::uint64_t limit = 0;
      if (std::ifstream(root + (group / file).string()) >> limit)
        allowed = std::min(allowed, limit);
      if (group == "/") break;
    }
  }
  return allowed;
}

}  // namespace

unsigned Resources::thread_count() const {
  if (threads != 0) return threads;
  return std::max(available_threads() / cluster->place().ranks_on_cores, 1U);
}

std::uint64_t Resources::working_memory() const {
  if (memory == 0) {
    return std::max(allowed_memory() / 2 / cluster->place().local_size, kLeastMemory) - kBaseMemory;
  }
  if (memory < kLeastMemory) throw UsageError("--memory must be at least 64M");
  return memory - kBaseMemory;
}

unsigned Resources::threads_within(std::uint64_t bytes) const {
  return std::clamp<std::uint64_t>(working_memory() / bytes, 1, thread_count());
}

}  // namespace gpuidx
