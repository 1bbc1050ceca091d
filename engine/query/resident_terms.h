#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/query/string_set.h"
#include "storage/segment_reader.h"

namespace gpuidx {

struct StoredTerm {
  TermPlace place;
  TermCounts counts;
};

// A segment's whole dictionary and its packed postings, in memory.
class ResidentTerms {
 public:
  explicit ResidentTerms(SegmentReader& segment);

  // An estimate, for ordinary text.
  static std::uint64_t bytes_for(const SegmentHeader& header);
  std::uint64_t bytes() const;

  std::optional<StoredTerm> find(std::string_view spelling) const;

  std::string_view postings(const TermPlace& place) const {
    return std::string_view(postings_).substr(place.posting_offset, place.posting_bytes);
  }

 private:
  StringSet spellings_;
  std::vector<StoredTerm> terms_;
  std::string postings_;
};

}  // namespace gpuidx
