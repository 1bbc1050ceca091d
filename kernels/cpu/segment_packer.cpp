#include "kernels/cpu/segment_packer.h"

#include <algorithm>
#include <array>
#include <functional>

// Highway's dispatch is here for the bit instructions that come with each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/segment_packer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpuidx::HWY_NAMESPACE {
namespace {

using Work = SegmentPacker::Work;
constexpr std::size_t kLookAhead = SpelledDocuments::kLookAhead;

// The most postings that a term can have, which is known before any is made.
std::uint32_t list_room(const Work& work, const PackedTerm& term) {
  return std::min(term.count, static_cast<std::uint32_t>(work.documents.size()));
}

std::uint32_t first_term_list(const Work& work) { return kFirstTerm * work.documents.size(); }

void lay_out_lists(Work& work) {
  work.tallies.reserve(kFirstTerm + work.terms.size());
  for (TermId marker = 0; marker < kFirstTerm; ++marker) {
    work.tallies[marker] = {0, static_cast<std::uint32_t>(marker * work.documents.size())};
  }
  std::uint32_t next = first_term_list(work);
  for (const PackedTerm& term : work.terms) {
    work.tallies[term.id] = {0, next};
    next += list_room(work, term);
  }
  work.lists.reserve(next);
  work.distinct.reserve(kFirstTerm + work.terms.size() + 1);
}

// Turns a document's spelling numbers into its entries, in place. The lookups are a loop of their
// own, and start the next loop's, because short loops overlap their cache misses best.
HWY_NOINLINE std::span<const TermId> to_entries(const Work& work,
                                                std::span<std::uint32_t> numbers) {
  const TermId* const id_of = work.id_of.data();
  const Work::Tally* const tallies = work.tallies.data();
  std::size_t size = 0;
  TermId previous = kLineEnd;
  for (const std::uint32_t& number : numbers) {
    __builtin_prefetch(id_of + (&number)[kLookAhead]);
    const TermId id = id_of[number];
    __builtin_prefetch(tallies + id);
    numbers[size] = id;
    size += (id | previous) != kLineEnd ? 1 : 0;
    previous = id;
  }
  return numbers.first(size);
}

// Returns the ids that the entries hold, and leaves their frequencies in the tallies. In one loop,
// each tally's load would wait to learn the address of the store before it.
HWY_NOINLINE std::span<const TermId> tally(Work& work, std::span<const TermId> entries) {
  constexpr std::size_t kStep = 512;
  Work::Tally* const tallies = work.tallies.data();
  TermId* const distinct = work.distinct.data();
  std::array<std::uint32_t, kStep> earlier;
  std::size_t size = 0;
  for (; !entries.empty(); entries = entries.subspan(std::min(kStep, entries.size()))) {
    const std::size_t count = std::min(kStep, entries.size());
    for (std::size_t i = 0; i < count; ++i) earlier[i] = tallies[entries[i]].frequency++;
    for (std::size_t i = 0; i < count; ++i) {
      distinct[size] = entries[i];
      size += earlier[i] == 0 ? 1 : 0;
    }
  }
  for (const TermId id : std::span(distinct, size)) {
    __builtin_prefetch(&work.lists[tallies[id].next], 1);
  }
  return {distinct, size};
}

HWY_NOINLINE void append_postings(Work& work, DocId document, std::span<const TermId> distinct) {
  Work::Tally* const tallies = work.tallies.data();
  Posting* const lists = work.lists.data();
  for (const TermId id : distinct) {
    const Work::Tally tally = tallies[id];
    lists[tally.next] = {document, tally.frequency};
    tallies[id] = {0, tally.next + 1};
  }
}

// The codes go into an array a field, which lets the compiler work them out in vectors.
HWY_NOINLINE std::uint32_t pack_entries(std::span<const TermId> entries, std::uint8_t* stream) {
  BitWriter out(stream);
  std::array<std::uint32_t, kStreamBlock> offsets;
  std::array<std::uint32_t, kStreamBlock> classes;
  std::array<std::uint32_t, kStreamBlock> widths;
  for (std::size_t first = 0; first < entries.size(); first += kStreamBlock) {
    const std::size_t size = std::min<std::size_t>(kStreamBlock, entries.size() - first);
    for (std::size_t i = 0; i < size; ++i) {
      const StreamCode code = stream_code(entries[first + i]);
      offsets[i] = code.offset;
      classes[i] = code.size_class;
      widths[i] = code.width;
    }
    pack_stream_block(out, size, [&](std::size_t i) {
      return StreamCode{offsets[i], classes[i], widths[i]};
    });
  }
  return out.position() - stream;
}

// Gives the terms their document counts, and takes markers and stop words out of the lengths.
void measure(Work& work, const Lexicon& lexicon) {
  const auto discount = [&](std::uint32_t begin, TermId id) {
    for (std::uint32_t i = begin; i < work.tallies[id].next; ++i) {
      work.documents[work.lists[i].document].length -= work.lists[i].frequency;
    }
  };
  for (TermId marker = 0; marker < kFirstTerm; ++marker) {
    discount(marker * work.documents.size(), marker);
  }
  std::uint32_t begin = first_term_list(work);
  for (std::size_t place = 0; place < work.terms.size(); ++place) {
    PackedTerm& term = work.terms[place];
    term.documents = work.tallies[term.id].next - begin;
    if (lexicon.is_stop[place] != 0) discount(begin, term.id);
    begin += list_room(work, term);
  }
  work.lengths.resize(work.documents.size());
  std::ranges::transform(work.documents, work.lengths.begin(), &PackedDocument::length);
}

HWY_NOINLINE std::size_t pack_lists(Work& work, const Lexicon& lexicon) {
  std::size_t posting_count = 0;
  for (const PackedTerm& term : work.terms) posting_count += term.documents;
  BitWriter out(work.postings.reserve(posting_count * kMaxPostingBytes + kBitSlack));
  const Posting* list = &work.lists[first_term_list(work)];
  const std::uint32_t* const lengths = work.lengths.data();
  for (std::size_t place = 0; place < work.terms.size(); ++place) {
    PackedTerm& term = work.terms[place];
    const std::uint8_t* const begin = out.position();
    const std::uint32_t size = lexicon.is_stop[place] != 0 ? 0 : term.documents;
    for (std::uint32_t first = 0; first < size; first += kPostingBlock) {
      pack_posting_block(out, list, size, first, lengths);
    }
    term.posting_bytes = out.position() - begin;
    list += list_room(work, term);
  }
  return out.position() - work.postings.data();
}

PackedSegment invert(Work& work, const SpelledDocuments& spelled, const Lexicon& lexicon,
                     bool counts_only) {
  work.documents.resize(spelled.ends.size());
  work.stream.reserve(spelled.numbers.size() * kMaxEntryBytes + kBitSlack);
  lay_out_lists(work);
  std::size_t stream_bytes = 0;
  std::uint32_t begin = 0;
  for (DocId document = 0; document < spelled.ends.size(); ++document) {
    const std::uint32_t end = spelled.ends[document];
    const auto entries = to_entries(work, spelled.numbers.subspan(begin, end - begin));
    const auto distinct = tally(work, entries);
    const std::uint32_t bytes = counts_only ? 0 : pack_entries(entries, &work.stream[stream_bytes]);
    append_postings(work, document, distinct);
    const std::uint32_t size = entries.size();
    work.documents[document] = {.entries = size, .length = size, .stream_bytes = bytes};
    stream_bytes += bytes;
    begin = end;
  }
  measure(work, lexicon);
  const std::size_t posting_bytes = counts_only ? 0 : pack_lists(work, lexicon);
  return {.dictionary = &lexicon.terms,
          .terms = work.terms,
          .postings = {work.postings.data(), posting_bytes},
          .documents = work.documents,
          .stream = {work.stream.data(), stream_bytes}};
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
