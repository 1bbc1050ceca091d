// What the ranks of a build tell each other. None of it is stored.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/build/input_plan.h"
#include "storage/index_writer.h"
#include "storage/schema.h"

namespace gpuidx {

// From the first rank, before any work.
struct BuildOrder {
  IndexSettings settings;
  InputPlan plan;
};

// From each rank, once it has chosen how to work.
struct Crew {
  std::string device;
  std::string device_warning;
  unsigned threads = 0;
};

// From each rank, after each round.
struct RoundReport {
  Addition addition;
  std::vector<std::size_t> places;   // in the plan, of the inputs that it read from
  std::vector<InputRecord> records;  // of those inputs, unless it is the only rank
  std::uint64_t open_bytes = 0;      // what it has still to read of them
  BuildProgress progress;            // its own, since the build began
  std::string refusal;               // why it cannot go on, if so
};

auto fields(RecordOf<InputPlan> auto& r) {
  return std::tie(r.records, r.named, r.to_read, r.next_input);
}
auto fields(RecordOf<BuildOrder> auto& r) { return std::tie(r.settings, r.plan); }
auto fields(RecordOf<Crew> auto& r) { return std::tie(r.device, r.device_warning, r.threads); }
auto fields(RecordOf<TableFile> auto& r) { return std::tie(r.path, r.checksum); }
auto fields(RecordOf<TermFile> auto& r) { return std::tie(r.path, r.prefix, r.layout, r.size); }
auto fields(RecordOf<MergedFiles> auto& r) { return std::tie(r.files, r.terms, r.leaders); }
auto fields(RecordOf<Addition> auto& r) {
  return std::tie(r.size, r.segments, r.segment_files, r.terms, r.hashes);
}
auto fields(RecordOf<BuildProgress> auto& r) { return std::tie(r.stored_bytes, r.documents); }
auto fields(RecordOf<RoundReport> auto& r) {
  return std::tie(r.addition, r.places, r.records, r.open_bytes, r.progress, r.refusal);
}

}  // namespace gpuidx
