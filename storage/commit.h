// What a commit says of the whole index.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <set>
#include <vector>

#include "storage/analyzer_settings.h"

namespace gpuidx {

inline constexpr std::uint32_t kFormatVersion = 1;

struct IndexSettings {
  AnalyzerSettings analyzer;
  bool counts_only = false;  // there are totals but no segments
  bool dedup = false;        // the tiers hold a hash of every document's text

  bool operator==(const IndexSettings&) const = default;
};

struct CorpusSize {
  std::uint64_t documents = 0;
  std::uint64_t tokens = 0;   // with stop words, without dropped tokens
  std::uint64_t length = 0;   // the tokens that are not stop words
  std::uint64_t dropped = 0;  // tokens too long to be terms
  std::uint64_t lines = 0;    // that hold a token, dropped or not
  std::uint64_t text_bytes = 0;

  CorpusSize& operator+=(const CorpusSize& other) {
    documents += other.documents;
    tokens += other.tokens;
    length += other.length;
    dropped += other.dropped;
    lines += other.lines;
    text_bytes += other.text_bytes;
    return *this;
  }

  bool operator==(const CorpusSize&) const = default;
};

// Documents are in this order, whatever segments hold them.
struct DocumentOrder {
  std::uint64_t input = 0;
  std::uint64_t offset = 0;

  auto operator<=>(const DocumentOrder&) const = default;
};

// Random, and so unique across machines.
using SegmentId = std::array<std::uint8_t, 16>;

struct SegmentEntry {
  SegmentId id{};
  std::uint64_t input_base = 0;  // to add to its own input numbers, since a merge may shift them
  DocumentOrder first;           // of its earliest document, with input_base added
  CorpusSize size;
};

// The totals of some segments, in the column family of the commit that merged them.
struct Tier {
  std::uint64_t commit = 0;
  std::uint64_t terms = 0;
  std::uint64_t hashes = 0;
};

struct Commit {
  std::uint32_t format = kFormatVersion;
  std::uint64_t number = 0;  // from 1; 0 stands for no commit yet
  IndexSettings settings;
  CorpusSize size;
  std::vector<Tier> tiers;  // the oldest and largest first
  std::uint64_t next_input = 0;
  std::uint64_t unfinished_inputs = 0;
  std::uint64_t input_list_bytes = 0;
  std::uint64_t segment_list_bytes = 0;

  // The commits whose column families this one needs.
  std::set<std::uint64_t> families() const {
    std::set<std::uint64_t> numbers{number};
    for (const Tier& tier : tiers) numbers.insert(tier.commit);
    return numbers;
  }
};

}  // namespace gpuidx
