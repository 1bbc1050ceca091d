#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/common/byte_reader.h"
#include "kernels/common/posting_codec.h"

namespace gpuidx {

// The bits of one block of a list that is not short. It can be unpacked at any later time.
struct PackedPostings {
  const std::uint8_t* gaps = nullptr;
  const std::uint8_t* frequencies = nullptr;
  DocId base = 0;
  std::uint8_t size = 0;
  std::uint8_t gap_width = 0;
  std::uint8_t frequency_width = 0;

  void unpack(Posting* postings) const {
    const PackedPostings block = *this;  // which the stores below cannot alias
    DocId next = base;
    for (std::size_t i = 0; i < block.size; ++i) {
      next += read_bits(block.gaps, i * block.gap_width, block.gap_width);
      const std::uint32_t repeats =
          read_bits(block.frequencies, i * block.frequency_width, block.frequency_width);
      postings[i] = {next++, repeats + 1};
    }
  }
};

// Walks a list written by pack_posting_block(), a block at a time. A short list is one block.
class PostingReader {
 public:
  struct Bounds {
    DocId last_document = 0;
    std::uint32_t largest_frequency = 0;
    std::uint32_t shortest_length = 0;  // 0 for a short list, which does not store it

    bool operator==(const Bounds&) const = default;
  };

  // kBitSlack bytes past `bytes` must be readable.
  PostingReader(std::string_view bytes, std::uint32_t size)
      : in_(bytes), left_(size), is_short_(size < kShortList) {}

  // Moves to the next block without unpacking it; false after the last.
  bool next_block() {
    if (left_ == 0) return false;
    block_.base = block_.size == 0 ? 0 : bounds_.last_document + 1;
    block_.size = std::min(left_, kPostingBlock);
    left_ -= block_.size;
    if (is_short_) {
      read_short_list();
      return true;
    }
    bounds_.last_document = block_.base + in_.varint32();
    bounds_.largest_frequency = in_.varint32();
    bounds_.shortest_length = in_.varint32();
    block_.gap_width = in_.byte();
    if (block_.gap_width > 32) throw MalformedData();
    block_.frequency_width = bits_needed(bounds_.largest_frequency - 1);
    block_.gaps = take_bits(block_.size * block_.gap_width);
    block_.frequencies = take_bits(block_.size * block_.frequency_width);
    return true;
  }

  const Bounds& bounds() const { return bounds_; }

  // Not for a short list.
  const PackedPostings& packed() const { return block_; }

  // The block's postings, valid until the next call.
  std::span<const Posting> unpack() {
    if (!is_short_) block_.unpack(postings_);
    return {postings_, block_.size};
  }

 private:
  const std::uint8_t* take_bits(std::uint32_t bits) {
    return reinterpret_cast<const std::uint8_t*>(in_.bytes(bytes_for_bits(bits)).data());
  }

  void read_short_list() {
    DocId next = 0;
    for (Posting& posting : std::span(postings_, block_.size)) {
      const std::uint64_t head = in_.varint();
      next += static_cast<DocId>(head >> 1);
      posting = {next++, (head & 1) != 0 ? 1 : in_.varint32()};
      bounds_.last_document = posting.document;
      bounds_.largest_frequency = std::max(bounds_.largest_frequency, posting.frequency);
    }
  }

  ByteReader in_;
  std::uint32_t left_;
  bool is_short_;
  Bounds bounds_;
  PackedPostings block_;
  Posting postings_[kPostingBlock];
};

}  // namespace gpuidx
