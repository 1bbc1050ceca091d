#include "engine/input/framer.h"

#include <fmt/core.h>

#include <utility>

#include "engine/input/refusal.h"

namespace gpuidx {

bool StreamFramer::finish(Accountant& accountant) {
  const StreamFault* fault = window_.fault();
  const std::string_view why = std::exchange(loss_reason_, {});
  if (!why.empty()) {
    accountant.lose(
        why, loss_.offset,
        fault == nullptr ? loss_.message : fmt::format("{}: {}", loss_.message, fault->message));
  } else if (fault != nullptr) {
    accountant.damage(window_.offset(), fault->message);
  }
  if (fault == nullptr || fault->kind != StreamFault::Kind::kLoss) return false;
  window_.cross_gap();
  return true;
}

void StreamFramer::take(Chunk::State& chunk, std::size_t size, std::uint64_t number,
                        bool continued) {
  chunk.slices.push_back({chunk.bytes.size(), size, {window_.offset(), number}, continued});
  window_.take(size, chunk.bytes);
}

Framer::Step StreamFramer::stop_inside(std::uint64_t offset, const std::string& place) {
  return stop_with(reason::kCut, offset,
                   window_.fault() != nullptr
                       ? place + " is incomplete"
                       : fmt::format("{} is incomplete: the file is cut short at byte {}", place,
                                     window_.stream_offset() + window_.size()));
}

Framer::Step StreamFramer::stop_with(std::string_view why, std::uint64_t offset,
                                     std::string message) {
  loss_reason_ = why;
  loss_ = {offset, std::move(message)};
  return Step::kStopped;
}

void StreamFramer::refuse(std::uint64_t size, std::uint64_t offset, const std::string& place,
                          Accountant& accountant) {
  if (size <= kMaxRecordBytes) throw MemoryShortage(place, size);
  accountant.lose(reason::kTooLarge, offset,
                  fmt::format("{} has {} bytes, over the limit of {} MiB for a record", place, size,
                              kMaxRecordBytes >> 20));
}

}  // namespace gpuidx
