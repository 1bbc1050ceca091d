#include "engine/query/phrase_scan.h"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <mutex>
#include <numeric>
#include <random>

#include "kernels/common/parallel.h"
#include "kernels/inverter.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kBytesPerRead = 128 << 10;

std::vector<Symbol> symbols_by_id(const SegmentReader& segment, const StringSet& terms) {
  std::vector<Symbol> symbol_of(kFirstTerm + segment.header().terms, kNoSymbol);
  TermCursor term(segment.terms(), Access::kScan);
  for (bool more = term.seek(""); more; more = term.next()) {
    if (term.place().id >= symbol_of.size()) throw MalformedData();
    if (const auto number = terms.find(term.term())) symbol_of[term.place().id] = *number + 1;
  }
  return symbol_of;
}

void add_run(SegmentReader& segment, const Run& run, PhraseScanner& scanner) {
  const std::span<const PackedDocument> documents = segment.documents();
  for (DocId first = run.first, end = first; first < run.first + run.documents; first = end) {
    for (std::uint64_t bytes = 0; end < run.first + run.documents && bytes < kBytesPerRead; ++end) {
      bytes += documents[end].stream_bytes;
    }
    scanner.add(documents.subspan(first, end - first), segment.packed_entries(first, end));
  }
}

// Finds a document by its place in a segment's order of runs.
class RunPlaces {
 public:
  RunPlaces(std::vector<Run> runs, std::uint32_t segment)
      : runs_(std::move(runs)), segment_(segment) {
    for (const Run& run : runs_) starts_.push_back(starts_.back() + run.documents);
  }

  std::span<const Run> runs() const { return runs_; }

  DocumentRef operator[](std::uint32_t place) const {
    const std::size_t i = std::ranges::upper_bound(starts_, place) - starts_.begin() - 1;
    return {runs_.at(i).start, runs_[i].first + place - starts_[i], segment_};
  }

 private:
  std::vector<Run> runs_;
  std::uint32_t segment_;
  std::vector<std::uint32_t> starts_{0};
};

std::span<const std::uint32_t> firsts_of(const PhraseTally& tally) {
  return {tally.firsts, std::min(tally.documents, PhraseTally::kFirsts)};
}

bool is_same(const PhraseTally& a, const PhraseTally& b) {
  return a.as_longest == b.as_longest && a.documents == b.documents &&
         std::ranges::equal(firsts_of(a), firsts_of(b));
}

}  // namespace

std::vector<Frequency> scan_for_phrases(OpenIndex& index, const PhraseSet& set, bool with_examples,
                                        unsigned threads, const MakePhraseScanner& make_scanner) {
  const CompiledPhrases compiled(set.phrases, set.terms.size() + 1);
  const std::uint32_t ids = compiled.automaton().phrases;
  std::vector<std::uint64_t> counts(ids);
  std::vector<std::uint64_t> documents(ids);
  std::vector<Examples> examples(with_examples ? ids : 0);
  std::mutex mutex;
  const auto add_tallies = [&](std::span<const PhraseTally> tallies, const RunPlaces& places) {
    const std::lock_guard lock(mutex);
    for (PhraseId id = 1; id < ids; ++id) {
      counts[id] += tallies[id].as_longest;
      documents[id] += tallies[id].documents;
      if (!with_examples) continue;
      for (const std::uint32_t place : firsts_of(tallies[id])) examples[id].offer(places[place]);
    }
  };

  const std::span<const SegmentEntry> segments = index.segments();
  std::atomic<std::uint32_t> next = 0;
  run_in_parallel(threads, threads, [&](std::size_t) {
    const std::unique_ptr<PhraseScanner> scanner = make_scanner(compiled.automaton());
    for (std::uint32_t number = next++; number < segments.size(); number = next++) {
      SegmentReader segment(index.snapshot().segment_table(), segments[number], Access::kScan);
      const std::vector<Symbol> symbol_of = symbols_by_id(segment, set.terms);
      const RunPlaces places(segment.runs(), number);
      scanner->start(symbol_of);
      for (const Run& run : places.runs()) add_run(segment, run, *scanner);
      add_tallies(scanner->finish(), places);
    }
  });

  compiled.add_longer_matches(counts);
  std::vector<Frequency> found(set.phrases.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    const PhraseId id = compiled.id_of(i);
    found[i].counts = {counts[id], documents[id]};
    if (with_examples) found[i].examples = examples[id];
  }
  return found;
}

void check_scanner_against_cpu(const MakePhraseScanner& make_scanner) {
  constexpr std::uint32_t kSymbols = 6;
  constexpr std::uint32_t kSamples = 300;
  constexpr std::uint32_t kLongestPhrase = 7;
  std::minstd_rand random;
  SymbolPhrases phrases;
  std::vector<PackedDocument> documents;
  std::vector<std::uint8_t> stream(kSamples * kStreamBlock * kMaxEntryBytes + kBitSlack);
  BitWriter out(stream.data());
  for (std::uint32_t i = 0; i < kSamples; ++i) {
    std::vector<Symbol> phrase(1 + i % kLongestPhrase);
    for (Symbol& symbol : phrase) symbol = 1 + random() % (kSymbols - 1);
    phrases.push_back(phrase);

    std::vector<TermId> ids(i % kStreamBlock);
    for (TermId& id : ids) id = random() % (kSymbols + 1);
    const auto entries = static_cast<std::uint32_t>(ids.size());
    const std::uint8_t* const begin = out.position();
    pack_stream_block(out, entries, [&](std::uint32_t at) { return ids[at]; });
    documents.push_back({entries, entries, static_cast<std::uint32_t>(out.position() - begin)});
  }
  std::vector<Symbol> symbol_of(kSymbols + 1);
  std::iota(symbol_of.begin() + kGap, symbol_of.end(), kNoSymbol);

  const CompiledPhrases compiled(phrases, kSymbols);
  const auto tally = [&](const std::unique_ptr<PhraseScanner>& scanner) {
    scanner->start(symbol_of);
    scanner->add(documents,
                 {reinterpret_cast<const char*>(stream.data()), stream.size() - kBitSlack});
    const std::span<const PhraseTally> tallies = scanner->finish();
    return std::vector(std::next(tallies.begin()), tallies.end());
  };
  if (!std::ranges::equal(tally(make_cpu_phrase_scanner(compiled.automaton())),
                          tally(make_scanner(compiled.automaton())), is_same)) {
    throw DeviceError("the GPU's counts of some sample phrases differ from the CPU's");
  }
}

}  // namespace gpuidx
