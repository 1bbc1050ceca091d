// WARC and ARC. A record's declared length is trusted if another record, or the end of the file,
// comes after it. Otherwise the record runs to the next header.

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "engine/input/crawl_record.h"
#include "engine/input/framer.h"
#include "engine/input/headers.h"
#include "engine/input/lines.h"

namespace gpuidx {
namespace {

using Match = Envelope::Match;

// A larger record is held only if its headers show it to be a document.
constexpr std::size_t kUnscreenedBytes = std::size_t{1} << 20;
// A header inside a block is a new record, unless the declared end is this near and proves right.
constexpr std::size_t kLookAheadBytes = std::size_t{8} << 20;
constexpr std::size_t kLookAheadSpaces = 64;

// The line ends that close a record. WARC has two, ARC one.
std::size_t closing_size(Format format, std::string_view before_next) {
  std::size_t size = 0;
  for (int i = format == Format::kWarc ? 2 : 1; i > 0; --i) {
    const std::string_view rest = before_next.substr(0, before_next.size() - size);
    if (!rest.ends_with('\n')) break;
    size += format == Format::kWarc && rest.ends_with("\r\n") ? 2 : 1;
  }
  return size;
}

class CrawlFramer final : public StreamFramer {
 public:
  CrawlFramer(Format format, ByteStream& stream, Progress& progress, const ReadLimits& limits)
      : StreamFramer(stream, progress, limits), format_(format) {}

  Step next(Chunk::State& chunk, Accountant& accountant, Demand demand) override {
    if (take_sound_records(chunk, accountant, std::min(demand.bytes, demand.distance))) {
      return Step::kRecords;
    }
    while (window().fill(1) && is_space(window().bytes().front())) window().drop(1);
    if (window().size() == 0) return Step::kStopped;

    offset_ = window().offset();
    place_ = fmt::format("record {} at byte {}", ++records_, window().stream_offset());
    LongRecord front(window(), 0);
    const Envelope envelope = envelope_at(front, 0);
    if (envelope.match == Match::kSoFar) return stop_inside(offset_, place_);
    if (envelope.match == Match::kNo) return skip_rubbish(accountant);
    return take_doubtful_record(chunk, accountant, envelope);
  }

 private:
  // The views in the result last until the window is next filled.
  Envelope envelope_at(LongRecord& record, std::uint64_t at) const {
    for (std::size_t count = 1;;) {
      const std::string_view bytes = record.from(at, count);
      const Envelope envelope = read_envelope(format_, bytes);
      if (envelope.match != Match::kSoFar || bytes.size() < count) return envelope;
      count = bytes.size() + 1;
    }
  }

  static std::size_t spaces_at(LongRecord& record, std::uint64_t at) {
    const std::string_view bytes = record.from(at, kLookAheadSpaces).substr(0, kLookAheadSpaces);
    return std::ranges::find_if_not(bytes, is_space) - bytes.begin();
  }

  bool can_end_at(LongRecord& record, std::uint64_t end) const {
    return !record.from(end - 1).empty() &&
           envelope_at(record, end + spaces_at(record, end)).match != Match::kNo;
  }

  // A length that takes in the line ends after the block is wrong, though harmless.
  void check_closing(LongRecord& record, std::uint64_t end, Accountant& accountant) const {
    const std::string_view after = record.from(end, kLookAheadSpaces);
    const std::size_t size = spaces_at(record, end);
    if (format_ == Format::kWarc && size < after.size() &&
        count_line_ends(after.substr(0, size)) < 2) {
      accountant.repair(reason::kWrongLength);
    }
  }

  // The common case: small records of the right length.
  bool take_sound_records(Chunk::State& chunk, Accountant& accountant, std::size_t goal) {
    LongRecord front(window(), 0);
    std::size_t size = 0;
    while (size < goal) {
      const std::size_t begin = size + spaces_at(front, size);
      const Envelope envelope = envelope_at(front, begin);
      const std::uint64_t bytes = envelope.record_bytes();
      if (envelope.match != Match::kYes || bytes > window().small_record_bytes() ||
          !can_end_at(front, begin + bytes)) {
        break;
      }
      size = begin + bytes;
      check_closing(front, size, accountant);
      chunk.slices.push_back(
          {chunk.bytes.size() + begin, bytes, {window().offset() + begin, ++records_}});
    }
    window().take(size, chunk.bytes);
    return size > 0;
  }

  struct Search {
    std::uint64_t at;
    bool found;  // a header begins there
  };

  // Looks at each line that begins after `at`, up to `limit` or the end of the stream.
  Search find_header(LongRecord& record, std::uint64_t at, std::uint64_t limit) const {
    while (at < limit) {
      const std::string_view bytes = record.from(at).substr(0, limit - at);
      if (bytes.empty()) break;
      const std::size_t feed = bytes.find('\n');
      record.reach(at += feed == kNowhere ? bytes.size() : feed + 1);
      if (feed != kNowhere && envelope_at(record, at).match == Match::kYes) return {at, true};
    }
    return {at, false};
  }

  Step skip_rubbish(Accountant& accountant) {
    LongRecord rubbish(window(), 0);
    const Search next = find_header(rubbish, 0, Envelope::kUnknownLength);
    rubbish.end_at(next.at);
    std::string message = fmt::format(
        "{} has no {} header, or one over the limit of {} KiB; {} bytes were passed over", place_,
        format_ == Format::kWarc ? "WARC" : "ARC", kMaxHeaderBytes >> 10, next.at);
    if (!next.found) return stop_with(reason::kMalformed, offset_, std::move(message));
    accountant.lose(reason::kMalformed, offset_, message);
    return Step::kRecords;
  }

  Step take_doubtful_record(Chunk::State& chunk, Accountant& accountant, const Envelope& envelope) {
    std::string_view skip_reason;
    if (envelope.record_bytes() > kUnscreenedBytes) {
      window().fill(kUnscreenedBytes);
      const CrawlRecord head =
          read_crawl_record(format_, window().bytes().substr(0, kUnscreenedBytes));
      if (head.fault.empty()) skip_reason = head.skip_reason;
    }
    const std::size_t hold = window().limits().record_bytes;
    LongRecord record(window(), skip_reason.empty() ? hold : std::min(hold, kUnscreenedBytes));
    const std::optional<std::uint64_t> end = find_end(record, envelope, accountant);
    if (!end) return stop_inside(offset_, place_);
    const bool open_ended = *end != envelope.record_bytes() &&
                            record.from(*end, kLookAheadSpaces).size() == spaces_at(record, *end);
    if (record.end_at(*end)) {
      take(chunk, *end, records_);
    } else if (!skip_reason.empty()) {
      accountant.skip(skip_reason);
    } else {
      refuse(*end, offset_, place_, accountant);
    }
    return open_ended ? Step::kOpenEnded : Step::kRecords;
  }

  // Nothing if the stream stops inside the record.
  std::optional<std::uint64_t> find_end(LongRecord& record, const Envelope& envelope,
                                        Accountant& accountant) {
    const std::uint64_t declared = envelope.record_bytes();
    const bool uses_crlf = record.from(envelope.header_bytes - 2).starts_with('\r');
    Search next = find_header(record, envelope.header_bytes - 1, declared);
    if (declared - next.at <= kLookAheadBytes && can_end_at(record, declared)) {
      check_closing(record, declared, accountant);
      return declared;
    }
    if (!next.found && next.at == declared) {
      // Properly closed, so the fault lies in what follows.
      if (record.from(declared, 4).starts_with(uses_crlf ? "\r\n\r\n" : "\n\n")) return declared;
      next = find_header(record, declared, Envelope::kUnknownLength);
    }
    const std::size_t behind = std::min<std::uint64_t>(next.at - envelope.header_bytes, 4);
    const std::string_view last = record.from(next.at - behind).substr(0, behind);
    if (!next.found && !closes_file(record, envelope, next.at, last, uses_crlf))
      return std::nullopt;
    accountant.repair(reason::kWrongLength);
    return next.at - closing_size(format_, record.from(next.at - behind).substr(0, behind));
  }

  // Whether the last record of a file, of `size` bytes, has a wrong length and was not cut. A blank
  // line at the end shows that, unless the record has others that a cut could have come after.
  bool closes_file(LongRecord& record, const Envelope& envelope, std::uint64_t size,
                   std::string_view last, bool uses_crlf) {
    const std::string_view closing = uses_crlf ? "\r\n\r\n" : "\n\n";
    if (window().fault() != nullptr || !last.ends_with(closing)) return false;
    if (size > envelope.record_bytes()) return true;
    if (window().offset() != offset_) return false;  // its start is no longer held
    const std::string_view block = record.from(envelope.header_bytes);
    const bool only_http_headers =
        starts_any_case(block, "HTTP/") && block.find(closing) + closing.size() == block.size();
    return uses_crlf && !only_http_headers && !record.from(0).empty() &&
           equals_any_case(read_envelope(format_, record.from(0)).type, "conversion");
  }

  Format format_;
  std::uint64_t records_ = 0;
  std::uint64_t offset_ = 0;  // of the record that is not sound
  std::string place_;
};

}  // namespace

std::unique_ptr<Framer> make_crawl_framer(Format format, ByteStream& stream, Progress& progress,
                                          const ReadLimits& limits) {
  return std::make_unique<CrawlFramer>(format, stream, progress, limits);
}

}  // namespace gpuidx
