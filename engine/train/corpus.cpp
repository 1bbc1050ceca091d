#include "engine/train/corpus.h"

#include <xxhash.h>

#include <algorithm>

#include "engine/query/runs.h"

namespace gpuidx {
namespace {

constexpr WordId kLeftOut = kBoundary - 1;
constexpr std::size_t kPageEntries = std::size_t{1} << 15;

// Gathers the stream into pages of one size, so that its hash does not depend on the documents.
class StreamWriter {
 public:
  explicit StreamWriter(Spool& stream) : stream_(stream), page_(kPageEntries) {}

  void add_document(std::span<const TermId> entries, const std::vector<WordId>& word_of) {
    add(entries, word_of.data());
    constexpr TermId kOnlyId = 0;
    add({&kOnlyId, 1}, &kBoundary);
  }

  void flush() {
    const auto bytes = std::as_bytes(std::span(page_).first(size_));
    stream_.append(bytes);
    hash_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash_);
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
               std::optional<WordId> unknown)
    : stream_(folder, memory / 2) {
  require_segments(index, "train on it or count co-occurrences");
  StreamWriter writer(stream_);
  for_each_run(index, memory / 2, [&](SegmentReader& segment) -> SegmentVisitor {
    std::vector<WordId> word_of =
        vocabulary.map_segment(segment.terms(), unknown.value_or(kLeftOut));
    word_of[kLineEnd] = boundary == Boundary::kLine ? kBoundary : kLeftOut;
    const std::uint64_t bytes = word_of.size() * sizeof(WordId);
    return {bytes, [&writer, &segment, word_of = std::move(word_of)](const Run& run) {
              for (DocId document = run.first; document < run.first + run.documents; ++document) {
                writer.add_document(segment.entries(document), word_of);
              }
            }};
  });
  writer.flush();
  words_ = writer.words();
  fingerprint_ = writer.hash();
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
