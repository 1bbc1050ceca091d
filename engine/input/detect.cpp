#include "engine/input/detect.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/input/ascii.h"
#include "engine/input/envelope.h"
#include "engine/input/lines.h"
#include "engine/input/utf8.h"

namespace gpuidx {
namespace {

using namespace std::string_view_literals;

constexpr std::array kCompressionExtensions{"gz"sv, "gzip"sv, "zst"sv, "zstd"sv, "bz2"sv, "xz"sv};

constexpr std::array<std::pair<std::string_view, Format>, 16> kExtensions{{
    {"warc", Format::kWarc},
    {"wet", Format::kWarc},
    {"wat", Format::kWarc},
    {"arc", Format::kArc},
    {"jsonl", Format::kJsonl},
    {"ndjson", Format::kJsonl},
    {"jsonlines", Format::kJsonl},
    {"json", Format::kJsonl},
    {"parquet", Format::kParquet},
    {"html", Format::kHtml},
    {"htm", Format::kHtml},
    {"xhtml", Format::kHtml},
    {"txt", Format::kText},
    {"text", Format::kText},
    {"md", Format::kText},
    {"rst", Format::kText},
}};

// The last is of the ._ files that macOS leaves beside others, with their extensions.
constexpr std::array kBinarySignatures{"%PDF-"sv,  "\x89PNG"sv,    "\xFF\xD8\xFF"sv,  "GIF87a"sv,
                                       "GIF89a"sv, "PK\x03\x04"sv, "\0\x05\x16\x07"sv};

std::string_view extension_of(std::string_view name) {
  name.remove_prefix(name.rfind('/') + 1);
  while (has_compression_extension(name)) name = name.substr(0, name.rfind('.'));
  const std::size_t dot = name.rfind('.');
  return dot == kNowhere ? "" : name.substr(dot + 1);
}

// A file that is cut right after the brace must be taken for the same as the whole one.
bool starts_object(std::string_view text) {
  if (!text.starts_with('{')) return false;
  text = trim_front(text.substr(1));
  return text.empty() || text.starts_with('"');
}

}  // namespace

Format format_by_name(std::string_view name) {
  const std::string_view extension = extension_of(name);
  for (const auto& [known, format] : kExtensions) {
    if (equals_any_case(extension, known)) return format;
  }
  return Format::kAuto;
}

bool has_compression_extension(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return dot != kNowhere &&
         std::ranges::any_of(kCompressionExtensions, [&](std::string_view known) {
           return equals_any_case(name.substr(dot + 1), known);
         });
}

Format format_by_signature(std::string_view head) {
  // A Parquet file's first page, or its footer, begins with a Thrift field of this type.
  if (head.starts_with("PAR1\x15")) return Format::kParquet;
  head = trim_front(head);
  if (head.starts_with("filedesc://")) return Format::kArc;
  const bool is_warc = (head.starts_with("WARC/0.") || head.starts_with("WARC/1.")) &&
                       read_envelope(Format::kWarc, head).match != Envelope::Match::kNo;
  return is_warc ? Format::kWarc : Format::kAuto;
}

Format format_of_text(std::string_view head, Format named) {
  head = trim_front(head);
  if (named == Format::kText) {
    const std::size_t end = find_line_end(head);
    const bool is_json =
        starts_object(head) && (end == kNowhere || trim(head.substr(0, end)).ends_with('}'));
    return is_json ? Format::kJsonl : Format::kText;
  }
  if (named == Format::kJsonl || named == Format::kHtml) return named;
  if (starts_object(head) || is_spread_json(head)) return Format::kJsonl;
  if (named != Format::kAuto) return named;
  return is_html(head) ? Format::kHtml : Format::kText;
}

bool is_tar(std::string_view head, std::string_view name) {
  constexpr std::size_t kMagicOffset = 257;
  const std::string_view magic = head.substr(std::min(head.size(), kMagicOffset));
  if (magic.starts_with("ustar\0"sv) || magic.starts_with("ustar  \0"sv)) return true;
  const std::string_view extension = extension_of(name);
  return !head.empty() && (equals_any_case(extension, "tar") || equals_any_case(extension, "tgz"));
}

bool is_html(std::string_view head) {
  head = trim_front(head);
  while (head.starts_with("<?") || head.starts_with("<!--")) {
    const std::string_view closing = head[1] == '?' ? ">" : "-->";
    const std::size_t end = head.find(closing);
    if (end == kNowhere) return false;
    head = trim_front(head.substr(end + closing.size()));
  }
  return std::ranges::any_of(std::array{"<!doctype html"sv, "<html"sv, "<head>"sv, "<body"sv},
                             [&](std::string_view tag) { return starts_any_case(head, tag); });
}

bool is_spread_json(std::string_view head) {
  head = trim_front(head);
  if (head.starts_with('[')) {
    const std::string_view rest = trim(head.substr(1));
    return rest.empty() || rest == "]" || starts_object(rest);
  }
  return starts_object(head) && trim(head.substr(0, find_line_end(head))) == "{";
}

bool has_binary_signature(std::string_view head) {
  return std::ranges::any_of(kBinarySignatures,
                             [&](std::string_view start) { return head.starts_with(start); });
}

// A stray control character does not make text binary.
bool is_binary(std::string_view head) {
  constexpr std::size_t kSampleBytes = 1024;
  if (has_binary_signature(head)) return true;
  head = head.substr(0, kSampleBytes);
  const auto controls = std::ranges::count_if(
      head, [](unsigned char c) { return c < '\b' || (c > '\r' && c < ' ' && c != '\x1B'); });
  if (controls >= 8 && controls * 16 > std::ssize(head)) return true;
  return controls >= 2 && !is_utf8(head.substr(0, head.rfind('\0') + 1));
}

bool looks_like_utf16(std::string_view head) {
  std::array<std::size_t, 2> letters{};
  for (std::size_t i = 0; i + 1 < head.size(); i += 2) {
    if (head[i] == 0 && (head[i + 1] >= ' ' || is_space(head[i + 1]))) ++letters[0];
    if (head[i + 1] == 0 && (head[i] >= ' ' || is_space(head[i]))) ++letters[1];
  }
  return head.size() >= 4 && std::ranges::max(letters) * 8 > head.size() * 3;
}

}  // namespace gpuidx
