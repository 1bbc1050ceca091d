#include "engine/build/device_choice.h"

#include <fmt/format.h>

#include <array>
#include <iterator>
#include <random>
#include <utility>
#include <vector>

#include "engine/build/gpu_inverters.h"
#include "engine/job/gpu_choice.h"
#include "engine/text/lexicon_builder.h"

namespace gpuidx {
namespace {

// An estimate, not yet measured on a GPU: CUDA's start costs about what the CPU path needs for this
// much input.
constexpr std::uint64_t kBytesThatRepayGpu = std::uint64_t{256} << 20;

constexpr int kSampleDocuments = 300;
constexpr int kSampleWords = 200;

}  // namespace

DeviceChoice choose_device(const Resources& resources, const AnalyzerSettings& analyzer,
                           std::optional<std::uint64_t> input_bytes) {
  const bool is_small = input_bytes && *input_bytes < kBytesThatRepayGpu;
  const GpuSet chosen = choose_gpus(resources, !is_small, [&](const Gpu& gpu) {
    const auto on_gpu = [&](InverterOptions options) {
      return make_cuda_inverter(std::move(options), gpu, gpu.free_bytes / 2);
    };
    check_against_cpu(on_gpu, analyzer);
  });
  if (chosen.gpus.empty())
    return {chosen.name(), [chosen] { return chosen.warning; }, 0, make_cpu_inverter};
  const GpuInverters inverters(chosen, resources.thread_count());
  const auto warning = [chosen, inverters] {
    return join_notes(chosen.warning, inverters.shortages());
  };
  return {chosen.name(), warning, chosen.host_bytes, inverters};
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
