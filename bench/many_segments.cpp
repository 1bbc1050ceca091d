// Makes an index with as many segments as a crawl of terabytes has, each of one short document.
// Usage: many_segments INDEX SEGMENTS
#include <fmt/format.h>

#include <string>
#include <vector>

#include "engine/build/tier_writer.h"
#include "engine/job/analyzer_options.h"
#include "engine/text/lexicon_builder.h"
#include "kernels/inverter.h"

namespace {

using namespace gpuidx;

constexpr std::uint64_t kSegmentsPerCommit = 2000;

void make_index(const std::string& folder, std::uint64_t segments) {
  const IndexSettings settings{resolve(AnalyzerOptions{})};
  const auto inverter = make_cpu_inverter(inverter_options(settings.analyzer));
  IndexWriter writer(folder);
  const TierWriter tiers(Cluster::alone(), 1, writer.staging());
  SegmentWriter segment;
  std::vector<InputRecord> inputs;
  writer.begin();
  while (inputs.size() < segments) {
    Addition addition;
    while (inputs.size() < segments && addition.segments.size() < kSegmentsPerCommit) {
      const std::uint64_t number = inputs.size();
      InputRecord& input = inputs.emplace_back();
      input.number = number;
      input.path = input.name = fmt::format("/crawl/segments/wet/crawl-{:08}.warc.wet.gz", number);
      input.finished = true;
      input.account.read = input.account.indexed = 1;

      const std::string text = fmt::format("information about page{}\n", number);
      inverter->add({text, std::vector{static_cast<std::uint32_t>(text.size())}});
      segment.add_run({number, 0}, 1, text.size() - 1);
      segment.names().add("", "", 0, 1);
      addition.add(segment.write(inverter->finish(), writer.staging().new_path(), false), settings);
    }
    NewTier tier = tiers.write(writer.snapshot(), tiers.open(addition.terms));
    writer.commit(settings, addition, std::move(tier), inputs, inputs.size());
  }
  writer.end();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: many_segments INDEX SEGMENTS");
  make_index(argv[1], std::stoull(argv[2]));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
