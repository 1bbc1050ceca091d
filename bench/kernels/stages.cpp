#include "bench/kernels/stages.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "bench/kernels/merge_sort.h"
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

double zipf_id(double x) { return std::pow(kBins, x) - 1; }

// draw() turns a uniform number below 1 into an id.
std::vector<std::uint32_t> random_ids(std::uint32_t count, double (*draw)(double)) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform;
  std::vector<std::uint32_t> ids(count);
  for (std::uint32_t& id : ids) id = static_cast<std::uint32_t>(draw(uniform(random)));
  return ids;
}

std::vector<double> histogram_rates(double (*draw)(double)) {
  const std::vector<std::uint32_t> ids = random_ids(kIds, draw);
  std::vector<std::uint32_t> expected(kBins);
  for (const std::uint32_t id : ids) ++expected.at(id);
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
  for (const std::uint32_t bytes : {1U << 20, 1U << 24}) print_row({.chunk_bytes = bytes});
  for (const std::uint32_t entries : {1U << 20, 1U << 24}) print_row({.sort_entries = entries});
}

void time_sorts(const Gpu& gpu) {
  device::use_device(gpu.ordinal);
  const std::vector<std::uint32_t> terms = random_ids(CudaTuning().sort_entries, zipf_id);
  std::vector<std::uint32_t> places(terms.size());
  std::ranges::iota(places, 0);
  std::vector<std::uint32_t> expected = places;
  std::ranges::stable_sort(expected, {}, [&](std::uint32_t place) { return terms[place]; });

  device::Stream stream;
  device::PairSorter sorter;
  fmt::print("\n{:<12}{:>12}\n", "sort", "G pairs/s");
  for (const std::string_view name : {"radix", "merge"}) {
    double least = INFINITY;
    for (std::uint32_t round = 0; round < kRounds; ++round) {
      device::Pairs pairs = sorter.reset(terms.size());
      stream.upload(terms, pairs.keys);
      stream.upload(places, pairs.values);
      stream.synchronize();
      Stopwatch watch;
      if (name == "radix") {
        pairs = sorter.sort(stream, kBins - 1);
      } else {
        merge_sort(stream, pairs);
      }
      stream.synchronize();
      least = std::min(least, watch.lap());
      std::vector<std::uint32_t> found(terms.size());
      stream.download(pairs.values, found.data());
      stream.synchronize();
      if (found != expected) throw DeviceError(fmt::format("the {} sort is wrong", name));
    }
    fmt::print("{:<12}{:>12.2f}\n", name, terms.size() / least / 1e9);
  }
}

void time_histogram(const Gpu& gpu) {
  device::use_device(gpu.ordinal);
  const auto uniform = histogram_rates([](double x) { return x * kBins; });
  const auto zipf = histogram_rates(zipf_id);
  const auto one_word = histogram_rates([](double) { return 2.0; });
  fmt::print("\nhistogram, G ids/s\n{:>3}{:>10}{:>10}{:>10}\n", "R", "uniform", "Zipf", "one word");
  for (std::uint32_t i = 0; i < kMostReplicas; ++i) {
    fmt::print("{:>3}{:>10.2f}{:>10.2f}{:>10.2f}\n", i + 1, uniform[i] / 1e9, zipf[i] / 1e9,
               one_word[i] / 1e9);
  }
}

}  // namespace gpuidx::bench
