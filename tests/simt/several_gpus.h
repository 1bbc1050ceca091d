// What the tests of the engine on several emulated GPUs share.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "engine/build/build.h"
#include "tests/simt/emulator.h"
#include "tests/support/scratch.h"

namespace gpuidx::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = kKiB * kKiB;

using Models = std::vector<simt::DeviceModel>;

inline std::size_t launches(int gpu) { return simt::record_of(gpu).launches; }

// Lines of 20 words, of which some are frequent and others rare.
inline std::string lines_of_words(int lines, int words) {
  std::string text;
  for (int i = 1; i <= 20 * lines; ++i) {
    text += 'w' + std::to_string(i % 3 == 0 ? i % 7 : i * 31 % words) + (i % 20 == 0 ? '\n' : ' ');
  }
  return text;
}

class SeveralGpus : public testing::Test {
 protected:
  void SetUp() override { simt::set_schedule(simt::Schedule::kReverse); }
  void TearDown() override { simt::set_devices(); }

  static Resources on(Device device, unsigned threads = 2) {
    return {device, threads, std::uint64_t{8} << 30};
  }

  BuildSummary build_index(const std::string& index, const Resources& resources,
                           const std::vector<std::string>& inputs = {"text"}) const {
    BuildOptions options;
    for (const std::string& input : inputs) options.inputs.push_back(folder_.path(input));
    options.read.format = Format::kLines;
    options.resources = resources;
    options.index = folder_.path(index);
    return build(options);
  }

  Scratch folder_;
};

}  // namespace gpuidx::test
