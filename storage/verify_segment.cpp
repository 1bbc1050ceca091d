#include "storage/verify_segment.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "storage/index_error.h"
#include "storage/segment_reader.h"

namespace gpuidx {
namespace {

// A term as the token stream shows it. Its postings are kept as a running hash, so that memory does
// not grow with them.
struct Recount {
  std::uint64_t postings_hash = 0;
  std::uint32_t count = 0;
  std::uint32_t documents = 0;
  std::uint32_t frequency = 0;  // in the document at hand
  bool is_stop = false;
  bool is_named = false;
};

std::uint64_t chain(std::uint64_t hash, const Posting& posting) {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  hash = (hash ^ (std::uint64_t{posting.document} << 32 | posting.frequency)) * kOdd;
  return hash ^ hash >> 29;
}

void require(bool holds, std::string_view what, std::string_view term = "") {
  if (holds) return;
  throw IndexError(term.empty() ? std::string(what) : fmt::format("{} for '{}'", what, term));
}

class SegmentVerifier {
 public:
  SegmentVerifier(const Table& segments, const SegmentEntry& entry)
      : entry_(entry),
        segment_(segments, entry, Access::kScan),
        recounts_(kFirstTerm + segment_.header().terms) {}

  void check_dictionary(const std::function<bool(std::string_view)>& is_stop_word) {
    std::string previous;
    std::uint32_t size = 0;
    for_each_term([&](const TermCursor& term) {
      const TermId id = term.place().id;
      require(previous < term.term(), "the dictionary is out of order", term.term());
      require(id >= kFirstTerm && id < recounts_.size() && !recounts_[id].is_named,
              "the dictionary has a wrong id", term.term());
      recounts_[id].is_named = true;
      recounts_[id].is_stop = is_stop_word(term.term());
      previous = term.term();
      ++size;
    });
    require(size == segment_.header().terms, "the dictionary lacks terms");
  }

  void recount() {
    CorpusSize size{.documents = segment_.documents().size(), .text_bytes = entry_.size.text_bytes};
    std::vector<TermId> distinct;
    for (DocId document = 0; document < size.documents; ++document) {
      for (const TermId id : segment_.entries(document)) {
        if (recounts_[id].frequency++ == 0) distinct.push_back(id);
      }
      std::uint32_t length = 0;
      for (const TermId id : distinct) {
        Recount& term = recounts_[id];
        term.postings_hash = chain(term.postings_hash, {document, term.frequency});
        term.count += term.frequency;
        ++term.documents;
        if (id >= kFirstTerm) size.tokens += term.frequency;
        if (id >= kFirstTerm && !term.is_stop) length += term.frequency;
        term.frequency = 0;
      }
      distinct.clear();
      require(length == segment_.documents()[document].length,
              "a document's length differs from the token stream");
      size.length += length;
    }
    size.dropped = recounts_[kGap].count;
    size.lines = recounts_[kLineEnd].count;
    require(size == entry_.size && size == segment_.header().size,
            "the segment's size differs from the token stream");
  }

  TermDigest check_terms() {
    TermDigest digest;
    for_each_term([&](const TermCursor& term) {
      const Recount& recount = recounts_[term.place().id];
      require(term.counts() == TermCounts{recount.count, recount.documents},
              "the counts differ from the token stream", term.term());
      require(hash_postings(term) == (recount.is_stop ? 0 : recount.postings_hash),
              "the postings differ from the token stream", term.term());
      digest.add(term.term(), term.counts());
    });
    return digest;
  }

  std::map<std::uint64_t, std::uint64_t> check_runs() {
    const std::vector<Run> runs = segment_.runs();
    require(!runs.empty() && runs[0].start == entry_.first &&
                std::ranges::is_sorted(runs, {}, &Run::start),
            "the runs are out of order");
    std::map<std::uint64_t, std::uint64_t> documents_by_input;
    for (const Run& run : runs) {
      require(segment_.name(run.first).offset == run.start.offset, "a run begins elsewhere");
      documents_by_input[run.start.input] += run.documents;
    }
    return documents_by_input;
  }

 private:
  template <class Visit>
  void for_each_term(Visit visit) {
    TermCursor term(segment_.terms(), Access::kScan);
    for (bool more = term.seek(""); more; more = term.next()) visit(term);
  }

  std::uint64_t hash_postings(const TermCursor& term) {
    std::uint64_t hash = 0;
    const std::span<const PackedDocument> documents = segment_.documents();
    for (PostingReader blocks = segment_.postings(term); blocks.next_block();) {
      PostingReader::Bounds bounds{0, 0, std::numeric_limits<std::uint32_t>::max()};
      for (const Posting& posting : blocks.unpack()) {
        require(posting.document < documents.size(), "a posting is past the end", term.term());
        bounds = {posting.document, std::max(bounds.largest_frequency, posting.frequency),
                  std::min(bounds.shortest_length, documents[posting.document].length)};
        hash = chain(hash, posting);
      }
      if (term.counts().documents < kShortList) bounds.shortest_length = 0;
      require(bounds == blocks.bounds(), "a block has wrong bounds", term.term());
    }
    return hash;
  }

  const SegmentEntry& entry_;
  SegmentReader segment_;
  std::vector<Recount> recounts_;
};

}  // namespace

void TermDigest::add(std::string_view term, const TermCounts& counts) {
  const XXH128_hash_t hash = XXH3_128bits(term.data(), term.size());
  sum += (hash.low64 | 1) * counts.count + (hash.high64 | 1) * counts.documents;
}

SegmentFindings verify_segment(const Table& segments, const SegmentEntry& entry,
                               const std::function<bool(std::string_view)>& is_stop_word) {
  SegmentVerifier verifier(segments, entry);
  verifier.check_dictionary(is_stop_word);
  verifier.recount();
  return {verifier.check_terms(), verifier.check_runs()};
}

}  // namespace gpuidx
