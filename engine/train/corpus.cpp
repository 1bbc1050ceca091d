#include "engine/train/corpus.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <ranges>
#include <utility>

#include "engine/cluster/exchange.h"
#include "engine/query/runs.h"
#include "engine/train/corpus_part.h"
#include "engine/train/raw_bytes.h"
#include "engine/train/word_map.h"
#include "kernels/common/parallel.h"

namespace gpuidx {
namespace {

constexpr std::size_t kPageEntries = std::size_t{1} << 15;
// For an open segment, its words' ids and a document.
constexpr std::uint64_t kBytesPerReadingThread = std::uint64_t{32} << 20;

// The stream's hash is a polynomial with its entries as coefficients, so it can be put together
// from those of any parts.
constexpr std::uint64_t kHashBase = 0x9E3779B97F4A7C15;

constexpr std::uint64_t hash_base_to_the(std::uint64_t exponent) {
  std::uint64_t power = 1;
  for (std::uint64_t square = kHashBase; exponent != 0; exponent >>= 1, square *= square) {
    if (exponent % 2 == 1) power *= square;
  }
  return power;
}

// A stretch of the stream.
struct StreamTotals {
  std::uint64_t entries = 0;
  std::uint64_t words = 0;
  std::uint64_t hash = 0;

  void append(const StreamTotals& next) {
    entries += next.entries;
    words += next.words;
    hash = hash * hash_base_to_the(next.entries) + next.hash;
  }
};

struct SpooledRun {
  DocumentOrder start;
  const Spool* spool;
  std::uint64_t first;  // in the spool
  StreamTotals totals;
};

// Gathers a thread's runs into pages.
class StreamWriter {
 public:
  explicit StreamWriter(Spool& stream) : stream_(stream), page_(kPageEntries) {}

  SpooledRun add_run(SegmentReader& segment, const Run& run, const WordMap& words) {
    const std::uint64_t first = stream_.size() / sizeof(WordId);
    for (const DocId document : documents_in(run)) {
      for (std::span entries = segment.entries(document); !entries.empty();) {
        const std::size_t count = std::min(entries.size(), kPageEntries - size_);
        keep(words.translate(entries.first(count), &page_[size_]));
        entries = entries.subspan(count);
      }
      keep({&kBoundary, 1});
    }
    flush();
    return {run.start, &stream_, first, std::exchange(totals_, {})};
  }

 private:
  void flush() {
    const auto entries = std::span(page_).first(std::exchange(size_, 0));
    stream_.append(std::as_bytes(entries));
    std::uint64_t hash = 0;
    for (const WordId entry : entries) hash = hash * kHashBase + entry;
    totals_.append({entries.size(), entries.size() - std::ranges::count(entries, kBoundary), hash});
  }

  // Appends the entries, which may lie at the page's end already, but no boundary after another.
  void keep(std::span<const WordId> entries) {
    WordId* out = &page_[size_];
    unsigned is_open = is_open_;
    for (const WordId entry : entries) {
      const unsigned is_word = entry != kBoundary;
      *out = entry;
      out += is_word | is_open;
      is_open = is_word;
    }
    is_open_ = is_open;
    size_ = out - page_.data();
    if (size_ == kPageEntries) flush();
  }

  Spool& stream_;
  std::vector<WordId> page_;
  std::size_t size_ = 0;
  bool is_open_ = false;  // a word has come since the last boundary
  StreamTotals totals_;
};

}  // namespace

Corpus::Corpus(const Snapshot& index, const Vocabulary& vocabulary, Boundary boundary,
               const std::filesystem::path& folder, std::uint64_t memory,
               std::optional<WordId> unknown, Cluster& cluster, unsigned threads)
    : cluster_(cluster) {
  require_segments(index, "train on it or count co-occurrences");
  const CorpusPart part(index, cluster);
  const std::vector<SegmentEntry>& segments = part.segments();
  threads = std::max<std::uint64_t>(
      1, std::min<std::uint64_t>({threads, segments.size(), memory / 2 / kBytesPerReadingThread}));
  for (unsigned i = 0; i < threads; ++i) spools_.emplace_back(folder, memory / 2 / threads);

  const MarkerIds markers{unknown,
                          boundary == Boundary::kLine ? std::optional(kBoundary) : std::nullopt};
  std::vector<std::vector<SpooledRun>> runs_of(segments.size());
  std::atomic<std::size_t> next = 0;
  run_in_parallel(threads, threads, [&](std::size_t thread) {
    StreamWriter writer(spools_[thread]);
    for (std::size_t i = next++; i < segments.size(); i = next++) {
      SegmentReader segment(index.segment_table(), segments[i], Access::kScan);
      const WordMap words(vocabulary, segment.terms(), markers);
      for (const Run& run : segment.runs()) {
        runs_of[i].push_back(writer.add_run(segment, part.clip(run), words));
      }
    }
  });

  auto runs = runs_of | std::views::join | std::ranges::to<std::vector>();
  std::ranges::sort(runs, {}, &SpooledRun::start);
  StreamTotals mine;
  for (const SpooledRun& run : runs) {
    pieces_.push_back({mine.entries, run.spool, run.first});
    mine.append(run.totals);
  }
  StreamTotals all;
  for (const auto& [entries, words, hash] :
       gather(cluster, std::array{mine.entries, mine.words, mine.hash})) {
    all.append({entries, words, hash});
    part_starts_.push_back(all.entries);
  }
  words_ = all.words;
  fingerprint_ = all.hash;
  append_start_of_next_parts();
}

// A block that begins in this rank's part may end in later ones.
void Corpus::append_start_of_next_parts() {
  Spool& spool = spools_.front();
  pieces_.push_back({part_end() - part_first(), &spool, spool.size() / sizeof(WordId)});
  std::vector<std::string> parcels(cluster_.size());
  std::vector<WordId> buffer;
  for (unsigned earlier = 0; earlier < cluster_.rank(); ++earlier) {
    const std::uint64_t reach = part_starts_[earlier + 1] + 2 * kLargestBlock;
    if (reach <= part_first()) continue;
    parcels[earlier] =
        as_chars(read(part_first(), std::min(reach, part_end()) - part_first(), buffer));
  }
  for (const std::string& parcel : cluster_.all_to_all(parcels)) spool.append(parcel);
}

std::uint64_t Corpus::bytes() const {
  std::uint64_t bytes = pieces_.size() * sizeof(Piece);
  for (const Spool& spool : spools_) bytes += spool.resident_bytes();
  return bytes;
}

std::span<const Corpus::Piece> Corpus::pieces_from(std::uint64_t place) const {
  return {std::ranges::upper_bound(pieces_, place, {}, &Piece::place) - 1, pieces_.end()};
}

std::span<const WordId> Corpus::read(std::uint64_t first, std::size_t count,
                                     std::vector<WordId>& buffer) const {
  const std::uint64_t place = first - part_first();
  const auto pieces = pieces_from(place);
  if (pieces.size() == 1 || place + count <= pieces[1].place) {
    return pieces[0].spool->view(pieces[0].first + place - pieces[0].place, count, buffer);
  }
  if (buffer.size() < count) buffer.resize(count);
  copy(first, std::span(buffer).first(count));
  return {buffer.data(), count};
}

void Corpus::copy(std::uint64_t first, std::span<WordId> to) const {
  std::uint64_t place = first - part_first();
  for (auto pieces = pieces_from(place); !to.empty(); pieces = pieces.subspan(1)) {
    const std::size_t count =
        pieces.size() == 1 ? to.size() : std::min(to.size(), pieces[1].place - place);
    pieces[0].spool->read((pieces[0].first + place - pieces[0].place) * sizeof(WordId),
                          std::as_writable_bytes(to.first(count)));
    place += count;
    to = to.subspan(count);
  }
}

unsigned Corpus::holder(std::uint64_t place) const {
  return std::ranges::upper_bound(part_starts_, place) - part_starts_.begin() - 1;
}

std::span<const WordId> Corpus::block(std::uint64_t number, std::size_t block_size,
                                      std::vector<WordId>& buffer) const {
  const std::uint64_t first = number * block_size;
  const auto entries = read(first, std::min<std::uint64_t>(2 * block_size, size() - first), buffer);
  const auto cut_near = [&](std::size_t place) {
    const auto ahead = entries.subspan(std::min(place, entries.size()));
    const auto reach = ahead.first(std::min(block_size - 1, ahead.size()));
    const auto end = std::ranges::find(reach, kBoundary);
    return end == reach.end() ? reach.data() : &*end + 1;
  };
  return {number == 0 ? entries.data() : cut_near(0), cut_near(block_size)};
}

}  // namespace gpuidx
