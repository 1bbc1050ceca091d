#include "storage/term_merge.h"

#include <algorithm>
#include <string>

#include "kernels/common/parallel.h"
#include "storage/merged_terms.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kFewestTermsPerRange = 50'000;    // fewer do not repay a file
constexpr std::uint64_t kMostTermsPerRange = 50'000'000;  // bounds the memory of a file's index

// The first term of each range. The largest table's block keys stand for all the terms.
std::vector<std::string> split(std::span<const TermTable> tables, unsigned threads) {
  std::uint64_t total = 0;
  for (const TermTable& table : tables) total += table.size;
  const std::uint64_t ranges =
      std::max(std::min<std::uint64_t>(total / kFewestTermsPerRange, threads),
               total / kMostTermsPerRange + 1);
  std::vector<std::string> starts{""};
  if (ranges == 1) return starts;
  const TermTable& largest = *std::ranges::max_element(tables, {}, &TermTable::size);
  const std::uint64_t blocks_per_range = largest.size / kTermsPerBlock / ranges + 1;
  TableCursor blocks = largest.table.cursor(Access::kScan);
  std::uint64_t seen = 0;
  for (bool more = blocks.seek(""); more && starts.size() < ranges; more = blocks.next()) {
    if (++seen % blocks_per_range == 0) starts.emplace_back(blocks.key());
  }
  return starts;
}

// Writes the terms from `first` up to `end`, or to the last if that is empty: no file for no terms.
MergedFiles merge_range(std::span<const TermTable> tables, std::string_view first,
                        std::string_view end, std::string_view prefix, Staging& staging) {
  MergedTerms terms(tables, Access::kScan);
  const auto in_range = [&] { return end.empty() || terms.term() < end; };
  if (!terms.seek(first) || !in_range()) return {};
  TableWriter file(staging.new_path());
  TermWriter out(file, std::string(prefix), TermLayout::kTotals);
  MergedFiles range;
  do {
    out.add(terms.term(), terms.counts());
    range.leaders.offer(terms.term(), terms.counts());
    ++range.terms;
  } while (terms.next() && in_range());
  out.flush();
  range.files = {file.finish()};
  return range;
}

}  // namespace

MergedFiles merge_terms(std::span<const TermTable> tables, std::string_view prefix,
                        Staging& staging, unsigned threads) {
  std::vector<std::string> bounds = split(tables, threads);
  std::vector<MergedFiles> ranges(bounds.size());
  bounds.emplace_back();
  run_in_parallel(ranges.size(), threads, [&](std::size_t i) {
    ranges[i] = merge_range(tables, bounds[i], bounds[i + 1], prefix, staging);
  });
  MergedFiles all;
  for (const MergedFiles& range : ranges) {
    all.files.insert(all.files.end(), range.files.begin(), range.files.end());
    all.terms += range.terms;
    all.leaders.join(range.leaders);
  }
  return all;
}

std::optional<TermTable> sum_terms(std::span<const TermTable> tables, Staging& staging) {
  const MergedFiles sum = merge_range(tables, "", "", "", staging);
  if (sum.terms == 0) return std::nullopt;
  return TermTable{Table::open_file(sum.files[0].path), TermLayout::kTotals, sum.terms};
}

}  // namespace gpuidx
