#include "engine/input/page_parser.h"

#include <fmt/core.h>

#include "engine/input/ascii.h"
#include "engine/input/charset.h"
#include "engine/input/detect.h"
#include "engine/input/utf8.h"

namespace gpuidx {
namespace {

// A byte order mark comes first, then the HTTP header, the page itself and --encoding.
std::string_view choose_charset(std::string_view body, Media media, std::string_view http_label,
                                DocumentSink& sink) {
  const auto find = [&](std::string_view label) {
    const std::string_view charset = label.empty() ? label : find_charset(label);
    if (charset.empty() && !label.empty()) sink.repair(reason::kUnknownCharset);
    return charset;
  };
  std::string_view charset = marked_charset(body);
  if (charset.empty()) charset = find(http_label);
  if (charset.empty() && media == Media::kHtml) {
    charset = find(declared_charset(body));
    if (is_wide(charset)) return kUtf8;  // or the declaration could not have been read
  }
  if (charset.empty()) charset = find(sink.options().encoding);
  return charset.empty() ? kUtf8 : charset;
}

void lose(std::string_view why, RecordPlace place, std::string_view cause, DocumentSink& sink) {
  sink.lose(
      why, place.offset,
      place.number == 0 ? std::string(cause) : fmt::format("record {}: {}", place.number, cause));
}

}  // namespace

void PageParser::parse_record(const CrawlRecord& record, RecordPlace place, DocumentSink& sink) {
  if (!record.fault.empty()) return lose(record.skip_reason, place, record.fault, sink);
  if (!record.skip_reason.empty()) return sink.skip(record.skip_reason);
  if (!sink.check_language(record.envelope.languages)) return;
  const std::unique_ptr<PageParser, void (*)(PageParser*)> releaser(
      this, [](PageParser* self) { self->release(); });
  switch (http_.decode(record, sink)) {
    case HttpBodyDecoder::Status::kDecoded:
      return parse_body(record, place, sink);
    case HttpBodyDecoder::Status::kCorrupt:
      return lose(reason::kMalformed, place, "its compressed HTTP body is corrupt", sink);
    case HttpBodyDecoder::Status::kTooLarge:
      return lose(reason::kTooLarge, place,
                  fmt::format("its HTTP body expands past the limit of {} MiB for a record",
                              kMaxRecordBytes >> 20),
                  sink);
  }
}

void PageParser::parse_file(std::string_view html, bool is_decoded, RecordPlace place,
                            DocumentSink& sink) {
  if (!sink.check_language("")) return;
  add_page({html}, Media::kHtml, is_decoded ? kUtf8 : choose_charset(html, Media::kHtml, "", sink),
           place, sink);
  release();
}

void PageParser::parse_body(const CrawlRecord& record, RecordPlace place, DocumentSink& sink) {
  const Envelope& envelope = record.envelope;
  const std::string_view body = http_.body();
  Media media = record.media;
  if (media == Media::kUndeclared && is_html(without_prefix(body, kUtf8Mark))) media = Media::kHtml;
  if (media == Media::kUndeclared)
    return sink.skip(body.empty() ? reason::kEmpty : reason::kNotText);

  // Converted text is UTF-8, and is text, whatever the page was.
  const bool is_converted = equals_any_case(envelope.type, "conversion");
  const std::string_view charset = choose_charset(
      body, media, is_converted && record.charset.empty() ? kUtf8 : record.charset, sink);
  if (!is_converted && !is_wide(charset) && is_binary(body)) return sink.skip(reason::kNotText);
  add_page({body, envelope.id, envelope.url, envelope.languages}, media, charset, place, sink);
}

void PageParser::add_page(Document page, Media media, std::string_view charset, RecordPlace place,
                          DocumentSink& sink) {
  if (charset != kUtf8) {
    convert_to_utf8(charset, page.text, utf8_);
    page.text = utf8_.view();
  } else if (media == Media::kHtml) {
    utf8_.append(page.text);
  }
  if (media == Media::kHtml) {
    std::span<char> html(utf8_.data(), utf8_.size());
    if (utf8_.view().starts_with(kUtf8Mark)) html = html.subspan(kUtf8Mark.size());
    if (blank_invalid_utf8(html)) sink.repair(reason::kInvalidUtf8);
    const std::optional<std::string_view> text = html_.extract(html);
    if (!text) {
      return lose(
          reason::kTooLarge, place,
          fmt::format("the page is over the limit of {} attributes in a tag, or of {} bytes "
                      "of distinct tag and attribute names",
                      kMaxHtmlAttributes, kMaxHtmlNameBytes),
          sink);
    }
    page.text = *text;
  } else {
    page.text = without_prefix(page.text, kUtf8Mark);
  }
  sink.add(place, page);
}

void PageParser::release() {
  utf8_.clear();
  html_.clear();
  http_.release();
}

}  // namespace gpuidx
