// The keys and the stored records of an index. docs/format.md explains them; a change here is a new
// format version.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/common/packed_segment.h"
#include "storage/commit.h"
#include "storage/input_record.h"
#include "storage/leaders.h"
#include "storage/record_codec.h"
#include "storage/segment_header.h"

namespace gpuidx {

// In the default column family, after a segment's id.
namespace segment_key {
inline constexpr std::string_view kHeader = "H";
inline constexpr std::string_view kLengths = "L";
inline constexpr std::string_view kNames = "N";
inline constexpr std::string_view kPostings = "P";
inline constexpr std::string_view kRuns = "R";
inline constexpr std::string_view kStream = "S";
inline constexpr std::string_view kTerms = "T";
}  // namespace segment_key

// In a commit's column family. The first four share a file, so no other key may lie among them.
namespace commit_key {
inline constexpr std::string_view kCommit = "CC";
inline constexpr std::string_view kInputs = "CI";
inline constexpr std::string_view kLeaders = "CL";
inline constexpr std::string_view kSegments = "CS";
inline constexpr std::string_view kHashes = "H";
inline constexpr std::string_view kTerms = "T";
}  // namespace commit_key

inline std::string segment_prefix(const SegmentId& id) { return {id.begin(), id.end()}; }

auto fields(RecordOf<AnalyzerSettings> auto& r) {
  return std::tie(r.tokenizer, r.keep_case, r.stemmer, r.stop_words);
}
auto fields(RecordOf<IndexSettings> auto& r) {
  return std::tie(r.analyzer, r.counts_only, r.dedup);
}
auto fields(RecordOf<CorpusSize> auto& r) {
  return std::tie(r.documents, r.tokens, r.length, r.dropped, r.lines, r.text_bytes);
}
auto fields(RecordOf<Tier> auto& r) { return std::tie(r.commit, r.terms, r.hashes); }
auto fields(RecordOf<Commit> auto& r) {
  return std::tie(r.format, r.number, r.settings, r.size, r.tiers, r.next_input,
                  r.unfinished_inputs, r.input_list_bytes, r.segment_list_bytes);
}

auto fields(RecordOf<TermCounts> auto& r) { return std::tie(r.count, r.documents); }
auto fields(RecordOf<Leaders> auto& r) { return std::tie(r.floor, r.terms); }

auto fields(RecordOf<Damage> auto& r) { return std::tie(r.offset, r.message); }
auto fields(RecordOf<InputAccount> auto& r) {
  return std::tie(r.read, r.indexed, r.skipped, r.repaired, r.damaged, r.damage);
}
auto fields(RecordOf<InputPosition> auto& r) { return std::tie(r.offset, r.hash, r.open_ended); }
auto fields(RecordOf<InputRecord> auto& r) {
  return std::tie(r.number, r.path, r.name, r.options, r.size, r.modified, r.is_stream, r.finished,
                  r.position, r.account, r.tail);
}

auto fields(RecordOf<DocumentOrder> auto& r) { return std::tie(r.input, r.offset); }
auto fields(RecordOf<SegmentEntry> auto& r) {
  return std::tie(r.id, r.input_base, r.first, r.size);
}
auto fields(RecordOf<SegmentHeader> auto& r) {
  return std::tie(r.size, r.terms, r.length_bytes, r.run_bytes);
}
auto fields(RecordOf<Run> auto& r) { return std::tie(r.start, r.first, r.documents); }
auto fields(RecordOf<PackedDocument> auto& r) {
  return std::tie(r.entries, r.length, r.stream_bytes);
}

}  // namespace gpuidx
