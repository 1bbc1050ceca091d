// A CIFF file is a run of proto3 messages, each after its size as a varint:
//
//   Header        1 version  2 lists  3 documents  4 all lists  5 all documents  6 all terms
//                 7 mean length (a double)  8 description
//   PostingsList  1 term  2 documents  3 count  4 a Posting, repeated       for each term
//     Posting     1 gap from the document before  2 frequency
//   DocRecord     1 number  2 name  3 length                                for each document
#include "engine/query/ciff_export.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <ranges>
#include <string>
#include <utility>

#include "engine/error.h"
#include "engine/job/analyzer_options.h"
#include "engine/query/document_namer.h"
#include "engine/query/runs.h"
#include "engine/query/whole_postings.h"
#include "engine/text/analyzer.h"
#include "engine/text/fold.h"
#include "storage/byte_writer.h"
#include "storage/merged_terms.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kCiffVersion = 1;
constexpr std::uint64_t kLargestInt32 = std::numeric_limits<std::int32_t>::max();
// A message must be under 2 GiB, and a posting in a list this long takes 6 bytes or a little more.
constexpr std::uint64_t kLongestList = 300'000'000;

// Protocol Buffers' wire format. Fields with their default value are left out.
enum WireType : std::uint8_t { kVarint, kFixed64, kDelimited };

void put_tag(auto& out, unsigned field, WireType type) { put_varint(out, field << 3 | type); }

void put_number(auto& out, unsigned field, std::uint64_t value) {
  if (value == 0) return;
  put_tag(out, field, kVarint);
  put_varint(out, value);
}

class Message {
 public:
  Message& number(unsigned field, std::uint64_t value) {
    put_number(*this, field, value);
    return *this;
  }

  Message& real(unsigned field, double value) {
    if (value == 0) return *this;
    put_tag(*this, field, kFixed64);
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }

  Message& text(unsigned field, std::string_view value) {
    if (value.empty()) return *this;
    put_tag(*this, field, kDelimited);
    varint(value.size()).bytes_.append(value);
    return *this;
  }

  Message& varint(std::uint64_t value) {
    put_varint(*this, value);
    return *this;
  }

  void put(std::uint64_t byte, std::uint32_t /*width*/) { bytes_ += static_cast<char>(byte); }

  std::string_view bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

void write(const Message& message, Output& out) {
  out << Message().varint(message.bytes().size()).bytes() << message.bytes();
}

// Calls visit() with the bytes of the postings' fields, some at a time. They are nearly all of the
// file, so they are written directly.
template <class Visit>
void for_each_piece(std::span<const Posting> postings, Visit visit) {
  constexpr std::size_t kPostingsAtOnce = 256;
  constexpr std::size_t kLongestField = 14;
  std::array<char, kPostingsAtOnce * kLongestField> piece;
  DocId previous = 0;
  for (const auto some : postings | std::views::chunk(kPostingsAtOnce)) {
    ByteCursor out{piece.data()};
    for (const auto [document, frequency] : some) {
      put_tag(out, 4, kDelimited);
      char* const size = out.at++;
      put_number(out, 1, document - std::exchange(previous, document));
      put_number(out, 2, frequency);
      *size = static_cast<char>(out.at - size - 1);
    }
    visit(std::string_view(piece.data(), out.at));
  }
}

// The list is encoded twice, so that it need not be held in both forms.
void write_list(std::string_view term, const TermCounts& counts, std::span<const Posting> postings,
                Output& out) {
  Message head;
  head.text(1, term).number(2, counts.documents).number(3, counts.count);
  std::uint64_t size = head.bytes().size();
  for_each_piece(postings, [&](std::string_view bytes) { size += bytes.size(); });
  out << Message().varint(size).bytes() << head.bytes();
  for_each_piece(postings, [&](std::string_view bytes) { out << bytes; });
}

void write_lists(const WholePostings& whole, const TermRange& range, Output& out) {
  std::vector<std::uint64_t> next(range.counts.size());
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < next.size(); ++i) {
    next[i] = total;
    total += range.counts[i].documents;
  }
  std::vector<Posting> all(total);
  whole.for_each_posting(range, [&](std::uint32_t term, std::uint64_t number, std::uint32_t times) {
    if (next[term] == total) throw MalformedData();
    all[next[term]++] = {static_cast<DocId>(number), times};
  });
  std::uint64_t begin = 0;
  for (std::size_t i = 0; i < next.size(); begin = next[i++]) {
    if (next[i] - begin != range.counts[i].documents) throw MalformedData();
    const std::span postings = std::span(all).subspan(begin, next[i] - begin);
    std::ranges::sort(postings, {}, &Posting::document);
    write_list(range.terms[i], range.counts[i], postings, out);
  }
}

// Returns the count of lists.
std::uint64_t check_limits(const Snapshot& index, std::uint64_t list_memory) {
  const Analyzer analyzer(index.commit().settings.analyzer);
  std::uint64_t lists = 0;
  std::uint64_t longest = 0;
  MergedTerms terms(index.totals(), Access::kScan);
  for (bool more = terms.seek(""); more; more = terms.next()) {
    if (analyzer.is_stop_word(terms.term())) continue;
    ++lists;
    longest = std::max(longest, terms.counts().documents);
  }
  if (std::max(lists, index.commit().size.documents) > kLargestInt32 || longest > kLongestList) {
    throw FileError(fmt::format(
        "{}: is too large for CIFF, which holds under 2^31 documents and terms, and up to {} "
        "postings a term; build it in shards",
        index.folder().string(), kLongestList));
  }
  if (longest * sizeof(Posting) > list_memory) {
    throw FileError(fmt::format("{}: its longest list of postings needs {}M more --memory",
                                index.folder().string(),
                                (2 * (longest * sizeof(Posting) - list_memory) >> 20) + 1));
  }
  return lists;
}

void write_header(const Commit& commit, std::uint64_t lists, Output& out) {
  const CorpusSize& size = commit.size;
  const AnalyzerSettings& analyzer = commit.settings.analyzer;
  Message header;
  header.number(1, kCiffVersion).number(2, lists).number(3, size.documents);
  header.number(4, lists).number(5, size.documents).number(6, size.length);
  header.real(7, static_cast<double>(size.length) / std::max<double>(size.documents, 1));
  header.text(8, fmt::format("gpuidx; tokenizer: {}; keep case: {}; stem: {}; stop words: {}",
                             tokenizer_name(analyzer.tokenizer), analyzer.keep_case,
                             analyzer.stemmer.empty() ? "none" : analyzer.stemmer,
                             stop_words_name(analyzer)));
  write(header, out);
}

void write_documents(const Snapshot& index, std::uint64_t memory, Output& out) {
  DocumentNamer namer(index);
  std::uint64_t number = 0;
  for_each_run(index, memory, [&](SegmentReader& segment) {
    const auto write_run = [&](const Run& run) {
      for (const DocId document : documents_in(run)) {
        const std::string name = valid_utf8(namer.name(segment.name(document), run.start.input));
        const std::uint32_t length = segment.documents()[document].length;
        write(Message().number(1, number++).text(2, name).number(3, length), out);
      }
    };
    return SegmentVisitor{0, write_run};
  });
}

}  // namespace

void write_ciff(const Snapshot& index, std::uint64_t memory, Output& out) {
  require_segments(index, "export its postings");
  const std::uint64_t list_memory = memory / 2;
  write_header(index.commit(), check_limits(index, list_memory), out);
  const WholePostings whole(index);
  for_each_term_range(
      index, list_memory,
      [](const TermCounts& counts) { return (counts.documents + 1) * sizeof(Posting); },
      [&](const TermRange& range) { write_lists(whole, range, out); });
  write_documents(index, memory, out);
}

}  // namespace gpuidx
