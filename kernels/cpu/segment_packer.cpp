// The work is done in the numbers' own memory, since fresh pages cost more than any pass:
//
//   | each document's terms | each term's documents | packed postings |
//
// A document has no more terms than numbers, so the first part overwrites only what has been read.
// In both lists a posting is one word: a term's id or a document's number, above its frequency.
#include "kernels/cpu/segment_packer.h"

#include <algorithm>
#include <array>
#include <functional>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/segment_packer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/compress-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gpuidx::HWY_NAMESPACE {
namespace {

using Work = SegmentPacker::Work;
using Tally = Work::Tally;

constexpr std::size_t kStep = 512;  // entries that a loop takes at once, within the L1 cache
constexpr std::size_t kLookAhead = 24;

constexpr std::uint32_t kFrequencyBits = 32 - kWidestBits;
constexpr std::uint32_t kLargeFrequency = (1U << kFrequencyBits) - 1;  // or more: it is kept apart

// Turns a document's spelling numbers into its entries, in place: a line end that closes nothing is
// left out.
HWY_NOINLINE std::span<const TermId> to_entries(const Work& work,
                                                std::span<std::uint32_t> numbers) {
  const TermId* const id_of = work.id_of.data();
  const Tally* const tallies = work.tallies.data();
  std::array<TermId, 1 + kStep + kMostLanes> ids;  // after the one before them
  ids[0] = kLineEnd;
  const auto closes_nothing = [&](std::size_t i) HWY_ATTR {
    const auto either = hn::Or(hn::LoadU(kWordTag, &ids[i]), hn::LoadU(kWordTag, &ids[i + 1]));
    return hn::Eq(either, hn::Set(kWordTag, kLineEnd));
  };
  std::size_t size = 0;
  for (std::size_t first = 0; first < numbers.size(); first += kStep) {
    const std::size_t count = std::min(kStep, numbers.size() - first);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      const TermId id = ids[1 + i] = id_of[numbers[first + i]];
      __builtin_prefetch(tallies + id);
    }
    size += copy_unless(&ids[1], count, &numbers[size], closes_nothing);
    ids[0] = ids[count];
  }
  return numbers.first(size);
}

// Returns the ids that the entries hold, and leaves their frequencies in the tallies.
HWY_NOINLINE std::span<const TermId> tally(Work& work, std::span<const TermId> entries) {
  Tally* const tallies = work.tallies.data();
  std::array<std::uint32_t, kStep + kMostLanes> earlier;
  const auto is_repeat = [&](std::size_t i) HWY_ATTR {
    return hn::Not(hn::Eq(hn::LoadU(kWordTag, &earlier[i]), hn::Zero(kWordTag)));
  };
  std::size_t size = 0;
  for (std::size_t first = 0; first < entries.size(); first += kStep) {
    const std::size_t count = std::min(kStep, entries.size() - first);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) earlier[i] = tallies[entries[first + i]].frequency++;
    size += copy_unless(&entries[first], count, &work.distinct[size], is_repeat);
  }
  return {work.distinct.data(), size};
}

// The pairs go into an array a field, which lets the compiler work them out in vectors.
HWY_NOINLINE std::uint32_t pack_entries(std::span<const TermId> entries, std::uint8_t* stream) {
  constexpr std::size_t kPairs = kStreamBlock / 2;
  BitWriter out(stream);
  std::array<std::uint64_t, kPairs> offsets;
  std::array<std::uint32_t, kPairs> classes;
  std::array<std::uint32_t, kPairs> widths;
  const auto keep = [&](std::size_t i, const StreamPair& pair) HWY_ATTR {
    offsets[i] = pair.offsets;
    classes[i] = pair.classes;
    widths[i] = pair.width;
  };
  for (std::size_t first = 0; first < entries.size(); first += kStreamBlock) {
    const std::size_t size = std::min<std::size_t>(kStreamBlock, entries.size() - first);
    const TermId* const ids = &entries[first];
    for (std::size_t i = 0; i < size / 2; ++i) keep(i, stream_pair(ids[2 * i], ids[2 * i + 1]));
    if (size % 2 != 0) keep(size / 2, stream_pair(ids[size - 1], kLineEnd));
    pack_stream_pairs(out, (size + 1) / 2, [&](std::size_t i) HWY_ATTR {
      return StreamPair{offsets[i], classes[i], widths[i]};
    });
  }
  return out.position() - stream;
}

// Moves the next document's frequencies from the tallies to its list of terms, and notes its
// length.
HWY_NOINLINE std::uint32_t list_terms(Work& work, std::span<const TermId> distinct,
                                      std::uint32_t* words) {
  const DocId document = work.lengths.size();
  Tally* const tallies = work.tallies.data();
  std::size_t size = 0;
  std::uint32_t length = 0;
  for (const TermId id : distinct) {
    auto [frequency, documents] = tallies[id];
    tallies[id] = {0, documents + 1};
    const std::uint32_t is_listed = documents < Tally::kUnlisted ? 1 : 0;
    length += frequency * is_listed;
    if (frequency >= kLargeFrequency) [[unlikely]] {
      work.large_frequencies.push_back({id, document, frequency});
      frequency = kLargeFrequency;
    }
    words[size] = id << kFrequencyBits | frequency;
    size += is_listed;
  }
  work.lengths.push_back(length);
  return work.listed.emplace_back(size);
}

// The counting sort. The lists come in the dictionary's order.
HWY_NOINLINE void list_documents(Work& work, const Lexicon& lexicon,
                                 std::span<const std::uint32_t> by_document,
                                 std::uint32_t* by_term) {
  std::uint32_t* const next = work.id_of.data();  // which has done its job
  std::uint32_t start = 0;
  for (std::size_t place = 0; place < work.terms.size(); ++place) {
    next[work.terms[place].id] = start;
    start += lexicon.is_stop[place] != 0 ? 0 : work.terms[place].documents;
  }
  std::size_t i = 0;
  for (DocId document = 0; document < work.listed.size(); ++document) {
    for (const std::size_t end = i + work.listed[document]; i < end; ++i) {
      const std::uint32_t ahead = by_document[std::min(i + kLookAhead, by_document.size() - 1)];
      __builtin_prefetch(by_term + next[ahead >> kFrequencyBits], 1);
      const std::uint32_t word = by_document[i];
      by_term[next[word >> kFrequencyBits]++] =
          document << kFrequencyBits | (word & kLargeFrequency);
    }
  }
}

HWY_INLINE const Posting* unpack_list(Work& work, TermId id, std::span<const std::uint32_t> words) {
  Posting* const list = work.list.data();
  std::uint32_t largest = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    list[i] = {words[i] >> kFrequencyBits, words[i] & kLargeFrequency};
    largest = std::max(largest, list[i].frequency);
  }
  if (largest == kLargeFrequency) {
    auto large =
        std::ranges::lower_bound(work.large_frequencies, id, {}, &Work::LargeFrequency::id);
    for (Posting& posting : std::span(list, words.size())) {
      if (posting.frequency == kLargeFrequency) posting.frequency = large++->frequency;
    }
  }
  return list;
}

HWY_NOINLINE std::size_t pack_lists(Work& work, const Lexicon& lexicon, const std::uint32_t* words,
                                    std::uint8_t* postings) {
  std::ranges::sort(work.large_frequencies);
  work.list.reserve(work.documents.size());
  BitWriter out(postings);
  const std::uint32_t* const lengths = work.lengths.data();
  for (std::size_t place = 0; place < work.terms.size(); ++place) {
    if (lexicon.is_stop[place] != 0) continue;
    PackedTerm& term = work.terms[place];
    const std::uint8_t* const begin = out.position();
    const std::uint32_t size = term.documents;
    const Posting* const list = unpack_list(work, term.id, {words, size});
    for (std::uint32_t first = 0; first < size; first += kPostingBlock) {
      pack_posting_block(out, list, size, first, lengths);
    }
    term.posting_bytes = out.position() - begin;
    words += size;
  }
  return out.position() - postings;
}

void prepare(Work& work, const Lexicon& lexicon) {
  work.documents.clear();
  work.lengths.clear();
  work.listed.clear();
  work.large_frequencies.clear();
  work.distinct.reserve(kFirstTerm + work.terms.size() + kMostLanes);
  std::fill_n(work.tallies.reserve(kFirstTerm + work.terms.size()), kFirstTerm + work.terms.size(),
              Tally{});
  for (TermId marker = 0; marker < kFirstTerm; ++marker) {
    work.tallies[marker].documents = Tally::kUnlisted;
  }
  for (std::size_t place = 0; place < work.terms.size(); ++place) {
    if (lexicon.is_stop[place] != 0)
      work.tallies[work.terms[place].id].documents = Tally::kUnlisted;
  }
}

PackedSegment invert(Work& work, const SpelledDocuments& spelled, const Lexicon& lexicon,
                     bool counts_only) {
  prepare(work, lexicon);
  const std::size_t number_count = spelled.ends.empty() ? 0 : spelled.ends.back();
  work.stream.reserve(number_count * kMaxEntryBytes + kBitSlack);
  std::uint32_t* numbers = spelled.numbers.data();
  std::size_t stream_bytes = 0;
  std::size_t listed = 0;
  std::uint32_t begin = 0;
  for (const std::uint32_t end : spelled.ends) {
    const auto entries = to_entries(work, {numbers + begin, numbers + end});
    const auto distinct = tally(work, entries);
    const std::uint32_t bytes = counts_only ? 0 : pack_entries(entries, &work.stream[stream_bytes]);
    listed += list_terms(work, distinct, numbers + listed);
    work.documents.push_back(
        {static_cast<std::uint32_t>(entries.size()), work.lengths.back(), bytes});
    stream_bytes += bytes;
    begin = end;
  }
  for (PackedTerm& term : work.terms) {
    term.documents = work.tallies[term.id].documents & ~Tally::kUnlisted;
  }
  PackedSegment segment{.dictionary = &lexicon.terms,
                        .terms = work.terms,
                        .postings = {},
                        .documents = work.documents,
                        .stream = {work.stream.data(), stream_bytes}};
  if (counts_only) return segment;

  const std::size_t most_posting_bytes = listed * kMaxPostingBytes + kBitSlack;
  numbers = spelled.numbers.reserve(2 * listed + most_posting_bytes / sizeof *numbers + 1);
  auto* const postings = reinterpret_cast<std::uint8_t*>(numbers + 2 * listed);
  list_documents(work, lexicon, {numbers, listed}, numbers + listed);
  segment.postings = {postings, pack_lists(work, lexicon, numbers + listed, postings)};
  return segment;
}

}  // namespace
}  // namespace gpuidx::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuidx {

HWY_EXPORT(invert);

PackedSegment SegmentPacker::pack(const SpelledDocuments& documents, const Lexicon& lexicon,
                                  bool counts_only) {
  const std::uint64_t dropped = count_terms(documents, lexicon);
  rank_terms();
  TermId* id_of = work_.id_of.reserve(documents.counts.size());
  *id_of++ = kLineEnd;
  *id_of++ = kGap;
  for (const std::uint32_t place : lexicon.term_of) {
    *id_of++ = place == Lexicon::kDropped ? kGap : work_.terms[place].id;
  }
  PackedSegment segment = HWY_DYNAMIC_DISPATCH(invert)(work_, documents, lexicon, counts_only);
  segment.dropped = dropped;
  return segment;
}

// Returns the count of tokens that have no term.
std::uint64_t SegmentPacker::count_terms(const SpelledDocuments& documents,
                                         const Lexicon& lexicon) {
  std::uint64_t dropped = documents.counts[kGap];
  work_.terms.assign(lexicon.terms.size(), {});
  for (std::size_t spelling = 0; spelling < lexicon.term_of.size(); ++spelling) {
    const std::uint32_t place = lexicon.term_of[spelling];
    const std::uint32_t count = documents.counts[kFirstTerm + spelling];
    if (place == Lexicon::kDropped) {
      dropped += count;
    } else {
      work_.terms[place].count += count;
    }
  }
  return dropped;
}

// Nearly all counts are small, and a counting sort ranks those.
void SegmentPacker::rank_terms() {
  constexpr std::uint32_t kLargeCount = 1024;
  std::array<TermId, kLargeCount> next_id{};
  std::vector<PackedTerm*> frequent;
  for (PackedTerm& term : work_.terms) {
    if (term.count >= kLargeCount) {
      frequent.push_back(&term);
    } else {
      ++next_id[term.count];
    }
  }
  std::ranges::stable_sort(frequent, std::greater(), &PackedTerm::count);
  TermId id = kFirstTerm;
  for (PackedTerm* term : frequent) term->id = id++;
  for (std::uint32_t count = kLargeCount - 1; count > 0; --count) {
    id += std::exchange(next_id[count], id);
  }
  for (PackedTerm& term : work_.terms) {
    if (term.count < kLargeCount) term.id = next_id[term.count]++;
  }
}

}  // namespace gpuidx
#endif
