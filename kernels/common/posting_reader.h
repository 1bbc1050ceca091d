#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/common/byte_reader.h"
#include "kernels/common/posting_codec.h"

namespace gpuidx {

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
    base_ = size_ == 0 ? 0 : bounds_.last_document + 1;
    size_ = std::min(left_, kPostingBlock);
    left_ -= size_;
    if (is_short_) {
      read_short_list();
      return true;
    }
    bounds_.last_document = base_ + in_.varint32();
    bounds_.largest_frequency = in_.varint32();
    bounds_.shortest_length = in_.varint32();
    gap_width_ = in_.byte();
    if (gap_width_ > 32) throw MalformedData();
    gaps_ = take_bits(size_ * gap_width_);
    frequencies_ = take_bits(size_ * frequency_width());
    return true;
  }

  const Bounds& bounds() const { return bounds_; }

  // The block's postings, valid until the next call.
  std::span<const Posting> unpack() {
    if (is_short_) return {postings_, size_};
    const std::uint32_t width = frequency_width();
    DocId next = base_;
    for (std::size_t i = 0; i < size_; ++i) {
      next += read_bits(gaps_, i * gap_width_, gap_width_);
      postings_[i] = {next++, read_bits(frequencies_, i * width, width) + 1};
    }
    return {postings_, size_};
  }

 private:
  std::uint32_t frequency_width() const { return bits_needed(bounds_.largest_frequency - 1); }

  const std::uint8_t* take_bits(std::uint32_t bits) {
    return reinterpret_cast<const std::uint8_t*>(in_.bytes(bytes_for_bits(bits)).data());
  }

  void read_short_list() {
    DocId next = 0;
    for (Posting& posting : std::span(postings_, size_)) {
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
  std::uint32_t size_ = 0;
  DocId base_ = 0;
  Bounds bounds_;
  std::uint32_t gap_width_ = 0;
  const std::uint8_t* gaps_ = nullptr;
  const std::uint8_t* frequencies_ = nullptr;
  Posting postings_[kPostingBlock];
};

}  // namespace gpuidx
