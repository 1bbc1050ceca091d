#include "storage/segment_writer.h"

#include <algorithm>
#include <random>
#include <span>

#include "storage/blob.h"
#include "storage/schema.h"
#include "storage/term_table.h"

namespace gpuidx {
namespace {

SegmentId new_segment_id() {
  std::random_device random;
  SegmentId id;
  for (std::uint8_t& byte : id) byte = static_cast<std::uint8_t>(random());
  return id;
}

std::string_view as_text(std::span<const std::uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void write_terms(TableWriter& out, const std::string& prefix, const PackedSegment& packed) {
  TermWriter terms(out, prefix, TermLayout::kSegment);
  std::uint64_t posting_offset = 0;
  for (std::size_t i = 0; i < packed.terms.size(); ++i) {
    const PackedTerm& term = packed.terms[i];
    terms.add((*packed.dictionary)[i], {term.count, term.documents},
              {term.id, term.posting_bytes, posting_offset});
    posting_offset += term.posting_bytes;
  }
  terms.flush();
}

}  // namespace

void SegmentWriter::add_run(DocumentOrder start, std::uint32_t documents,
                            std::uint64_t text_bytes) {
  runs_.push_back({start, static_cast<DocId>(size_.documents), documents});
  size_.documents += documents;
  size_.text_bytes += text_bytes;
}

StagedSegment SegmentWriter::write(const PackedSegment& packed, const std::string& path,
                                   bool counts_only) {
  for (const PackedTerm& term : packed.terms) size_.tokens += term.count;
  std::uint64_t entries = 0;
  for (const PackedDocument& document : packed.documents) {
    size_.length += document.length;
    entries += document.entries;
  }
  size_.dropped = packed.dropped;
  size_.lines = entries - size_.tokens - size_.dropped;
  std::ranges::sort(runs_, {}, &Run::start);

  const SegmentEntry entry{.id = new_segment_id(), .first = runs_.front().start, .size = size_};
  const auto key = [&](std::string_view part) { return segment_prefix(entry.id).append(part); };
  const std::string lengths = counts_only ? "" : encoded(packed.documents);
  const std::string runs = encoded(runs_);
  const SegmentHeader header{size_, packed.dictionary->size(), lengths.size(), runs.size()};

  TableWriter out(path);
  out.add(key(segment_key::kHeader), encoded(header));
  if (!counts_only) {
    write_blob(out, key(segment_key::kLengths), lengths);
    names_.write(out, key(segment_key::kNames));
    write_blob(out, key(segment_key::kPostings), as_text(packed.postings));
    write_blob(out, key(segment_key::kRuns), runs);
    write_blob(out, key(segment_key::kStream), as_text(packed.stream));
  }
  write_terms(out, key(segment_key::kTerms), packed);

  size_ = {};
  runs_.clear();
  names_.clear();
  return {entry, out.finish(), header.terms};
}

}  // namespace gpuidx
