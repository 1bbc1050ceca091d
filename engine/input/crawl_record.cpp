#include "engine/input/crawl_record.h"

#include <algorithm>

#include "engine/input/account.h"
#include "engine/input/headers.h"

namespace gpuidx {
namespace {

Media media_of(std::string_view content_type) {
  const std::string_view type = content_type.substr(0, content_type.find_first_of(";, \t"));
  const auto is = [&](std::string_view known) { return equals_any_case(type, known); };
  if (is("text/html") || is("application/xhtml+xml")) return Media::kHtml;
  if (is("text/plain")) return Media::kPlainText;
  const bool says_nothing = !type.contains('/') || is("application/http");
  return says_nothing ? Media::kUndeclared : Media::kOther;
}

// wget, Heritrix and browser-based crawlers store their logs and page data under made-up schemes.
bool is_crawler_log(std::string_view url) {
  return url.empty() || starts_any_case(url, "metadata:") || starts_any_case(url, "urn:");
}

std::string_view skip_reason_of(const Envelope& envelope) {
  const auto is = [&](std::string_view type) { return equals_any_case(envelope.type, type); };
  if (is("conversion") || is("response")) return {};
  if (is("resource")) return is_crawler_log(envelope.url) ? reason::kCrawlerLog : "";
  for (const auto type :
       {reason::kRequest, reason::kMetadata, reason::kRevisit, reason::kWarcinfo}) {
    if (is(type)) return type;
  }
  return reason::kOtherRecord;
}

// Moves the body past the HTTP headers, and past any 1xx responses before them.
void read_http(CrawlRecord& record, std::string_view& content_type) {
  char status_class = '1';
  while (status_class == '1' && starts_any_case(trim_front(record.body), "HTTP/")) {
    const std::string_view message = trim_front(record.body);
    std::string_view status = message.substr(0, message.find('\n'));
    split_off(status, ' ');
    status_class = trim(status).empty() ? '0' : trim(status).front();
    const std::size_t size = read_headers(message.substr(0, kMaxHeaderBytes),
                                          [&](std::string_view name, std::string_view value) {
                                            if (equals_any_case(name, "Content-Type"))
                                              content_type = value;
                                            if (equals_any_case(name, "Transfer-Encoding"))
                                              record.transfer_encoding = value;
                                            if (equals_any_case(name, "Content-Encoding"))
                                              record.content_encoding = value;
                                            return true;
                                          });
    record.body = message.substr(std::min(size, message.size()));
    record.skip_reason = status_class == '2' ? "" : reason::kHttpStatus;
    if (size == kNowhere && status_class == '2' && message.size() > kMaxHeaderBytes) {
      record.skip_reason = reason::kMalformed;
      record.fault = "its HTTP headers are over the limit of 256 KiB";
    }
  }
}

}  // namespace

CrawlRecord read_crawl_record(Format format, std::string_view bytes) {
  CrawlRecord record{read_envelope(format, bytes)};
  const Envelope& envelope = record.envelope;
  record.body = bytes.substr(envelope.header_bytes);
  record.skip_reason = skip_reason_of(envelope);
  if (!record.skip_reason.empty()) return record;

  std::string_view content_type = envelope.content_type;
  if (equals_any_case(envelope.type, "response")) read_http(record, content_type);
  record.charset = parameter_of(content_type, "charset");
  record.media = media_of(content_type);
  if (record.media == Media::kUndeclared) record.media = media_of(envelope.payload_type);
  if (record.media == Media::kUndeclared && equals_any_case(envelope.type, "conversion")) {
    record.media = Media::kPlainText;
  }
  if (record.skip_reason.empty() && record.media == Media::kOther) {
    record.skip_reason = reason::kNotText;
  }
  return record;
}

std::string_view parameter_of(std::string_view text, std::string_view name) {
  for (; text.size() > name.size(); text.remove_prefix(1)) {
    if (!starts_any_case(text, name)) continue;
    std::string_view value = trim_front(text.substr(name.size()));
    if (!value.starts_with('=')) continue;
    value.remove_prefix(std::min(value.size(), value.find_first_not_of("\"' \t", 1)));
    return value.substr(0, value.find_first_of("\"';, \t\r\n/>"));
  }
  return {};
}

}  // namespace gpuidx
