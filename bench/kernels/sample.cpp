#include "bench/kernels/sample.h"

#include <fstream>
#include <stdexcept>

#include "engine/text/analyzer.h"
#include "engine/text/lexicon_builder.h"

namespace gpuidx::bench {
namespace {

constexpr std::size_t kMostBytes = 340'000'000;
constexpr std::size_t kDocumentBytes = 6U << 10;
constexpr std::size_t kBatchBytes = 256U << 10;

}  // namespace

InverterOptions default_options() {
  return inverter_options({Tokenizer::kUnicode, false, "", english_stop_words()});
}

Sample::Sample(const std::string& path) {
  std::ifstream file(path);
  for (std::string line; bytes_ < kMostBytes && std::getline(file, line);) {
    if (batches_.empty() || batches_.back().text.size() >= kBatchBytes) batches_.emplace_back();
    auto& [text, ends] = batches_.back();
    if (ends.size() <= text.size() / kDocumentBytes) ends.emplace_back();
    ends.back() = text.append(line).append("\n").size();
    bytes_ += line.size() + 1;
  }
  if (bytes_ == 0) throw std::runtime_error(path + " is empty or cannot be read");
}

void Sample::invert(Inverter& inverter) const {
  for (std::size_t i = 0; i < batches(); ++i) {
    if (inverter.full()) inverter.finish();
    inverter.add((*this)[i]);
  }
  inverter.finish();
}

}  // namespace gpuidx::bench
