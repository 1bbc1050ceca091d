#include "engine/build/worker.h"

#include <malloc.h>

#include <cmath>
#include <optional>

#include "engine/text/lexicon_builder.h"

namespace gpuidx {
namespace {

// A build ends with its last segments being packed, however unevenly they fall to the workers, and
// written to the disk with nothing left to do meanwhile. So a large segment ends early once it has
// had this share of the input that was left at its start, and the last ones are small.
constexpr double kMostOfInputLeft = 2.0 / 3;
constexpr std::uint64_t kLargeSegmentBytes = 20'000'000;

}  // namespace

void add_documents(SegmentWriter& segment, std::uint64_t input, const DocumentBatch& batch,
                   const IndexSettings& settings) {
  segment.add_run({input, batch.places[0].offset}, batch.size(), batch.text.size() - batch.size());
  if (settings.counts_only) return;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    segment.names().add(batch.ids[i], batch.urls[i], batch.places[i].offset,
                        batch.places[i].number);
  }
}

struct Worker::Desk {
  Chunk chunk;
  DocumentBatch batch;
  SegmentWriter segment;
  std::unique_ptr<Inverter> inverter;  // made when first needed
  std::optional<double> early_end;     // a share of the input, until that is read
};

Worker::Worker(const IndexSettings& settings, const MemoryPlan& memory, const DeviceChoice& device)
    : settings_(settings), memory_(memory), device_(device) {}

Worker::Worker(Worker&&) noexcept = default;
Worker::~Worker() = default;

void Worker::run(Round& round) {
  try {
    while (take_batch(round)) {
    }
    stage(round);
  } catch (...) {
    round.abandon();
    throw;
  }
}

bool Worker::take_batch(Round& round) {
  if (desk_ == nullptr) desk_ = std::make_unique<Desk>();
  const std::optional<Round::Work> work = round.next(desk_->chunk, desk_->batch);
  if (!work) return false;
  if (!work->reserve) {
    const bool ends_early = is_time_to_end_early(work->share_read);
    add(work->input);
    const SegmentWriter& segment = desk_->segment;
    const std::size_t held = MemoryPlan::document_bytes(segment.documents(), segment.bytes_held());
    const bool is_full =
        held >= memory_.max_document_bytes || (held > 0 && desk_->inverter->full());
    if (is_full || ends_early) stage(round);
    return true;
  }
  // A large record needs the whole share and the reserve, and must give the reserve back.
  stage(round);
  desk_->inverter.reset();
  add(work->input);
  stage(round);
  desk_.reset();
  malloc_trim(0);
  return true;
}

// A segment of counts alone is mostly its terms, and a second would only repeat them.
bool Worker::is_time_to_end_early(double share_read) {
  std::optional<double>& end = desk_->early_end;
  if (desk_->segment.documents() == 0) end = std::lerp(share_read, 1.0, kMostOfInputLeft);
  if (!end || share_read < *end) return false;
  end.reset();
  return !settings_.counts_only && desk_->segment.text_bytes() >= kLargeSegmentBytes;
}

void Worker::add(std::uint64_t input) {
  const DocumentBatch& batch = desk_->batch;
  if (batch.size() == 0) return;
  if (desk_->inverter == nullptr) desk_->inverter = new_inverter();
  desk_->inverter->add({batch.text, batch.ends});
  add_documents(desk_->segment, input, batch, settings_);
}

void Worker::stage(Round& round) {
  if (desk_->segment.documents() > 0) round.stage(desk_->segment, desk_->inverter->finish());
}

std::unique_ptr<Inverter> Worker::new_inverter() const {
  InverterOptions options = inverter_options(settings_.analyzer);
  options.max_entries = memory_.max_entries;
  options.max_spellings = memory_.max_spellings;
  options.spelling_ceiling = memory_.spelling_ceiling;
  options.counts_only = settings_.counts_only;
  return device_.make_inverter(std::move(options));
}

}  // namespace gpuidx
