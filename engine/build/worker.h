#pragma once

#include <cstdint>
#include <memory>

#include "engine/build/device_choice.h"
#include "engine/build/memory_plan.h"
#include "engine/build/round.h"
#include "storage/commit.h"

namespace gpuidx {

// Tells a segment where the documents of a batch, which is not empty, came from.
void add_documents(SegmentWriter& segment, std::uint64_t input, const DocumentBatch& batch,
                   const IndexSettings& settings);

// One thread of a build. It takes text from the file to the segment by itself, so the text stays in
// its cache and workers share nothing but the feed.
class Worker {
 public:
  Worker(const IndexSettings& settings, const MemoryPlan& memory, const DeviceChoice& device);
  Worker(Worker&&) noexcept;
  ~Worker();

  // Works until the round is over, and stages all that it took.
  void run(Round& round);

 private:
  struct Desk;

  bool take_batch(Round& round);
  bool is_time_to_end_early(double share_read);
  void add(std::uint64_t input);
  void stage(Round& round);
  std::unique_ptr<Inverter> new_inverter() const;

  const IndexSettings& settings_;
  const MemoryPlan& memory_;
  const DeviceChoice& device_;
  std::unique_ptr<Desk> desk_;  // all its memory, kept from round to round
};

}  // namespace gpuidx
