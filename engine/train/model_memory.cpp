#include "engine/train/model_memory.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <vector>

#include "engine/error.h"
#include "kernels/gpu.h"

namespace gpuidx {
namespace {

// The largest value below `too_large` that fits, or 0.
std::uint64_t largest(std::uint64_t too_large, const std::function<bool(std::uint64_t)>& fits) {
  std::uint64_t found = 0;
  while (too_large - found > 1) {
    const std::uint64_t middle = found + (too_large - found) / 2;
    (fits(middle) ? found : too_large) = middle;
  }
  return found;
}

template <class Error>
void require_fit(std::uint64_t words, std::uint32_t dimension, const ModelBytes& bytes,
                 std::uint64_t available, std::string_view place,
                 std::string_view dimension_option) {
  const std::uint64_t needed = bytes(words, dimension);
  if (needed <= available) return;
  const std::uint64_t fewer_words =
      largest(words, [&](std::uint64_t size) { return bytes(size, dimension) <= available; });
  const std::uint64_t lower_dimension =
      largest(dimension, [&](std::uint64_t size) { return bytes(words, size) <= available; });

  std::vector<std::string> cures;
  if (fewer_words > 0) cures.push_back(fmt::format("--max-size {}", fewer_words));
  if (lower_dimension > 0) cures.push_back(fmt::format("{} {}", dimension_option, lower_dimension));
  if (cures.empty()) cures.emplace_back("more memory");
  throw Error(fmt::format("the model needs {} MiB or more, but {} leaves {} MiB for it; use {}",
                          ((needed - 1) >> 20) + 1, place, available >> 20,
                          fmt::join(cures, " or ")));
}

}  // namespace

void require_model_fits(std::uint64_t words, std::uint32_t dimension, const ModelBytes& bytes,
                        std::uint64_t available, std::string_view dimension_option) {
  require_fit<MemoryLimitError>(words, dimension, bytes, available, "--memory", dimension_option);
}

void require_gpu_holds(std::uint64_t words, std::uint32_t dimension, const ModelBytes& bytes,
                       std::uint64_t available, std::string_view dimension_option) {
  require_fit<DeviceError>(words, dimension, bytes, available, "the GPU", dimension_option);
}

}  // namespace gpuidx
