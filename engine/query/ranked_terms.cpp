#include "engine/query/ranked_terms.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <numeric>
#include <span>
#include <vector>

#include "engine/text/analyzer.h"
#include "engine/text/fold.h"
#include "kernels/cpu/huge_array.h"
#include "storage/merged_terms.h"

namespace gpuidx {
namespace {

// Keeps the best of the terms that are offered to it in the order of their bytes.
class Shortlist {
 public:
  Shortlist(std::uint64_t wanted, std::uint64_t memory) : wanted_(wanted), memory_(memory) {}

  // A term with this count or less has no chance; 0 while every term is kept.
  std::uint64_t floor() const { return floor_; }

  void offer(std::string_view term, const TermCounts& counts) {
    entries_.reserve(size_ + 1)[size_] = {counts, bytes_};
    char* const spelled = terms_.reserve(bytes_ + 1 + term.size()) + bytes_;
    spelled[0] = static_cast<char>(term.size());
    term.copy(spelled + 1, term.size());
    bytes_ += 1 + term.size();
    ++size_;
    if (size_ / 2 >= std::max(wanted_, kFewTerms)) keep_best(wanted_);
    // Sorting takes up to half as much again. The arrays never shrink, so their peaks count.
    peak_size_ = std::max(peak_size_, size_);
    peak_bytes_ = std::max(peak_bytes_, bytes_);
    const bool is_growing = size_ == peak_size_ || bytes_ == peak_bytes_;
    if (is_growing && sizeof(Entry) / 2 * 3 * peak_size_ + peak_bytes_ > memory_) {
      keep_best(std::max<std::uint64_t>(size_ / 2, 1));
    }
  }

  // Visits the terms in order, as long as `visit` returns true.
  template <class Visit>
  void drain(Visit visit) {
    // Most terms are rare, and a counting sort leaves only the others to compare.
    const std::span entries(entries_.data(), size_);
    const auto bin_of = [](const Entry& e) { return kCommon - std::min(e.counts.count, kCommon); };
    std::array<std::size_t, kCommon + 2> next{};
    for (const Entry& entry : entries) ++next[bin_of(entry) + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    std::vector<const Entry*> order(size_);
    for (const Entry& entry : entries) order[next[bin_of(entry)]++] = &entry;
    std::ranges::stable_sort(std::span(order).first(next[0]), std::greater(),
                             [](const Entry* entry) { return entry->counts.count; });
    const auto ahead_of = [&](std::size_t i, std::size_t steps) {
      return order[std::min(i + steps, order.size() - 1)];
    };
    for (std::size_t i = 0; i < order.size(); ++i) {
      __builtin_prefetch(ahead_of(i, 2 * kPrefetched));
      __builtin_prefetch(&terms_[ahead_of(i, kPrefetched)->offset]);
      if (!visit(term_of(*order[i]), order[i]->counts)) return;
    }
  }

 private:
  static constexpr std::uint64_t kFewTerms = 256;
  static constexpr std::uint64_t kCommon = 255;
  static constexpr std::size_t kPrefetched = 8;

  struct Entry {
    TermCounts counts;
    std::uint64_t offset;  // of a length byte and the term
  };

  std::string_view term_of(const Entry& entry) const {
    return {&terms_[entry.offset + 1], static_cast<std::uint8_t>(terms_[entry.offset])};
  }

  void keep_best(std::uint64_t size) {
    const std::span entries(entries_.data(), size_);
    std::vector<std::uint64_t> counts(size_);
    for (std::size_t i = 0; i < size_; ++i) counts[i] = entries[i].counts.count;
    const auto last = counts.begin() + static_cast<std::ptrdiff_t>(size - 1);
    std::ranges::nth_element(counts, last, std::greater());
    floor_ = *last;
    auto ties = std::count(counts.begin(), last + 1, floor_);

    size_ = 0;
    bytes_ = 0;
    for (const Entry entry : entries) {
      if (entry.counts.count < floor_ || (entry.counts.count == floor_ && ties-- <= 0)) continue;
      const std::size_t spelled = 1 + term_of(entry).size();
      std::memmove(&terms_[bytes_], &terms_[entry.offset], spelled);
      entries[size_++] = {entry.counts, bytes_};
      bytes_ += spelled;
    }
  }

  const std::uint64_t wanted_;
  const std::uint64_t memory_;
  HugeArray<Entry> entries_;
  HugeArray<char> terms_;
  std::uint64_t size_ = 0;
  std::uint64_t bytes_ = 0;
  std::uint64_t peak_size_ = 0;
  std::uint64_t peak_bytes_ = 0;
  std::uint64_t floor_ = 0;
};

// Offers the shortlist every term that can be among the first `wanted`, from the tiers' leaders
// alone. False, with nothing offered, if a term that leads in no tier could be among them.
template <class IsChosen>
bool shortlist_leaders(const Snapshot& index, std::uint64_t wanted, IsChosen is_chosen,
                       Shortlist& shortlist) {
  std::map<std::string, TermCounts> at_least;
  std::uint64_t unseen = 0;  // the most by which a count can exceed that
  for (const Leaders& tier : index.leaders()) {
    unseen += tier.floor;
    for (const auto& [term, counts] : tier.terms) at_least[term] += counts;
  }
  std::vector<std::uint64_t> sure;
  for (const auto& [term, counts] : at_least) {
    if (is_chosen(term, counts)) sure.push_back(counts.count);
  }
  std::ranges::sort(sure, std::greater());
  if (sure.size() < wanted || sure[wanted - 1] <= unseen) return false;

  MergedTerms totals(index.totals(), Access::kLookUp);
  for (const auto& [term, least] : at_least) {
    if (least.count + unseen < sure[wanted - 1]) continue;
    const TermCounts counts = totals.look_up(term);
    if (counts.count > shortlist.floor() && is_chosen(term, counts)) shortlist.offer(term, counts);
  }
  return true;
}

}  // namespace

// A pass finishes the count at which the last one stopped, whose terms come in order and need no
// memory, and shortlists the smaller counts. Under Zipf's law few passes are ever needed.
void for_each_ranked_term(const Snapshot& index, const TermFilter& filter, std::uint64_t memory,
                          const TermVisitor& visit) {
  const AnalyzerSettings& analyzer = index.commit().settings.analyzer;
  const Analyzer stop_words(analyzer);
  std::string prefix;
  fold(filter.prefix, analyzer.keep_case, prefix);
  const auto is_chosen = [&](std::string_view term, const TermCounts& counts) {
    return term.starts_with(prefix) && counts.count >= filter.min_count &&
           counts.documents >= filter.min_documents &&
           (filter.with_stop_words || !stop_words.is_stop_word(term)) &&
           (!filter.accepts || filter.accepts(term));
  };

  std::uint64_t left = filter.max_size;
  std::uint64_t last_count = std::numeric_limits<std::uint64_t>::max();
  std::string last_term;
  const auto emit = [&](std::string_view term, const TermCounts& counts) {
    visit(term, counts);
    last_count = counts.count;
    last_term = term;
    return --left > 0;
  };

  if (Shortlist few(left, memory);
      left > 0 && left < Leaders::kMost && shortlist_leaders(index, left, is_chosen, few)) {
    return few.drain(emit);
  }
  MergedTerms terms(index.totals(), Access::kScan);
  while (left > 0) {
    Shortlist shortlist(left, memory);
    for (bool more = terms.seek(prefix); more && terms.term().starts_with(prefix);
         more = terms.next()) {
      const TermCounts& counts = terms.counts();
      if (counts.count > last_count || counts.count <= shortlist.floor()) continue;
      if (!is_chosen(terms.term(), counts)) continue;
      if (counts.count < last_count) {
        shortlist.offer(terms.term(), counts);
      } else if (terms.term() > last_term && !emit(terms.term(), counts)) {
        return;
      }
    }
    shortlist.drain(emit);
    if (shortlist.floor() == 0) return;
  }
}

std::uint64_t count_terms(const Snapshot& index) {
  const std::vector<TermTable> tiers = index.totals();
  if (tiers.size() == 1) return tiers[0].size;
  std::uint64_t count = 0;
  MergedTerms terms(tiers, Access::kScan);
  for (bool more = terms.seek(""); more; more = terms.next()) ++count;
  return count;
}

}  // namespace gpuidx
