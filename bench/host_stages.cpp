// Times what the host does in a build whatever the device, on one thread. It prints the bytes of
// text, then the processor seconds of reading and parsing them into a sink, and of storing their
// finished segments, and of summing the terms and committing.
// Usage: host_stages NEW_INDEX FILE...
#include <fmt/format.h>

#include <ctime>
#include <span>
#include <string>

#include "engine/build/tier_writer.h"
#include "engine/build/worker.h"
#include "engine/input/source.h"
#include "engine/job/analyzer_options.h"
#include "engine/text/lexicon_builder.h"

namespace {

using namespace gpuidx;

template <class Work>
double processor_seconds(const Work& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

template <class Sink>
void read_into(std::span<char*> files, const Sink& sink) {
  Chunk chunk;
  DocumentBatch batch;
  for (std::uint64_t input = 0; input < files.size(); ++input) {
    for (const auto source = open_source(files[input], {}, {}); source->read(chunk);) {
      chunk.parse(batch);
      if (batch.size() > 0) sink(input, batch);
    }
  }
}

void time_reading(std::span<char*> files) {
  std::uint64_t text_bytes = 0;
  const double seconds = processor_seconds([&] {
    read_into(files, [&](std::uint64_t, const DocumentBatch& batch) {
      text_bytes += batch.text.size() - batch.size();
    });
  });
  fmt::print("{} {} ", text_bytes, seconds);
}

// The CPU's inverter makes the segments, off the clock.
void time_storing(const std::string& index, std::span<char*> files) {
  const IndexSettings settings{resolve(AnalyzerOptions{})};
  const auto inverter = make_cpu_inverter(inverter_options(settings.analyzer));
  IndexWriter writer(index);
  SegmentWriter segment;
  Addition addition;
  double seconds = 0;
  const auto store = [&] {
    const PackedSegment packed = inverter->finish();
    seconds += processor_seconds(
        [&] { addition.add(segment.write(packed, writer.staging().new_path(), false), settings); });
  };
  read_into(files, [&](std::uint64_t input, const DocumentBatch& batch) {
    inverter->add({batch.text, batch.ends});
    seconds += processor_seconds([&] { add_documents(segment, input, batch, settings); });
    if (inverter->full()) store();
  });
  if (segment.documents() > 0) store();
  const double commit_seconds = processor_seconds([&] {
    const TierWriter tiers(Cluster::alone(), 1, writer.staging());
    NewTier tier = tiers.write(writer.snapshot(), tiers.open(addition.terms));
    writer.commit(settings, addition, std::move(tier), {}, files.size());
  });
  fmt::print("{} {}\n", seconds, commit_seconds);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: host_stages NEW_INDEX FILE...");
  const std::span files(argv + 2, argv + argc);
  time_reading(files);
  time_storing(argv[1], files);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
