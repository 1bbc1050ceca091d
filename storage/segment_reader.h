#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/common/packed_segment.h"
#include "kernels/common/posting_reader.h"
#include "kernels/common/string_list.h"
#include "storage/blob.h"
#include "storage/commit.h"
#include "storage/document_names.h"
#include "storage/segment_header.h"
#include "storage/term_table.h"

namespace gpuidx {

// A segment's terms by their ids in its token stream. The markers' ids have empty terms.
class TermsById {
 public:
  explicit TermsById(const TermTable& terms);

  std::uint32_t size() const { return place_of_.size(); }
  std::string_view operator[](TermId id) const { return sorted_[place_of_[id]]; }
  std::size_t bytes() const { return sorted_.bytes.size() + 2 * sizeof(TermId) * size(); }

 private:
  StringList sorted_;
  std::vector<std::uint32_t> place_of_;
};

// Reads one segment, for one thread at a time. It holds a few numbers for each document.
class SegmentReader {
 public:
  // `segments` is the table that holds it.
  SegmentReader(const Table& segments, const SegmentEntry& entry, Access access);

  const SegmentHeader& header() const { return header_; }
  std::span<const PackedDocument> documents() const { return documents_; }
  TermTable terms() const;

  // The blobs, for those who would read them whole.
  Table posting_pages() const;
  Table stream_pages() const;

  // Where a document's stream begins in its blob, or for documents().size() where the blob ends.
  std::uint64_t stream_offset(DocId document) const { return stream_offsets_[document]; }

  // About how much memory it holds.
  std::size_t bytes() const;

  // In the order of documents, with the index's input numbers.
  std::vector<Run> runs() const;

  DocumentName name(DocId document);

  // A document's token stream. It lasts until the next call, and every id in it is the segment's.
  std::span<const TermId> entries(DocId document);

  // The same, from its stored bytes.
  std::span<const TermId> unpack_entries(DocId document, std::string_view packed);

  // The streams of the documents in [first, end), as stored. They last until either is next called.
  std::string_view packed_entries(DocId first, DocId end);

  // The postings of the term at `term`, none for a stop word. They last until the next call.
  PostingReader postings(const TermCursor& term);
  std::string_view packed_postings(const TermPlace& place);

  // Lets go of the segment's file, which the next read takes up again.
  void rest();

 private:
  Table table_;
  Access access_;
  std::uint64_t input_base_;
  SegmentHeader header_;
  std::vector<PackedDocument> documents_;
  std::vector<std::uint64_t> stream_offsets_;  // of each document, then of the end
  std::optional<NameReader> names_;
  std::optional<BlobReader> stream_;
  std::optional<BlobReader> postings_;
  std::vector<TermId> entries_;
};

}  // namespace gpuidx
