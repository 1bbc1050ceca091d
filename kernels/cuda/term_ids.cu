// Ids go by count, but the histogram wants the frequent terms at low ids before it counts. So a
// sample of the stream gives draft ids, and the histogram of those gives the real ones.
#include "kernels/cuda/histogram.h"
#include "kernels/cuda/kernel.h"
#include "kernels/cuda/term_ids.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

constexpr std::uint32_t kSampleSize = 1U << 16;

// The place of the entry's term, or Lexicon::kDropped if it has none.
__device__ std::uint32_t place_of(ConstNumbers term_of, TermId entry) {
  if (entry < kFirstTerm) return Lexicon::kDropped;
  return term_of[entry - kFirstTerm];
}

void count_sample(const Stream& stream, ConstNumbers entries, ConstNumbers term_of,
                  Numbers counts) {
  const std::uint32_t step = entries.size() / kSampleSize + 1;
  for_each_index(stream, entries.size() / step, [=] __device__(std::uint32_t i) {
    const std::uint32_t place = place_of(term_of, entries[i * step]);
    if (place != Lexicon::kDropped) atomicAdd(&counts[place], 1U);
  });
}

// The sort is stable, which leaves ties in dictionary order.
void rank_by_count(Stream& stream, PairSorter& sorter, ConstNumbers counts, std::uint32_t limit,
                   Numbers ids) {
  const Pairs pairs = sorter.reset(counts.size());
  for_each_index(stream, counts.size(), [=] __device__(std::uint32_t place) {
    pairs.keys[place] = limit - counts[place];
    pairs.values[place] = place;
  });
  const Numbers places = sorter.sort(stream, limit).values;
  for_each_index(stream, places.size(),
                 [=] __device__(std::uint32_t rank) { ids[places[rank]] = kFirstTerm + rank; });
}

// Leaves kLineEnd and kGap as they are; `map` starts at kFirstTerm.
void remap(const Stream& stream, ConstNumbers map, Numbers entries) {
  for_each_index(stream, entries.size(), [=] __device__(std::uint32_t i) {
    const TermId entry = entries[i];
    if (entry >= kFirstTerm) entries[i] = map[entry - kFirstTerm];
  });
}

}  // namespace

Terms TermNumbering::renumber(Stream& stream, PairSorter& sorter, const Lexicon& lexicon,
                              std::uint32_t replicas, DeviceSpan<TermId> entries) {
  const std::uint32_t terms = lexicon.terms.size();
  if (terms > kMaxTermId - kFirstTerm) throw DeviceError("a batch has too many distinct terms");
  const Numbers term_of = stream.upload(lexicon.term_of, term_of_);
  const auto is_stop = stream.upload(lexicon.is_stop, is_stop_);
  const Numbers counts = stream.zeroed(counts_, terms);
  const Numbers draft_ids = draft_ids_.reset(terms);
  count_sample(stream, entries, term_of, counts);
  rank_by_count(stream, sorter, counts, kSampleSize, draft_ids);
  const Numbers to_draft = map_.reset(term_of.size());
  for_each_index(stream, term_of.size(), [=] __device__(std::uint32_t spelling) {
    const std::uint32_t place = term_of[spelling];
    to_draft[spelling] = place == Lexicon::kDropped ? kGap : draft_ids[place];
  });
  remap(stream, to_draft, entries);
  stream.stage_done("remap");

  const Numbers histogram = stream.zeroed(histogram_, kFirstTerm + terms);
  add_histogram(stream, entries, replicas, histogram);
  stream.stage_done("histogram");

  for_each_index(stream, terms, [=] __device__(std::uint32_t place) {
    counts[place] = histogram[draft_ids[place]];
  });
  const Numbers ids = ids_.reset(terms);
  rank_by_count(stream, sorter, counts, entries.size(), ids);
  const Numbers to_final = map_.reset(terms);
  for_each_index(stream, terms, [=] __device__(std::uint32_t place) {
    to_final[draft_ids[place] - kFirstTerm] = ids[place];
  });
  remap(stream, to_final, entries);
  stream.stage_done("remap");
  return {ids, counts, is_stop, histogram.slice(kGap, kGap + 1)};
}

}  // namespace gpuidx::GPUIDX_SIMT
