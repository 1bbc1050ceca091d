#include "engine/query/frequency.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/query/phrase_look_up.h"
#include "engine/query/phrase_scan.h"
#include "engine/query/runs.h"
#include "kernels/cpu/pair_sieve.h"

namespace gpuidx {
namespace {

// What things take while a batch is counted, with the slack of arrays that grow.
constexpr std::uint64_t kBytesPerQuery = 4 * sizeof(Frequency);
constexpr std::uint64_t kBytesPerQueryByte = 2;
constexpr std::uint64_t kBytesPerSymbol =
    CompiledPhrases::kPlacesPerSymbol * sizeof(PhraseNode) + 2 * sizeof(Symbol);
constexpr std::uint64_t kScannerBytesPerPhrase = 40;
constexpr std::uint64_t kLargestBatchBytes = std::uint64_t{4} << 30;

// In nanoseconds of one core, from bench/phrases.py.
constexpr double kSiftPerToken = 6;
constexpr double kWalkPerToken = 22;
constexpr double kLookUpPerTerm = 10'000;  // in each segment

// An estimate, not yet measured on a GPU: CUDA's start costs about a pass over this many.
constexpr std::uint64_t kTokensThatRepayGpu = 200'000'000;

// It stops adding once past `limit`.
double look_up_time(OpenIndex& index, const PhraseSet& set, double limit) {
  double time = kLookUpPerTerm * static_cast<double>(index.segments().size() * set.terms.size());
  for (std::size_t i = 0; i < set.phrases.size() && time <= limit; ++i) {
    if (set.phrases[i].size() > 1) time += index.time_to_find(set.spell(i));
  }
  return time;
}

MakePhraseScanner scanner_on(const Gpu& gpu, unsigned threads) {
  return [gpu, threads](const PhraseAutomaton& automaton) {
    return make_cuda_phrase_scanner(automaton, gpu, gpu.free_bytes / 4 * 3 / threads);
  };
}

}  // namespace

QueryCounter::QueryCounter(OpenIndex& index, const FrequencyOptions& options)
    : index_(index), options_(options) {
  if (index.snapshot().commit().settings.counts_only) options_.with_examples = false;
  if (index.resources().device == Device::kCuda) choose_device();
}

void QueryCounter::add(std::string_view query) {
  symbols_.clear();
  bool has_gap = false;
  index_.analyzer().analyze(query, [&](std::optional<std::string_view> term) {
    has_gap = has_gap || !term;
    symbols_.push_back(term ? set_.terms.add(*term) + 1 : kNoSymbol);
  });
  if (symbols_.size() > 1 && index_.snapshot().commit().settings.counts_only) {
    require_segments(index_.snapshot(), fmt::format("count the phrase '{}'", query));
  }
  TermCounts& counts = answers_.emplace_back().counts;
  bytes_ += kBytesPerQuery + kBytesPerQueryByte * query.size();
  if (has_gap || symbols_.empty() || index_.size().tokens == 0) return;
  if (symbols_.size() == 1) {
    counts = index_.counts(set_.terms[symbols_[0] - 1]);
    if (!options_.with_examples || counts.count == 0) return;
  }
  set_.phrases.push_back(symbols_);
  query_of_.push_back(answers_.size() - 1);
  bytes_ += kBytesPerSymbol * symbols_.size();
}

// Half of the queries' memory is for them, and half for the threads that count them.
bool QueryCounter::full() const {
  return bytes_ + set_.terms.bytes() >= std::min(index_.query_memory() / 2, kLargestBatchBytes);
}

std::vector<Frequency> QueryCounter::count() {
  const std::vector<Frequency> found = count_phrases();
  for (std::size_t i = 0; i < found.size(); ++i) {
    Frequency& answer = answers_[query_of_[i]];
    if (set_.phrases[i].size() > 1) answer.counts = found[i].counts;
    answer.examples = found[i].examples;
  }
  set_ = {};
  query_of_.clear();
  bytes_ = 0;
  return std::exchange(answers_, {});
}

std::vector<Frequency> QueryCounter::count_phrases() {
  if (query_of_.empty()) return {};
  index_.make_caches();
  const bool is_sifted = set_.phrases.symbols.size() <= PairSieve::kMostPairs;
  const double scan_time =
      (is_sifted ? kSiftPerToken : kWalkPerToken) * static_cast<double>(index_.size().tokens);
  const double time = look_up_time(index_, set_, scan_time);
  const bool scan_is_quicker = query_of_.size() > 1 && time > scan_time;
  const bool prefers_scan = scan_is_quicker || index_.resources().device == Device::kCuda;
  if (options_.method == CountMethod::kAuto ? prefers_scan
                                            : options_.method == CountMethod::kScan) {
    return scan();
  }
  return look_up_phrases(index_, set_, options_.with_examples, index_.threads_for(time));
}

std::vector<Frequency> QueryCounter::scan() {
  if (!device_) choose_device();
  const std::uint64_t fitting =
      index_.query_memory() / 4 / (kScannerBytesPerPhrase * query_of_.size());
  pass_threads_ = std::clamp<std::uint64_t>(fitting, 1, index_.segment_threads());
  ++passes_;
  return scan_for_phrases(
      index_, set_, options_.with_examples, pass_threads_,
      device_->gpu ? scanner_on(*device_->gpu, pass_threads_) : make_cpu_phrase_scanner);
}

void QueryCounter::choose_device() {
  device_ = choose_gpu(index_.resources(), index_.size().tokens >= kTokensThatRepayGpu,
                       [](const Gpu& gpu) { check_scanner_against_cpu(scanner_on(gpu, 1)); });
}

std::vector<Frequency> frequencies(OpenIndex& index, std::span<const std::string> queries,
                                   const FrequencyOptions& options) {
  QueryCounter counter(index, options);
  std::vector<Frequency> all;
  for (const std::string& query : queries) {
    counter.add(query);
    if (!counter.full() && &query != &queries.back()) continue;
    all.append_range(counter.count());
  }
  return all;
}

}  // namespace gpuidx
