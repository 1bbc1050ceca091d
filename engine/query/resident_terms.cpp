#include "engine/query/resident_terms.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kUsualTermBytes = 16;

}  // namespace

ResidentTerms::ResidentTerms(SegmentReader& segment) {
  terms_.reserve(segment.header().terms);
  TermCursor term(segment.terms(), Access::kScan);
  for (bool more = term.seek(""); more; more = term.next()) {
    if (spellings_.add(term.term()) != terms_.size()) throw MalformedData();
    if (term.place().posting_offset != postings_.size()) throw MalformedData();
    terms_.push_back({term.place(), term.counts()});
    postings_.append(segment.packed_postings(term.place()));
  }
}

std::uint64_t ResidentTerms::bytes_for(const SegmentHeader& header) {
  return header.terms * (sizeof(StoredTerm) + StringSet::kBytesPerString + 2 * kUsualTermBytes) +
         2 * header.size.length;
}

std::uint64_t ResidentTerms::bytes() const {
  return spellings_.bytes() + terms_.size() * sizeof(StoredTerm) + postings_.capacity();
}

std::optional<StoredTerm> ResidentTerms::find(std::string_view spelling) const {
  const std::optional<std::uint32_t> number = spellings_.find(spelling);
  return number ? std::optional(terms_[*number]) : std::nullopt;
}

}  // namespace gpuidx
