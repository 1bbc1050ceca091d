#include "engine/input/http_body.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "engine/input/ascii.h"
#include "engine/input/detect.h"
#include "engine/input/lines.h"
#include "engine/input/refusal.h"

namespace gpuidx {
namespace {

constexpr std::size_t kMaxCodings = 3;

// A body's size shows only as it expands, so threads take turns with large ones.
std::mutex large_body_mutex;

// Removes a line like "1f4;name=value" and returns its number.
std::optional<std::uint64_t> take_chunk_size(std::string_view& body) {
  std::string_view rest = body;
  std::string_view line = split_off(rest, '\n');
  const std::string_view digits = trim(split_off(line, ';'));
  const char* const end = digits.data() + digits.size();
  std::uint64_t size = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, size, 16);
  if (error != std::errc() || stop != end) return std::nullopt;
  body = rest;
  return size;
}

// Plain text can begin with a hexadecimal word too, so the first chunk must end as it says, or be
// what a truncated page begins with.
bool is_chunked(std::string_view body, bool truncated) {
  const std::optional<std::uint64_t> size = take_chunk_size(body);
  if (!size) return false;
  if (*size == 0) return trim(body).empty();
  if (*size <= body.size()) return *size == body.size() || is_line_end(body[*size]);
  return truncated || trim_front(body).starts_with('<') || is_binary(body);
}

// Where the framing breaks, the rest is kept as it is.
void join_chunks(std::string_view body, Buffer& out) {
  out.clear();
  while (const std::optional<std::uint64_t> size = take_chunk_size(body)) {
    if (*size == 0) return;
    out.append(body.substr(0, *size));
    body.remove_prefix(std::min<std::uint64_t>(*size, body.size()));
    body.remove_prefix(line_end_size(body));
  }
  out.append(body);
}

bool has_zlib_header(std::string_view body) {
  if (body.size() < 2) return false;
  const unsigned header =
      static_cast<std::uint8_t>(body[0]) * 256 + static_cast<std::uint8_t>(body[1]);
  return (header & 0x8F00) == 0x0800 && header % 31 == 0;
}

// Servers mean two things by deflate, and sometimes one of them by gzip.
std::optional<Compression> compression_for(std::string_view coding, std::string_view body) {
  if (const std::optional<Compression> by_magic = compression_of(body)) return by_magic;
  if (equals_any_case(coding, "br")) return Compression::kBrotli;
  if (!coding.empty() && has_zlib_header(body)) return Compression::kZlib;
  if (equals_any_case(coding, "deflate")) return Compression::kDeflate;
  return std::nullopt;
}

bool is_compression(std::string_view coding) {
  return std::ranges::any_of(std::array{"gzip", "x-gzip", "deflate", "br", "zstd"},
                             [&](const char* known) { return equals_any_case(coding, known); });
}

// Removes and returns the last of a list like "gzip, chunked", which is the first to undo.
std::string_view take_last(std::string_view& codings) {
  const std::size_t comma = codings.rfind(',');
  const std::string_view last = codings.substr(comma + 1);
  codings = codings.substr(0, comma == kNowhere ? 0 : comma);
  return trim(last);
}

}  // namespace

HttpBodyDecoder::Status HttpBodyDecoder::decode(const CrawlRecord& record, Accountant& accountant) {
  body_ = record.body;
  if (body_.empty()) return Status::kDecoded;
  std::size_t undone = 0;
  for (std::string_view codings : {record.transfer_encoding, record.content_encoding}) {
    while (!codings.empty() && undone < kMaxCodings) {
      const std::string_view coding = take_last(codings);
      if (is_compression(coding)) {
        ++undone;
        if (const Status status = undo(coding, accountant); status != Status::kDecoded)
          return status;
      } else if (equals_any_case(coding, "chunked")) {
        ++undone;
        undo_chunking(record.envelope.truncated, accountant);
      }
    }
  }
  if (!compression_of(body_)) return Status::kDecoded;
  accountant.repair(reason::kWrongHttpEncoding);
  return undo("", accountant);
}

void HttpBodyDecoder::undo_chunking(bool truncated, Accountant& accountant) {
  if (!is_chunked(body_, truncated)) return accountant.repair(reason::kWrongHttpEncoding);
  join_chunks(body_, next_);
  adopt_next();
}

HttpBodyDecoder::Status HttpBodyDecoder::undo(std::string_view coding, Accountant& accountant) {
  const std::optional<Compression> compression = compression_for(coding, body_);
  std::uint64_t size = 0;
  const Decoder::Status status =
      compression ? expand(*compression, size) : Decoder::Status::kCorrupt;
  if (size > kMaxRecordBytes) return Status::kTooLarge;
  if (status != Decoder::Status::kMemberEnd) {
    if (!compression_of(body_) && !is_binary(body_)) {
      accountant.repair(reason::kWrongHttpEncoding);
      return Status::kDecoded;
    }
    if (status != Decoder::Status::kMore) return Status::kCorrupt;
    accountant.repair(reason::kTruncatedBody);
  }
  if (size > limits_.record_bytes) throw MemoryShortage("a compressed HTTP body", size);
  adopt_next();
  return Status::kDecoded;
}

// Decodes the body into next_. Past the record limit it only counts, and past kMaxRecordBytes
// stops.
Decoder::Status HttpBodyDecoder::expand(Compression compression, std::uint64_t& size) {
  constexpr std::size_t kStepBytes = std::size_t{128} << 10;
  std::unique_ptr<Decoder>& decoder = decoders_.at(static_cast<std::size_t>(compression));
  if (!decoder) decoder = make_decoder(compression);
  decoder->start();
  next_.clear();
  for (std::string_view in = body_; size <= kMaxRecordBytes;) {
    if (size > limits_.large_bytes && !large_turn_)
      large_turn_ = std::unique_lock(large_body_mutex);
    const std::size_t kept = size > limits_.record_bytes ? 0 : size;
    next_.resize(kept + kStepBytes);
    std::span<char> room(next_.data() + kept, kStepBytes);
    const Decoder::Status status = decoder->decode(in, room);
    size += kStepBytes - room.size();
    next_.resize(next_.size() - room.size());
    if (size > limits_.record_bytes && decoder->window_bytes() > limits_.window_bytes) {
      throw MemoryShortage("the window of a compressed HTTP body", decoder->window_bytes());
    }
    if (status == Decoder::Status::kMemberEnd && compression_of(in) == compression) {
      decoder->start();
    } else if (status == Decoder::Status::kMemberEnd && !compression_of(body_) &&
               !trim(in).empty()) {
      return Decoder::Status::kCorrupt;  // plain text that happens to begin like an empty stream
    } else if (status != Decoder::Status::kMore || (in.empty() && room.size() == kStepBytes)) {
      return status;
    }
  }
  return Decoder::Status::kMore;
}

void HttpBodyDecoder::adopt_next() {
  current_.swap(next_);
  body_ = current_.view();
}

void HttpBodyDecoder::release() {
  current_.clear();
  next_.clear();
  if (!large_turn_) return;
  decoders_ = {};
  large_turn_ = {};
}

}  // namespace gpuidx
