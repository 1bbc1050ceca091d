#include "storage/segment_reader.h"

#include <algorithm>

#include "kernels/common/stream_reader.h"
#include "storage/schema.h"

namespace gpuidx {

TermsById::TermsById(const TermTable& terms) : place_of_(kFirstTerm + terms.size) {
  sorted_.offsets.reserve(terms.size + 2);
  sorted_.push_back("");
  TermCursor cursor(terms, Access::kScan);
  for (bool more = cursor.seek(""); more; more = cursor.next()) {
    if (cursor.place().id >= size()) throw MalformedData();
    place_of_[cursor.place().id] = sorted_.size();
    sorted_.push_back(cursor.term());
  }
}

SegmentReader::SegmentReader(const Table& segments, const SegmentEntry& entry, Access access)
    : table_(segments.within(segment_prefix(entry.id))),
      input_base_(entry.input_base),
      header_(decoded<SegmentHeader>(table_.cursor(access).get(segment_key::kHeader))),
      documents_(read_record<std::vector<PackedDocument>>(table_.within(segment_key::kLengths),
                                                          header_.length_bytes)),
      names_(table_.within(segment_key::kNames).cursor(access)),
      stream_(table_.within(segment_key::kStream), access),
      postings_(table_.within(segment_key::kPostings), access) {
  if (documents_.size() != header_.size.documents) throw MalformedData();
  stream_offsets_.reserve(documents_.size());
  std::uint64_t offset = 0;
  for (const PackedDocument& document : documents_) {
    stream_offsets_.push_back(offset);
    offset += document.stream_bytes;
  }
}

TermTable SegmentReader::terms() const {
  return {table_.within(segment_key::kTerms), TermLayout::kSegment, header_.terms};
}

std::size_t SegmentReader::bytes() const {
  return documents_.size() * (sizeof(PackedDocument) + sizeof(std::uint64_t)) +
         entries_.size() * sizeof(TermId);
}

std::vector<Run> SegmentReader::runs() const {
  auto runs = read_record<std::vector<Run>>(table_.within(segment_key::kRuns), header_.run_bytes);
  for (Run& run : runs) {
    if (std::uint64_t{run.first} + run.documents > documents_.size()) throw MalformedData();
    run.start.input += input_base_;
  }
  return runs;
}

std::span<const TermId> SegmentReader::entries(DocId document) {
  const PackedDocument& packed = documents_.at(document);
  if (entries_.size() < packed.entries) entries_.resize(packed.entries);
  const std::span entries(entries_.data(), packed.entries);
  unpack_stream(stream_.read(stream_offsets_[document], packed.stream_bytes), entries);
  if (!entries.empty() && std::ranges::max(entries) >= kFirstTerm + header_.terms) {
    throw MalformedData();
  }
  return entries;
}

PostingReader SegmentReader::postings(const TermCursor& term) {
  const TermPlace& place = term.place();
  const auto size =
      static_cast<std::uint32_t>(place.posting_bytes == 0 ? 0 : term.counts().documents);
  return {postings_.read(place.posting_offset, place.posting_bytes), size};
}

}  // namespace gpuidx
