#include "engine/train/corpus.h"

#include <algorithm>
#include <array>

#include "engine/cluster/exchange.h"
#include "engine/query/runs.h"
#include "engine/train/corpus_part.h"
#include "engine/train/raw_bytes.h"

namespace gpuidx {
namespace {

constexpr WordId kLeftOut = kBoundary - 1;
constexpr std::size_t kPageEntries = std::size_t{1} << 15;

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

// Gathers the stream into pages.
class StreamWriter {
 public:
  explicit StreamWriter(Spool& stream) : stream_(stream), page_(kPageEntries) {}

  void add_document(std::span<const TermId> entries, const std::vector<WordId>& word_of) {
    add(entries, word_of.data());
    constexpr TermId kOnlyId = 0;
    add({&kOnlyId, 1}, &kBoundary);
  }

  void flush() {
    const auto entries = std::span(page_).first(size_);
    stream_.append(std::as_bytes(entries));
    for (const WordId entry : entries) hash_ = hash_ * kHashBase + entry;
    words_ += size_ - std::count(page_.data(), page_.data() + size_, kBoundary);
    size_ = 0;
  }

  std::uint64_t words() const { return words_; }
  std::uint64_t hash() const { return hash_; }

 private:
  // Whether an entry is kept is too random to branch on.
  void add(std::span<const TermId> entries, const WordId* word_of) {
    while (!entries.empty()) {
      const std::size_t count = std::min(entries.size(), kPageEntries - size_);
      WordId* out = page_.data() + size_;
      unsigned is_open = is_open_;
      for (const TermId id : entries.first(count)) {
        const WordId word = word_of[id];
        const unsigned is_word = word < kLeftOut;
        *out = word;
        out += is_word | (is_open & (word == kBoundary));
        is_open = is_word | (is_open & (word == kLeftOut));
      }
      is_open_ = is_open;
      size_ = out - page_.data();
      entries = entries.subspan(count);
      if (size_ == kPageEntries) flush();
    }
  }

  Spool& stream_;
  std::vector<WordId> page_;
  std::size_t size_ = 0;
  bool is_open_ = false;  // a word has come since the last boundary
  std::uint64_t words_ = 0;
  std::uint64_t hash_ = 0;
};

}  // namespace

Corpus::Corpus(const Snapshot& index, const Vocabulary& vocabulary, Boundary boundary,
               const std::filesystem::path& folder, std::uint64_t memory,
               std::optional<WordId> unknown, Cluster& cluster)
    : cluster_(cluster), stream_(folder, memory / 2) {
  require_segments(index, "train on it or count co-occurrences");
  const CorpusPart part(index, cluster);
  StreamWriter writer(stream_);
  RunWalk walk(index, part.segments(), memory / 2, [&](SegmentReader& segment) -> SegmentVisitor {
    std::vector<WordId> word_of =
        vocabulary.map_segment(segment.terms(), unknown.value_or(kLeftOut));
    word_of[kLineEnd] = boundary == Boundary::kLine ? kBoundary : kLeftOut;
    const std::uint64_t bytes = word_of.size() * sizeof(WordId);
    return {bytes, [&, word_of = std::move(word_of)](const Run& whole) {
              const Run run = part.clip(whole);
              for (DocId document = run.first; document < run.first + run.documents; ++document) {
                writer.add_document(segment.entries(document), word_of);
              }
            }};
  });
  while (walk.visit_next()) {
  }
  writer.flush();

  const std::array mine{stream_.size() / sizeof(WordId), writer.words(), writer.hash()};
  for (const auto& [entries, words, hash] : gather(cluster, mine)) {
    part_starts_.push_back(part_starts_.back() + entries);
    words_ += words;
    fingerprint_ = fingerprint_ * hash_base_to_the(entries) + hash;
  }
  append_start_of_next_parts();
}

// A block that begins in this rank's part may end in later ones.
void Corpus::append_start_of_next_parts() {
  std::vector<std::string> parcels(cluster_.size());
  std::vector<WordId> buffer;
  for (unsigned earlier = 0; earlier < cluster_.rank(); ++earlier) {
    const std::uint64_t reach = part_starts_[earlier + 1] + 2 * kLargestBlock;
    if (reach <= part_first()) continue;
    parcels[earlier] =
        as_chars(read(part_first(), std::min(reach, part_end()) - part_first(), buffer));
  }
  for (const std::string& parcel : cluster_.all_to_all(parcels)) stream_.append(parcel);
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
