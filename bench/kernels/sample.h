#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "kernels/inverter.h"

namespace gpuidx::bench {

using MakeInverter = std::function<std::unique_ptr<Inverter>(InverterOptions)>;

// The options of a build with default settings.
InverterOptions default_options();

// The start of a file of text, enough for a few segments, in memory. It is cut at line ends into
// documents and batches of a crawl's usual sizes.
class Sample {
 public:
  explicit Sample(const std::string& path);

  std::size_t bytes() const { return bytes_; }
  std::size_t batches() const { return batches_.size(); }
  TextBatch operator[](std::size_t i) const { return {batches_[i].text, batches_[i].ends}; }

  // In as many segments as the inverter asks for.
  void invert(Inverter& inverter) const;

 private:
  struct Batch {
    std::string text;
    std::vector<std::uint32_t> ends;
  };

  std::vector<Batch> batches_;
  std::size_t bytes_ = 0;
};

class Stopwatch {
 public:
  // Seconds since the last call.
  double lap() {
    const auto previous = std::exchange(last_, Clock::now());
    return std::chrono::duration<double>(last_ - previous).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point last_ = Clock::now();
};

}  // namespace gpuidx::bench
