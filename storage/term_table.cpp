#include "storage/term_table.h"

#include <cstring>
#include <utility>

#include "storage/byte_writer.h"

namespace gpuidx {

namespace {

constexpr std::size_t kMostEntryBytes = kMaxTermBytes + 64 + kStringSlack;

}  // namespace

TermWriter::TermWriter(TableWriter& out, std::string prefix, TermLayout layout)
    : out_(out),
      prefix_(std::move(prefix)),
      layout_(layout),
      block_(kTermsPerBlock * kMostEntryBytes, '\0') {}

void TermWriter::add(std::string_view term, const TermCounts& counts, const TermPlace& place) {
  const bool in_segment = layout_ == TermLayout::kSegment;
  ByteCursor out{block_.data() + block_size_};
  if (in_segment && block_terms_ == 0) put_varint(out, place.posting_offset);
  const std::size_t shared = shared_with_slack(term, {last_.data(), last_size_});
  copy_with_slack(term, last_.data());
  last_size_ = term.size();
  put_varint(out, shared);
  put_varint(out, term.size() - shared);
  copy_rest_with_slack(term, shared, out.at);
  out.at += term.size() - shared;
  put_varint(out, counts.count);
  // Whether a term occurs once is too random to branch on.
  put_varint(out, counts.documents);
  out.at -= counts.count == 1 ? 1 : 0;
  if (in_segment) {
    put_varint(out, place.id);
    put_varint(out, place.posting_bytes);
  }
  block_size_ = out.at - block_.data();
  if (++block_terms_ == kTermsPerBlock) flush();
}

void TermWriter::flush() {
  if (block_terms_ == 0) return;
  out_.add(prefix_ + std::string(last_.data(), last_size_), {block_.data(), block_size_});
  block_size_ = 0;
  block_terms_ = 0;
  last_size_ = 0;
}

bool TermCursor::seek(std::string_view first) {
  if (!blocks_.seek(first)) return false;
  open(blocks_.value());
  read_up_to(first);
  return true;
}

bool TermCursor::next() {
  if (!has_more()) {
    if (!blocks_.next()) return false;
    open(blocks_.value());
  }
  read_next();
  return true;
}

void TermBlock::open(std::string_view bytes) {
  in_ = ByteReader(bytes);
  term_size_ = 0;
  if (layout_ == TermLayout::kSegment) place_ = {.posting_offset = in_.varint()};
}

void TermBlock::read_up_to(std::string_view first) {
  do {
    read_next();
  } while (term() < first);
}

void TermBlock::read_next() {
  ByteReader in = in_;
  const std::size_t shared = in.varint();
  const std::string_view rest = in.string();
  if (shared > term_size_ || shared + rest.size() > kMaxTermBytes) throw MalformedData();
  // A copy of fixed size is much the faster, where the block has the bytes.
  if (rest.size() <= kStringSlack && in.rest().size() >= kStringSlack) {
    std::memcpy(term_.data() + shared, rest.data(), kStringSlack);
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
