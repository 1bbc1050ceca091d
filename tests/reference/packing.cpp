// The layouts drawn in posting_codec.h and stream_codec.h, written a bit at a time.
#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "tests/reference/index.h"

namespace gpuidx::reference {
namespace {

class Bits {
 public:
  void put(std::uint64_t value, unsigned width) {
    for (unsigned i = 0; i < width; ++i, ++size_) {
      if (size_ % 8 == 0) bytes_.push_back(0);
      bytes_.back() = static_cast<char>(bytes_.back() | (value >> i & 1) << size_ % 8);
    }
  }

  void varint(std::uint64_t value) {
    do {
      put(value, 7);
      value >>= 7;
      put(value > 0 ? 1 : 0, 1);
    } while (value > 0);
  }

  void align() { size_ = bytes_.size() * 8; }
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
  std::size_t size_ = 0;
};

struct PostingRow {
  std::uint32_t gap;
  std::uint32_t frequency;
  std::uint32_t length;
};

void put_block(Bits& out, const std::vector<PostingRow>& rows) {
  std::uint32_t documents_spanned = 0;
  for (const PostingRow& row : rows) documents_spanned += row.gap + 1;
  const std::uint32_t largest = std::ranges::max(rows, {}, &PostingRow::frequency).frequency;
  const unsigned gap_width = std::bit_width(std::ranges::max(rows, {}, &PostingRow::gap).gap);
  out.varint(documents_spanned - 1);
  out.varint(largest);
  out.varint(std::ranges::min(rows, {}, &PostingRow::length).length);
  out.put(gap_width, 8);
  for (const PostingRow& row : rows) out.put(row.gap, gap_width);
  out.align();
  for (const PostingRow& row : rows) out.put(row.frequency - 1, std::bit_width(largest - 1));
  out.align();
}

template <class T>
std::vector<std::vector<T>> blocks_of(const std::vector<T>& items, std::size_t size) {
  std::vector<std::vector<T>> blocks((items.size() + size - 1) / size);
  for (std::size_t i = 0; i < items.size(); ++i) blocks[i / size].push_back(items[i]);
  return blocks;
}

constexpr std::array<unsigned, 16> kClassWidths{0, 1, 2,  3,  4,  5,  6,  7,
                                                8, 9, 10, 11, 12, 13, 17, 26};

std::pair<unsigned, std::uint32_t> class_and_offset(std::uint32_t id) {
  unsigned size_class = 0;
  for (; id >= 1U << kClassWidths[size_class]; ++size_class) id -= 1U << kClassWidths[size_class];
  return {size_class, id};
}

}  // namespace

std::string packed_postings(const Index& index, const Term& term) {
  if (term.is_stop) return "";
  std::vector<PostingRow> rows;
  std::uint32_t next = 0;
  for (const auto& [document, frequency] : term.frequencies) {
    rows.push_back({document - next, frequency, index.documents[document].length});
    next = document + 1;
  }
  Bits out;
  if (rows.size() >= 8) {
    for (const auto& block : blocks_of(rows, 128)) put_block(out, block);
    return out.bytes();
  }
  for (const PostingRow& row : rows) {
    out.varint(std::uint64_t{row.gap} * 2 + (row.frequency == 1 ? 1 : 0));
    if (row.frequency != 1) out.varint(row.frequency);
  }
  return out.bytes();
}

std::string packed_stream(const Document& document) {
  Bits out;
  for (const auto& block : blocks_of(document.entries, 256)) {
    for (const std::uint32_t id : block) out.put(class_and_offset(id).first, 4);
    out.align();
    for (const std::uint32_t id : block) {
      const auto [size_class, offset] = class_and_offset(id);
      out.put(offset, kClassWidths[size_class]);
    }
    out.align();
  }
  return out.bytes();
}

}  // namespace gpuidx::reference
