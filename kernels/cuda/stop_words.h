// Takes the stop words, gaps and line ends out of the stream on its way to the sort.
//
// A stop word still needs its document count. For the ids below kMaskedIds, which make up most
// occurrences, each document keeps a mask of those that it holds. Rarer stop words go through the
// sort, and their postings are left unpacked. So memory does not grow with the stop list.
#pragma once

#include <cstdint>

#include "kernels/common/stream_codec.h"
#include "kernels/cuda/runtime.h"
#include "kernels/cuda/sort.h"
#include "kernels/cuda/term_ids.h"

namespace gpuidx::GPUIDX_SIMT {

using IdMask = unsigned long long;
inline constexpr TermId kMaskedIds = 64;

struct EntryStream {
  DeviceSpan<TermId> entries;
  ConstNumbers starts;  // each document's first entry, then the total

  std::uint32_t documents() const { return starts.size() - 1; }
};

class StopWordFilter {
 public:
  void start(const Stream& stream, const Terms& terms, std::uint32_t documents);

  // Fills the sorter with a (place, document) for each entry in [begin, end) that stays, in order.
  void select(Stream& stream, const EntryStream& input, std::uint32_t begin, std::uint32_t end,
              PairSorter& sorter);

  // Once every entry has been through select(): each document's length, and for each id below
  // kMaskedIds, the number of documents that it was taken out of.
  ConstNumbers lengths() const { return lengths_.span(); }
  ConstNumbers count_removed(const Stream& stream);

 private:
  DeviceArray<std::uint32_t> roles_;
  DeviceArray<std::uint32_t> lengths_;
  DeviceArray<IdMask> masks_;
  DeviceArray<std::uint32_t> group_starts_;
  DeviceArray<std::uint32_t> removed_;
};

}  // namespace gpuidx::GPUIDX_SIMT
