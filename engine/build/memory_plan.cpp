#include "engine/build/memory_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/error.h"
#include "engine/input/source.h"
#include "kernels/inverter.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kMiB = std::uint64_t{1} << 20;

// The most that each thing takes, over all the arrays that hold it, as they grow.
constexpr std::uint64_t kBytesPerEntry = 18;
constexpr std::uint64_t kBytesPerSpelling = 280;
constexpr std::uint64_t kBytesPerCrowdedSpelling = 200;  // past the usual limit
constexpr std::uint64_t kBytesPerDocument = 96;
constexpr std::uint64_t kBytesPerNameByte = 3;
constexpr std::uint64_t kBytesPerInput = 1200;
constexpr std::uint64_t kBytesPerTextHash = 80;
// A byte of a record: at worst, when all its words differ, and in any real text.
constexpr std::uint64_t kWorstBytesPerRecordByte = 40;
constexpr std::uint64_t kUsualBytesPerRecordByte = 10;

// Plain text must build under any limit, and the least memory does hold this many short words.
constexpr std::uint64_t kSpellingsOfATextCut = 225'000;

constexpr std::uint64_t kLeastWorkingBytes = 24 * kMiB;
constexpr std::uint64_t kLeastShare = 56 * kMiB;  // with less, another worker does not pay
constexpr std::uint64_t kLargestShare = 768 * kMiB;

// Of a share. The rest is for reading, and for the batch that overfills a segment.
constexpr std::uint64_t kEntriesPercent = 35;
constexpr std::uint64_t kSpellingsPercent = 30;
constexpr std::uint64_t kDocumentsPercent = 10;

constexpr std::uint64_t kSmallJobBytes = 512 * kMiB;  // a worker
constexpr std::uint32_t kSmallJobEntries = 9'000'000;

}  // namespace

MemoryPlan MemoryPlan::make(std::uint64_t bytes, unsigned threads, std::uint64_t inputs,
                            bool dedup) {
  const std::uint64_t input_bytes = inputs * kBytesPerInput;
  if (bytes < input_bytes + kLeastWorkingBytes) {
    throw UsageError(
        fmt::format("keeping account of {} files needs {}M more --memory; give it "
                    "that, or pack the files into tar archives",
                    inputs, (input_bytes + kLeastWorkingBytes - bytes) / kMiB + 1));
  }
  bytes -= input_bytes;
  const std::uint64_t hash_bytes = dedup ? bytes / 8 : 0;
  bytes -= hash_bytes;

  const std::uint64_t shared = bytes / 3 * 2;
  const auto workers =
      static_cast<unsigned>(std::clamp<std::uint64_t>(shared / kLeastShare, 1, threads));
  const std::uint64_t share = std::min(shared / workers, kLargestShare);
  const std::uint64_t spare = bytes - workers * share;
  const std::uint64_t reserve = std::min(spare / 2, kMaxRecordBytes * kUsualBytesPerRecordByte);
  const std::uint64_t with_reserve = share + reserve;

  const InverterOptions best{};
  const auto at_most = [](std::uint32_t limit, std::uint64_t fitting) {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(limit, fitting));
  };
  return {
      .workers = workers,
      .max_entries = at_most(best.max_entries, share * kEntriesPercent / 100 / kBytesPerEntry),
      .max_spellings =
          at_most(best.max_spellings, share * kSpellingsPercent / 100 / kBytesPerSpelling),
      .max_document_bytes = share * kDocumentsPercent / 100,
      .spelling_ceiling =
          at_most(best.spelling_ceiling,
                  std::max(with_reserve / kBytesPerCrowdedSpelling, kSpellingsOfATextCut)),
      .large_record_bytes = share / kWorstBytesPerRecordByte,
      .max_record_bytes = std::min(kMaxRecordBytes, with_reserve / kUsualBytesPerRecordByte),
      .window_bytes = spare - reserve,
      .max_text_hashes = hash_bytes / kBytesPerTextHash,
  };
}

void MemoryPlan::fit_to(std::uint64_t input_bytes) {
  if (input_bytes < workers * kSmallJobBytes) max_entries = std::min(max_entries, kSmallJobEntries);
}

std::size_t MemoryPlan::document_bytes(std::uint64_t documents, std::size_t name_bytes) {
  return documents * kBytesPerDocument + name_bytes * kBytesPerNameByte;
}

}  // namespace gpuidx
