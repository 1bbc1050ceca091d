// Documents' names and places, kNamesPerBlock to a value. Each field is stored against the same
// field of the document before it in the block:
//
//   varint, string  id: the bytes shared, and the rest
//   varint, string  URL, likewise
//   varint          offset, as a difference modulo 2^64
//   varint          number, likewise
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/common/byte_reader.h"
#include "kernels/common/posting_codec.h"
#include "storage/byte_writer.h"
#include "storage/table.h"

namespace gpuidx {

inline constexpr std::uint32_t kNamesPerBlock = 32;

struct DocumentName {
  std::string id;   // empty if it has none of its own
  std::string url;  // likewise
  std::uint64_t offset = 0;
  std::uint64_t number = 0;  // its line or record, from 1; 0 if it is a whole file
};

class NameWriter {
 public:
  void add(std::string_view id, std::string_view url, std::uint64_t offset, std::uint64_t number);
  std::size_t bytes() const { return blocks_.size(); }

  // Writes the blocks under `prefix` and their numbers.
  void write(TableWriter& out, const std::string& prefix) const;
  void clear();

 private:
  ByteWriter blocks_;
  std::vector<std::size_t> block_starts_;
  std::uint32_t count_ = 0;
  DocumentName previous_;
};

// Quickest when documents are asked for in rising order.
class NameReader {
 public:
  NameReader(const Table& blocks, Access access) : blocks_(blocks.cursor(access)) {}

  // It lasts until the next call.
  const DocumentName& read(DocId document);

 private:
  TableCursor blocks_;
  ByteReader in_;
  DocId next_ = 0;  // the document at `in_`, unless it begins a block
  DocumentName name_;
};

}  // namespace gpuidx
