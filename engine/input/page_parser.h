#pragma once

#include "engine/input/crawl_record.h"
#include "engine/input/document_sink.h"
#include "engine/input/source.h"

namespace gpuidx {

class PageParser {
 public:
  explicit PageParser(const ReadLimits&) {}

  void parse_record(const CrawlRecord& record, RecordPlace place, DocumentSink& sink) {
    if (!record.skip_reason.empty()) return sink.skip(record.skip_reason);
    if (record.media != Media::kPlainText) return parse_file({}, false, place, sink);
    sink.add(place,
             {record.body, record.envelope.id, record.envelope.url, record.envelope.languages});
  }

  void parse_file(std::string_view, bool, RecordPlace place, DocumentSink& sink) {
    sink.lose(reason::kUnreadable, place.offset, "this build cannot read HTML");
  }
};

}  // namespace gpuidx
