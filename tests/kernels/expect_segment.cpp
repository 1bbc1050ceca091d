#include "tests/kernels/expect_segment.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "kernels/common/posting_reader.h"
#include "kernels/common/stream_reader.h"

namespace gpuidx::test {
namespace {

// Hands out a buffer piece by piece, with the slack that the decoders need.
class Pieces {
 public:
  explicit Pieces(std::span<const std::uint8_t> bytes)
      : padded_(std::string(bytes.begin(), bytes.end()) + std::string(kBitSlack, '\0')),
        reader_({padded_.data(), bytes.size()}) {}

  std::string_view take(std::size_t size) { return reader_.bytes(size); }
  bool empty() const { return reader_.empty(); }

 private:
  std::string padded_;
  ByteReader reader_;
};

void expect_postings(std::string_view bytes, const reference::Index& index,
                     const reference::Term& term) {
  PostingReader reader(bytes, term.frequencies.size());
  auto expected = term.frequencies.begin();
  while (reader.next_block()) {
    PostingReader::Bounds bounds{0, 0, ~0U};
    for (const Posting posting : reader.unpack()) {
      const auto [document, frequency] = *expected++;
      ASSERT_EQ(posting.document, document);
      ASSERT_EQ(posting.frequency, frequency) << "in document " << document;
      bounds = {document, std::max(bounds.largest_frequency, frequency),
                std::min(bounds.shortest_length, index.documents[document].length)};
    }
    if (term.frequencies.size() < kShortList) bounds.shortest_length = 0;
    ASSERT_EQ(reader.bounds().last_document, bounds.last_document);
    ASSERT_EQ(reader.bounds().largest_frequency, bounds.largest_frequency);
    ASSERT_EQ(reader.bounds().shortest_length, bounds.shortest_length);
  }
  ASSERT_TRUE(expected == term.frequencies.end());
}

void expect_dictionary(const PackedSegment& segment, const reference::Index& expected) {
  ASSERT_NE(segment.dictionary, nullptr);
  std::uint32_t place = 0;
  for (const auto& [text, term] : expected.terms) {
    ASSERT_LT(place, segment.dictionary->size()) << "missing " << text;
    ASSERT_EQ((*segment.dictionary)[place++], text);
  }
  ASSERT_EQ(segment.dictionary->size(), expected.terms.size());
  ASSERT_EQ(segment.terms.size(), expected.terms.size());
}

void expect_terms(const PackedSegment& segment, const reference::Index& expected,
                  bool counts_only) {
  Pieces postings(segment.postings);
  auto packed = segment.terms.begin();
  for (const auto& [text, term] : expected.terms) {
    ASSERT_EQ(packed->count, term.count) << text;
    ASSERT_EQ(packed->documents, term.frequencies.size()) << text;
    ASSERT_EQ(packed->id, term.id) << text;
    const std::string_view bytes = postings.take(packed++->posting_bytes);
    if (!counts_only && !term.is_stop) {
      ASSERT_NO_FATAL_FAILURE(expect_postings(bytes, expected, term)) << text;
    }
    ASSERT_EQ(bytes, counts_only ? "" : reference::packed_postings(expected, term)) << text;
  }
  ASSERT_TRUE(postings.empty());
}

void expect_documents(const PackedSegment& segment, const reference::Index& expected,
                      bool counts_only) {
  ASSERT_EQ(segment.documents.size(), expected.documents.size());
  Pieces stream(segment.stream);
  for (std::size_t i = 0; i < expected.documents.size(); ++i) {
    const PackedDocument& packed = segment.documents[i];
    const reference::Document& document = expected.documents[i];
    ASSERT_EQ(packed.entries, document.entries.size()) << "document " << i;
    ASSERT_EQ(packed.length, document.length) << "document " << i;
    const std::string_view bytes = stream.take(packed.stream_bytes);
    if (!counts_only) {
      std::vector<TermId> entries(packed.entries);
      unpack_stream(bytes, entries);
      ASSERT_EQ(entries, document.entries) << "document " << i;
    }
    ASSERT_EQ(bytes, counts_only ? "" : reference::packed_stream(document)) << "document " << i;
  }
  ASSERT_TRUE(stream.empty());
}

}  // namespace

void expect_segment(const PackedSegment& segment, const reference::Index& expected,
                    bool counts_only) {
  ASSERT_NO_FATAL_FAILURE(expect_dictionary(segment, expected));
  ASSERT_NO_FATAL_FAILURE(expect_terms(segment, expected, counts_only));
  ASSERT_NO_FATAL_FAILURE(expect_documents(segment, expected, counts_only));
  ASSERT_EQ(segment.dropped, expected.dropped);
}

}  // namespace gpuidx::test
