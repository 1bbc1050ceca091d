#include "engine/query/ngram_reader.h"

#include "engine/query/string_set.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;

bool may_begin(std::string_view term, std::string_view prefix) {
  const std::size_t space = prefix.find(' ');
  return space == std::string_view::npos ? term.starts_with(prefix)
                                         : term == prefix.substr(0, space);
}

}  // namespace

NgramReader::NgramReader(const Snapshot& index, const SegmentEntry& entry, std::uint32_t n,
                         const TermFilter& filter)
    : segment_(index.segment_table(), entry, Access::kScan),
      terms_(segment_.terms()),
      n_(n),
      code_of_(terms_.size()),
      ids_(n, kGap) {
  for (std::uint32_t i = 0; i < n; ++i) leaving_factor_ *= kOdd;
  for (TermId id = kFirstTerm; id < terms_.size(); ++id) {
    code_of_[id] = StringSet::hash_of(terms_[id]) << 2 | kMayOccur |
                   (may_begin(terms_[id], filter.prefix) ? kMayBegin : 0);
  }
  if (filter.with_stop_words) return;
  TermCursor term(segment_.terms(), Access::kLookUp);
  for (const std::string& word : index.commit().settings.analyzer.stop_words) {
    if (term.find(word)) code_of_[term.place().id] = 0;
  }
}

// A segment is closed at about one distinct term for 16 tokens.
std::uint64_t NgramReader::bytes_for(const SegmentEntry& entry) {
  return 32 * entry.size.documents + 2 * entry.size.tokens + sizeof(NgramReader);
}

bool NgramReader::next_document() {
  if (next_document_ == segment_.documents().size()) return false;
  const std::span<const TermId> entries = segment_.entries(next_document_++);
  if (ids_.size() < n_ + entries.size()) ids_.resize(n_ + entries.size());
  std::size_t size = n_;
  for (const TermId id : entries) {
    ids_[size] = id;
    size += id != kLineEnd ? 1 : 0;
  }
  size_ = size;
  at_ = n_;
  run_ = 0;
  rolling_ = 0;
  return true;
}

std::span<const Ngram> NgramReader::next_ngrams() {
  const TermId* const ids = ids_.data();
  const std::uint64_t* const code_of = code_of_.data();
  const std::size_t n = n_;
  const std::size_t end = size_;
  const std::uint64_t leaving_factor = leaving_factor_;
  std::uint64_t rolling = rolling_;
  std::uint64_t run = run_;
  std::size_t at = at_;
  std::size_t size = 0;
  for (; at < end && size < ngrams_.size(); ++at) {
    const std::uint64_t code = code_of[ids[at]];
    rolling = rolling * kOdd + (code - code_of[ids[at - n]] * leaving_factor);
    run = (run + 1) * (code & kMayOccur);
    const std::size_t first = at + 1 - n;
    ngrams_[size] = {(rolling ^ rolling >> 32) * kOdd, static_cast<std::uint32_t>(first)};
    size += static_cast<std::size_t>(run >= n) & (code_of[ids[first]] & kMayBegin) / kMayBegin;
  }
  rolling_ = rolling;
  run_ = run;
  at_ = at;
  return {ngrams_.data(), size};
}

std::string_view NgramReader::spell(const Ngram& ngram) {
  text_.clear();
  for (const TermId id : std::span(ids_).subspan(ngram.first, n_)) {
    text_.append(terms_[id]).push_back(' ');
  }
  text_.pop_back();
  return text_;
}

}  // namespace gpuidx
