#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/query/ranked_terms.h"
#include "storage/segment_reader.h"

namespace gpuidx {

struct Ngram {
  std::uint64_t hash;   // of its terms' bytes, so the same in every segment
  std::uint32_t first;  // in its document
};

// A segment's n-grams. They cross line ends, but not gaps, nor stop words unless the filter has
// them. Most of those that lack the filter's prefix are left out.
class NgramReader {
 public:
  // The prefix is already folded.
  NgramReader(const Snapshot& index, const SegmentEntry& entry, std::uint32_t n,
              const TermFilter& filter);

  // About how much memory one takes.
  static std::uint64_t bytes_for(const SegmentEntry& entry);

  bool next_document();

  // They are hashed in batches, so that the cache misses of the visits overlap.
  template <class Visit>
  void for_each_ngram(Visit visit) {
    while (at_ < size_) {
      for (const Ngram& ngram : next_ngrams()) visit(ngram);
    }
  }

  // The terms with a space between each two. It lasts until the next call.
  std::string_view spell(const Ngram& ngram);

 private:
  // A term's code is its hash, but for these bits.
  static constexpr std::uint64_t kMayOccur = 1;
  static constexpr std::uint64_t kMayBegin = 2;

  std::span<const Ngram> next_ngrams();

  SegmentReader segment_;
  TermsById terms_;
  std::uint32_t n_;
  std::uint64_t leaving_factor_ = 1;
  std::vector<std::uint64_t> code_of_;
  DocId next_document_ = 0;
  std::vector<TermId> ids_;  // n gaps, then the document without its line ends
  std::uint32_t size_ = 0;
  std::uint32_t at_ = 0;
  std::uint32_t run_ = 0;  // how many terms before `at_` may all occur
  std::uint64_t rolling_ = 0;
  std::array<Ngram, 1024> ngrams_;
  std::string text_;
};

}  // namespace gpuidx
