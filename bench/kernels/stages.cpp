#include "bench/kernels/stages.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "kernels/cuda/histogram.h"
#include "kernels/cuda/inverter.h"

namespace gpuidx::bench {
namespace {

namespace device = GPUIDX_SIMT;

// As many as in a full segment.
constexpr std::uint32_t kIds = 1U << 24;
constexpr std::uint32_t kBins = 1U << 20;
constexpr std::uint32_t kRounds = 10;
constexpr std::uint32_t kMostReplicas = 32;

// Ids a second, after a check against a plain count.
double histogram_rate(device::Stream& stream, device::ConstNumbers ids, std::uint32_t replicas,
                      const std::vector<std::uint32_t>& expected) {
  device::DeviceArray<std::uint32_t> counts;
  device::add_histogram(stream, ids, replicas, stream.zeroed(counts, kBins));
  std::vector<std::uint32_t> found(kBins);
  stream.download(counts.span(), found.data());
  stream.synchronize();
  if (found != expected)
    throw DeviceError(fmt::format("the histogram is wrong at R = {}", replicas));

  Stopwatch watch;
  for (std::uint32_t round = 0; round < kRounds; ++round) {
    device::add_histogram(stream, ids, replicas, counts.span());
  }
  stream.synchronize();
  return double{kIds} * kRounds / watch.lap();
}

// draw() turns a uniform number below 1 into an id.
std::vector<double> histogram_rates(double (*draw)(double)) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform;
  std::vector<std::uint32_t> ids(kIds);
  std::vector<std::uint32_t> expected(kBins);
  for (std::uint32_t& id : ids) {
    id = static_cast<std::uint32_t>(draw(uniform(random)));
    ++expected.at(id);
  }
  device::Stream stream;
  device::DeviceArray<std::uint32_t> device_ids;
  stream.upload(ids, device_ids);
  std::vector<double> rates;
  for (std::uint32_t replicas = 1; replicas <= kMostReplicas; ++replicas) {
    rates.push_back(histogram_rate(stream, device_ids.span(), replicas, expected));
  }
  return rates;
}

}  // namespace

void time_stages(const Sample& sample, const Gpu& gpu) {
  using Stage = std::pair<std::string, double>;
  std::vector<Stage> stages;
  Stopwatch watch;
  CudaTuning tuning;
  tuning.observer = [&](std::string_view name) {
    auto stage = std::ranges::find(stages, name, &Stage::first);
    if (stage == stages.end()) stage = stages.emplace(stage, name, 0);
    stage->second += watch.lap();
  };
  const auto inverter = device::make_inverter(default_options(), gpu.ordinal, tuning);
  sample.invert(*inverter);  // allocates its memory
  stages.clear();
  watch.lap();
  sample.invert(*inverter);

  fmt::print("\n{:<16}{:>10}{:>16}\n", "stage", "ms", "GB of text/s");
  for (const auto& [name, seconds] : stages) {
    fmt::print("{:<16}{:>10.2f}{:>16.2f}\n", name, seconds * 1e3, sample.bytes() / seconds / 1e9);
  }
}

void time_tunings(const Sample& sample, const Gpu& gpu) {
  const auto print_row = [&](const CudaTuning& tuning) {
    const auto inverter = device::make_inverter(default_options(), gpu.ordinal, tuning);
    sample.invert(*inverter);
    Stopwatch watch;
    sample.invert(*inverter);
    fmt::print("{:>12}{:>14}{:>16.2f}\n", tuning.chunk_bytes, tuning.sort_entries,
               sample.bytes() / watch.lap() / 1e9);
  };
  fmt::print("\n{:>12}{:>14}{:>16}\n", "chunk bytes", "sort entries", "GB of text/s");
  print_row({});
  for (const std::uint32_t bytes : {1U << 18, 1U << 20}) print_row({.chunk_bytes = bytes});
  for (const std::uint32_t entries : {1U << 20, 1U << 24}) print_row({.sort_entries = entries});
}

void time_histogram(const Gpu& gpu) {
  device::check(cudaSetDevice(gpu.ordinal), "be selected");
  const auto uniform = histogram_rates([](double x) { return x * kBins; });
  const auto zipf = histogram_rates([](double x) { return std::pow(kBins, x) - 1; });
  const auto one_word = histogram_rates([](double) { return 2.0; });
  fmt::print("\nhistogram, G ids/s\n{:>3}{:>10}{:>10}{:>10}\n", "R", "uniform", "Zipf", "one word");
  for (std::uint32_t i = 0; i < kMostReplicas; ++i) {
    fmt::print("{:>3}{:>10.2f}{:>10.2f}{:>10.2f}\n", i + 1, uniform[i] / 1e9, zipf[i] / 1e9,
               one_word[i] / 1e9);
  }
}

}  // namespace gpuidx::bench
