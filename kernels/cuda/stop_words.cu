#include "kernels/common/posting_codec.h"
#include "kernels/cuda/kernel.h"
#include "kernels/cuda/stop_words.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

// An id's role is its term's place, with this bit for all that adds nothing to a length.
constexpr std::uint32_t kStopRole = 1U << 31;
// A thread takes one 32-byte sector of entries.
constexpr std::uint32_t kGroupEntries = 8;
constexpr std::uint32_t kMasksPerThread = 256;

__device__ bool is_removed(TermId id, std::uint32_t role) {
  return id < kMaskedIds && (role & kStopRole) != 0;
}

// Calls visit(document, ids) for each document's share of a group.
template <class Visit>
__device__ void for_each_share(const EntryStream& input, std::uint32_t begin, std::uint32_t end,
                               std::uint32_t group, Visit visit) {
  std::uint32_t at = begin + group * kGroupEntries;
  const std::uint32_t group_end = min(at + kGroupEntries, end);
  while (at < group_end) {
    const DocId document = find_range(input.starts, at);
    const std::uint32_t share_end = min(input.starts[document + 1], group_end);
    visit(document, input.entries.slice(at, share_end));
    at = share_end;
  }
}

}  // namespace

void StopWordFilter::start(const Stream& stream, const Terms& terms, std::uint32_t documents) {
  stream.zeroed(lengths_, documents);
  stream.zeroed(masks_, documents);
  const Numbers roles = roles_.reset(kFirstTerm + terms.ids.size());
  stream.fill_bytes(roles.slice(0, kFirstTerm), 0xFF);
  for_each_index(stream, terms.ids.size(), [=] __device__(std::uint32_t place) {
    roles[terms.ids[place]] = terms.is_stop[place] != 0 ? place | kStopRole : place;
  });
}

void StopWordFilter::select(Stream& stream, const EntryStream& input, std::uint32_t begin,
                            std::uint32_t end, PairSorter& sorter) {
  const ConstNumbers roles = roles_.span();
  const Numbers lengths = lengths_.span();
  const DeviceSpan<IdMask> masks = masks_.span();
  const std::uint32_t groups = divide_up(end - begin, kGroupEntries);
  const auto tally = [=] __device__(std::uint32_t group) {
    std::uint32_t kept = 0;
    for_each_share(input, begin, end, group, [&](DocId document, ConstNumbers ids) {
      std::uint32_t length = 0;
      IdMask removed = 0;
      for (std::uint32_t i = 0; i < ids.size(); ++i) {
        const std::uint32_t role = roles[ids[i]];
        if ((role & kStopRole) == 0) ++length;
        if (is_removed(ids[i], role)) {
          removed |= IdMask{1} << ids[i];
        } else {
          ++kept;
        }
      }
      atomicAdd(&lengths[document], length);
      if (removed != 0) atomicOr(&masks[document], removed);
    });
    return kept;
  };
  const Numbers starts = lay_out(stream, group_starts_, groups, tally);

  const Pairs pairs = sorter.reset(stream.read_last(starts));
  for_each_index(stream, groups, [=] __device__(std::uint32_t group) {
    std::uint32_t next = starts[group];
    for_each_share(input, begin, end, group, [&](DocId document, ConstNumbers ids) {
      for (std::uint32_t i = 0; i < ids.size(); ++i) {
        const std::uint32_t role = roles[ids[i]];
        if (is_removed(ids[i], role)) continue;
        pairs.keys[next] = role & ~kStopRole;
        pairs.values[next++] = document;
      }
    });
  });
}

// Neighbouring threads read the same masks, each for its own bit.
ConstNumbers StopWordFilter::count_removed(const Stream& stream) {
  const DeviceSpan<const IdMask> masks = masks_.span();
  const Numbers removed = stream.zeroed(removed_, kMaskedIds);
  const std::uint32_t threads = divide_up(masks.size(), kMasksPerThread) * kMaskedIds;
  for_each_index(stream, threads, [=] __device__(std::uint32_t i) {
    const TermId id = i % kMaskedIds;
    const DocId first = i / kMaskedIds * kMasksPerThread;
    const DocId end = min(first + kMasksPerThread, masks.size());
    std::uint32_t documents = 0;
    for (DocId document = first; document < end; ++document) documents += masks[document] >> id & 1;
    if (documents != 0) atomicAdd(&removed[id], documents);
  });
  return removed;
}

}  // namespace gpuidx::GPUIDX_SIMT
