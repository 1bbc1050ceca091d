#include "storage/segment_reader.h"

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
      access_(access),
      input_base_(entry.input_base),
      header_(decoded<SegmentHeader>(table_.cursor(access).get(segment_key::kHeader))),
      documents_(read_record<std::vector<PackedDocument>>(table_.within(segment_key::kLengths),
                                                          header_.length_bytes)) {
  if (documents_.size() != header_.size.documents) throw MalformedData();
  stream_offsets_.reserve(documents_.size() + 1);
  stream_offsets_.push_back(0);
  for (const PackedDocument& document : documents_) {
    stream_offsets_.push_back(stream_offsets_.back() + document.stream_bytes);
  }
}

TermTable SegmentReader::terms() const {
  return {table_.within(segment_key::kTerms), TermLayout::kSegment, header_.terms};
}

Table SegmentReader::posting_pages() const { return table_.within(segment_key::kPostings); }

Table SegmentReader::stream_pages() const { return table_.within(segment_key::kStream); }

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

DocumentName SegmentReader::name(DocId document) {
  if (!names_) names_.emplace(table_.within(segment_key::kNames), access_);
  return names_->read(document);
}

std::span<const TermId> SegmentReader::entries(DocId document) {
  return unpack_entries(document, packed_entries(document, document + 1));
}

std::span<const TermId> SegmentReader::unpack_entries(DocId document, std::string_view packed) {
  const std::uint32_t size = documents_.at(document).entries;
  if (entries_.size() < size) entries_.resize(size);
  const std::span entries(entries_.data(), size);
  const TermId largest = unpack_stream(packed, entries);
  if (largest >= kFirstTerm + header_.terms) throw MalformedData();
  return entries;
}

std::string_view SegmentReader::packed_entries(DocId first, DocId end) {
  if (!stream_) stream_.emplace(stream_pages(), Access::kScan);
  return stream_->read(stream_offsets_[first], stream_offsets_.at(end) - stream_offsets_[first]);
}

PostingReader SegmentReader::postings(const TermCursor& term) {
  const TermPlace& place = term.place();
  const auto size =
      static_cast<std::uint32_t>(place.posting_bytes == 0 ? 0 : term.counts().documents);
  return {packed_postings(place), size};
}

std::string_view SegmentReader::packed_postings(const TermPlace& place) {
  if (!postings_) postings_.emplace(posting_pages(), access_);
  return postings_->read(place.posting_offset, place.posting_bytes);
}

void SegmentReader::rest() {
  names_.reset();
  stream_.reset();
  postings_.reset();
}

}  // namespace gpuidx
