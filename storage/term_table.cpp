#include "storage/term_table.h"

#include <cstring>
#include <utility>

namespace gpuidx {

TermWriter::TermWriter(TableWriter& out, std::string prefix, TermLayout layout)
    : out_(out), key_(std::move(prefix)), prefix_size_(key_.size()), layout_(layout) {}

void TermWriter::add(std::string_view term, const TermCounts& counts, const TermPlace& place) {
  const bool in_segment = layout_ == TermLayout::kSegment;
  if (in_segment && block_terms_ == 0) block_.varint(place.posting_offset);
  block_.front_coded(term, std::string_view(key_).substr(prefix_size_));
  block_.varint(counts.count);
  if (counts.count != 1) block_.varint(counts.documents);
  if (in_segment) {
    block_.varint(place.id);
    block_.varint(place.posting_bytes);
  }
  key_.erase(prefix_size_).append(term);
  if (++block_terms_ == kTermsPerBlock) flush();
}

void TermWriter::flush() {
  if (block_terms_ != 0) out_.add(key_, block_.view());
  key_.erase(prefix_size_);
  block_.clear();
  block_terms_ = 0;
}

bool TermCursor::seek(std::string_view first) {
  if (!blocks_.seek(first)) return false;
  open_block();
  do {
    read_term();
  } while (term() < first);
  return true;
}

bool TermCursor::next() {
  if (in_.empty()) {
    if (!blocks_.next()) return false;
    open_block();
  }
  read_term();
  return true;
}

void TermCursor::open_block() {
  in_ = ByteReader(blocks_.value());
  term_size_ = 0;
  if (layout_ == TermLayout::kSegment) place_ = {.posting_offset = in_.varint()};
}

void TermCursor::read_term() {
  ByteReader in = in_;
  const std::size_t shared = in.varint();
  const std::string_view rest = in.string();
  if (shared > term_size_ || shared + rest.size() > kMaxTermBytes) throw MalformedData();
  // A copy of fixed size is much the faster, where the block has the bytes.
  if (rest.size() <= kReadable && in.rest().size() >= kReadable) {
    std::memcpy(term_.data() + shared, rest.data(), kReadable);
  } else {
    std::memcpy(term_.data() + shared, rest.data(), rest.size());
  }
  term_size_ = shared + rest.size();
  counts_.count = in.varint();
  counts_.documents = counts_.count == 1 ? 1 : in.varint();
  if (layout_ == TermLayout::kSegment) {
    place_.posting_offset += place_.posting_bytes;
    place_.id = in.varint32();
    place_.posting_bytes = in.varint32();
  }
  in_ = in;
}

}  // namespace gpuidx
