#pragma once

#include <cstdint>
#include <string_view>

#include "engine/input/envelope.h"

namespace gpuidx {

enum class Media : std::uint8_t { kUndeclared, kHtml, kPlainText, kOther };

// What the headers of a WARC or ARC record, and of the HTTP response in it, say of its body.
struct CrawlRecord {
  Envelope envelope;
  std::string_view skip_reason{};  // empty for a document
  std::string_view fault{};        // why it is malformed, if that is the reason
  Media media = Media::kUndeclared;
  std::string_view charset{};
  std::string_view transfer_encoding{};
  std::string_view content_encoding{};
  std::string_view body{};
};

// `bytes` begin with a whole envelope.
CrawlRecord read_crawl_record(Format format, std::string_view bytes);

// The value after "name=" in a content type or a tag, or nothing.
std::string_view parameter_of(std::string_view text, std::string_view name);

}  // namespace gpuidx
