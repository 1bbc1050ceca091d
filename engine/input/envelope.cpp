#include "engine/input/envelope.h"

#include <algorithm>
#include <charconv>

#include "engine/input/headers.h"

namespace gpuidx {
namespace {

using Match = Envelope::Match;

constexpr std::string_view kWarcStart = "WARC/";

std::uint64_t read_length(std::string_view digits) {
  std::uint64_t length = Envelope::kUnknownLength;
  std::from_chars(digits.data(), digits.data() + digits.size(), length);
  return std::min(length, Envelope::kUnknownLength);
}

void read_warc_field(std::string_view name, std::string_view value, Envelope& envelope) {
  const auto is = [&](std::string_view known) { return equals_any_case(name, known); };
  if (is("WARC-Type")) {
    envelope.type = value;
  } else if (is("Content-Length")) {
    envelope.block_bytes = read_length(value);
  } else if (is("Content-Type")) {
    envelope.content_type = value;
  } else if (is("WARC-Target-URI")) {
    const bool bracketed = value.starts_with('<') && value.ends_with('>');
    envelope.url = bracketed ? value.substr(1, value.size() - 2) : value;
  } else if (is("WARC-TREC-ID")) {
    envelope.id = value;
  } else if (is("WARC-Identified-Payload-Type")) {
    envelope.payload_type = value;
  } else if (is("WARC-Identified-Content-Language")) {
    envelope.languages = value;
  } else if (is("WARC-Truncated")) {
    envelope.truncated = true;
  }
}

Envelope read_warc(std::string_view bytes) {
  if (!bytes.starts_with(kWarcStart)) {
    return {kWarcStart.starts_with(bytes) ? Match::kSoFar : Match::kNo};
  }
  constexpr std::size_t kLongestVersionLine = 32;
  if (bytes.size() > kLongestVersionLine && !bytes.substr(0, kLongestVersionLine).contains('\n'))
    return {};
  Envelope envelope;
  int versions = 0;  // a second ends the search, which keeps a file of nothing else linear
  envelope.header_bytes = read_headers(bytes, [&](std::string_view name, std::string_view value) {
    if (name.starts_with(kWarcStart)) ++versions;
    read_warc_field(name, value, envelope);
    return versions == 1;
  });
  if (envelope.header_bytes == kNowhere) return {versions > 1 ? Match::kNo : Match::kSoFar};
  envelope.match = envelope.type.empty() ? Match::kNo : Match::kYes;
  return envelope;
}

bool is_number(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

// "URL address date type ... length". Old crawlers left spaces in the URL and the type, so the
// fields are found from the date.
Envelope read_arc(std::string_view bytes) {
  const auto scheme_size = std::ranges::find_if_not(bytes, is_letter) - bytes.begin();
  if (scheme_size == std::ssize(bytes)) return {Match::kSoFar};
  if (scheme_size == 0 || bytes[scheme_size] != ':') return {};
  const std::size_t line_size = bytes.find('\n');
  if (line_size == kNowhere) return {Match::kSoFar};

  const std::string_view line = trim(bytes.substr(0, line_size));
  const std::string_view length = line.substr(line.rfind(' ') + 1);
  if (!is_number(length)) return {};
  std::string_view rest = line;
  split_off(rest, ' ');
  for (std::string_view address = split_off(rest, ' '); rest.size() > length.size();) {
    const std::string_view date = split_off(rest, ' ');
    if (date.size() >= 12 && is_number(date)) {
      return {.match = Match::kYes,
              .header_bytes = line_size + 1,
              .block_bytes = read_length(length),
              .type = line.starts_with("filedesc:") ? "warcinfo" : "response",
              .url = line.substr(0, address.data() - line.data() - 1),
              .content_type = split_off(rest, ' ')};
    }
    address = date;
  }
  return {};
}

}  // namespace

Envelope read_envelope(Format format, std::string_view bytes) {
  bytes = bytes.substr(0, kMaxHeaderBytes);
  const Envelope envelope = format == Format::kWarc ? read_warc(bytes) : read_arc(bytes);
  return envelope.match == Match::kSoFar && bytes.size() == kMaxHeaderBytes ? Envelope{} : envelope;
}

}  // namespace gpuidx
