#pragma once

#include <string_view>

#include "engine/input/crawl_record.h"
#include "engine/input/document_sink.h"
#include "engine/input/html_text.h"
#include "engine/input/http_body.h"

namespace gpuidx {

// Turns the records of a crawl, and HTML files, into documents.
class PageParser {
 public:
  explicit PageParser(const ReadLimits& limits) : http_(limits) {}

  void parse_record(const CrawlRecord& record, RecordPlace place, DocumentSink& sink);
  void parse_file(std::string_view html, bool is_decoded, RecordPlace place, DocumentSink& sink);

 private:
  void parse_body(const CrawlRecord& record, RecordPlace place, DocumentSink& sink);
  void add_page(Document page, Media media, std::string_view charset, RecordPlace place,
                DocumentSink& sink);
  void release();

  HttpBodyDecoder http_;
  HtmlText html_;
  Buffer utf8_;
};

}  // namespace gpuidx
