#include "engine/build/device_choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <random>
#include <vector>

#include "engine/text/lexicon_builder.h"

namespace gpuidx {
namespace {

// Estimates, not yet measured on a GPU: CUDA's start costs about what the CPU path needs for this
// much input, and its driver keeps about this much of the host's memory.
constexpr std::uint64_t kBytesThatRepayGpu = std::uint64_t{256} << 20;
constexpr std::uint64_t kDriverBytes = std::uint64_t{512} << 20;

constexpr int kSampleDocuments = 300;
constexpr int kSampleWords = 200;

}  // namespace

GpuChoice choose_gpu(const Resources& resources, bool repays,
                     const std::function<void(const Gpu&)>& check) {
  const bool demanded = resources.device == Device::kCuda;
  if (!demanded && (resources.device == Device::kCpu || !repays)) return {};

  const GpuSearch search = find_gpus();
  if (search.gpus.empty()) {
    if (!demanded) return {};
    throw DeviceError(fmt::format("--device cuda: {}; use --device cpu", search.why_none));
  }
  const Gpu& gpu = *std::ranges::max_element(search.gpus, {}, &Gpu::free_bytes);
  try {
    if (resources.working_memory() < 2 * kDriverBytes) {
      throw DeviceError("work on a GPU needs a --memory of more than 1G");
    }
    check(gpu);
    return {gpu, "", kDriverBytes};
  } catch (const DeviceError& error) {
    if (demanded) throw;
    return {std::nullopt, fmt::format("not using the {}: {}", gpu.name, error.what())};
  }
}

DeviceChoice choose_device(const Resources& resources, const AnalyzerSettings& analyzer,
                           std::optional<std::uint64_t> input_bytes) {
  const auto inverter_on = [&resources](const Gpu& gpu) -> DeviceChoice::MakeInverter {
    const std::size_t device_bytes = gpu.free_bytes / 4 * 3 / resources.thread_count();
    return [gpu, device_bytes](InverterOptions options) {
      return make_cuda_inverter(std::move(options), gpu, device_bytes);
    };
  };
  const bool is_small = input_bytes && *input_bytes < kBytesThatRepayGpu;
  const GpuChoice choice = choose_gpu(
      resources, !is_small, [&](const Gpu& gpu) { check_against_cpu(inverter_on(gpu), analyzer); });
  return {choice.name(), choice.warning, choice.host_bytes,
          choice.gpu ? inverter_on(*choice.gpu) : make_cpu_inverter};
}

void check_against_cpu(const DeviceChoice::MakeInverter& device, const AnalyzerSettings& analyzer) {
  constexpr std::array kPieces = {"The ", "of ",   "don’t ", "3.14, ",  "É ",    "é\r\n", "你好",
                                  "a_b ", "\xFF ", "ไทย ",   "Слово. ", "runs ", "\n"};
  std::minstd_rand random;
  std::string text;
  std::vector<std::uint32_t> ends;
  for (int document = 0; document < kSampleDocuments; ++document) {
    for (int word = 0; word < kSampleWords; ++word) {
      text += kPieces[random() % kPieces.size()];
      const std::uint64_t rarity = random() % 20;
      fmt::format_to(std::back_inserter(text), "w{} ", random() % (std::uint64_t{1} << rarity));
    }
    text.append(std::size_t{4} * document, 'x').push_back('\n');
    ends.push_back(text.size());
  }
  const auto on_cpu = make_cpu_inverter(inverter_options(analyzer));
  const auto on_device = device(inverter_options(analyzer));
  on_cpu->add({text, ends});
  on_device->add({text, ends});
  if (!same_bytes(on_cpu->finish(), on_device->finish())) {
    throw DeviceError("the GPU's index of a sample text differs from the CPU's");
  }
}

}  // namespace gpuidx
