#include "storage/term_merge.h"

#include <algorithm>

#include "storage/merged_terms.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kFewestTermsPerRange = 50'000;    // fewer do not repay a file
constexpr std::uint64_t kMostTermsPerRange = 50'000'000;  // bounds the memory of a file's index
constexpr std::uint64_t kTermsOfAGoodSample = 300'000;

// One thread reads all of it, so it is the smallest table that is large enough, if any is.
const TermTable& sample_of(std::span<const TermTable> tables) {
  const TermTable* sample = &*std::ranges::max_element(tables, {}, &TermTable::size);
  for (const TermTable& table : tables) {
    if (table.size >= kTermsOfAGoodSample && table.size < sample->size) sample = &table;
  }
  return *sample;
}

}  // namespace

void MergedFiles::append(const MergedFiles& later) {
  files.insert(files.end(), later.files.begin(), later.files.end());
  terms += later.terms;
  leaders.join(later.leaders);
}

std::uint64_t size_of(std::span<const TermTable> tables) {
  std::uint64_t sum = 0;
  for (const TermTable& table : tables) sum += table.size;
  return sum;
}

// One table's block keys stand for all the terms.
std::vector<std::string> split_terms(std::span<const TermTable> tables, unsigned threads) {
  const std::uint64_t total = size_of(tables);
  const std::uint64_t ranges_a_thread = total / kMostTermsPerRange / threads + 1;
  const std::uint64_t ranges = std::min(total / kFewestTermsPerRange, threads * ranges_a_thread);
  std::vector<std::string> bounds{""};
  if (ranges > 1) {
    const TermTable& sample = sample_of(tables);
    const std::uint64_t blocks_per_range = sample.size / kTermsPerBlock / ranges + 1;
    TableCursor blocks = sample.table.cursor(Access::kScan);
    std::uint64_t seen = 0;
    for (bool more = blocks.seek(""); more && bounds.size() < ranges; more = blocks.next()) {
      if (++seen % blocks_per_range == 0) bounds.emplace_back(blocks.key());
    }
  }
  bounds.emplace_back();
  return bounds;
}

MergedFiles merge_terms(std::span<const TermTable> tables, KeyRange range, std::string_view prefix,
                        Staging& staging) {
  MergedTerms terms(tables, Access::kScan);
  const auto in_range = [&] { return range.end.empty() || terms.term() < range.end; };
  if (!terms.seek(range.first) || !in_range()) return {};
  TableWriter file(staging.new_path());
  TermWriter out(file, std::string(prefix), TermLayout::kTotals);
  MergedFiles merged;
  do {
    out.add(terms.term(), terms.counts());
    merged.leaders.offer(terms.term(), terms.counts());
    ++merged.terms;
  } while (terms.next() && in_range());
  out.flush();
  merged.files = {file.finish()};
  return merged;
}

TermFile sum_terms(std::span<const TermTable> tables, Staging& staging) {
  const MergedFiles sum = merge_terms(tables, {}, "", staging);
  return {sum.files.at(0).path, "", TermLayout::kTotals, sum.terms};
}

}  // namespace gpuidx
