// Sorted terms with their counts, up to kTermsPerBlock to a value. A value's key is its last term.
//
//   varint  where the first term's postings begin      in a segment only
//   and for each term:
//   varint  bytes shared with the term before it in the block
//   string  the rest
//   varint  count
//   varint  documents                                  unless the count is 1
//   varint  id in the token stream                     in a segment only
//   varint  bytes of postings                          in a segment only
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "kernels/common/byte_reader.h"
#include "kernels/common/short_strings.h"
#include "kernels/common/stream_codec.h"
#include "storage/analyzer_settings.h"
#include "storage/table.h"

namespace gpuidx {

inline constexpr std::size_t kTermsPerBlock = 64;

enum class TermLayout : bool { kTotals, kSegment };

struct TermCounts {
  std::uint64_t count = 0;
  std::uint64_t documents = 0;

  TermCounts& operator+=(const TermCounts& other) {
    count += other.count;
    documents += other.documents;
    return *this;
  }

  bool operator==(const TermCounts&) const = default;
};

// Where a segment keeps a term.
struct TermPlace {
  TermId id = 0;
  std::uint32_t posting_bytes = 0;
  std::uint64_t posting_offset = 0;
};

struct TermTable {
  Table table;
  TermLayout layout;
  std::uint64_t size;
};

// A term table in a file that is not open.
struct TermFile {
  std::string path;
  std::string prefix;
  TermLayout layout{};
  std::uint64_t size = 0;

  TermTable open() const { return {Table::open_file(path).within(prefix), layout, size}; }
};

class TermWriter {
 public:
  TermWriter(TableWriter& out, std::string prefix, TermLayout layout);

  // A term needs slack after it. Terms must rise, and in a segment each one's postings must follow
  // the last one's.
  void add(std::string_view term, const TermCounts& counts, const TermPlace& place = {});

  // Must follow the last add().
  void flush();

 private:
  TableWriter& out_;
  std::string prefix_;
  TermLayout layout_;
  std::string block_;  // with room for the longest
  std::size_t block_size_ = 0;
  std::size_t block_terms_ = 0;
  std::array<char, kMaxTermBytes + kStringSlack> last_{};
  std::size_t last_size_ = 0;
};

// Reads the terms of one value in turn.
class TermBlock {
 public:
  explicit TermBlock(TermLayout layout) : layout_(layout) {}

  // The bytes must last while they are read.
  void open(std::string_view bytes);
  bool has_more() const { return !in_.empty(); }
  void read_next();

  // Stops at the first term that is not before `first`. The value's key must not be before it.
  void read_up_to(std::string_view first);

  // It has slack after it.
  std::string_view term() const { return {term_.data(), term_size_}; }
  const TermCounts& counts() const { return counts_; }
  const TermPlace& place() const { return place_; }

 private:
  TermLayout layout_;
  ByteReader in_;
  std::array<char, kMaxTermBytes + kStringSlack> term_{};
  std::size_t term_size_ = 0;
  TermCounts counts_;
  TermPlace place_;
};

class TermCursor : private TermBlock {
 public:
  TermCursor(const TermTable& terms, Access access)
      : TermBlock(terms.layout), blocks_(terms.table.cursor(access)) {}

  // Each is false past the last term. A cursor starts nowhere, and must seek first.
  bool seek(std::string_view first);
  bool next();

  bool find(std::string_view wanted) { return seek(wanted) && term() == wanted; }

  using TermBlock::counts;
  using TermBlock::place;
  using TermBlock::term;

 private:
  TableCursor blocks_;
};

}  // namespace gpuidx
