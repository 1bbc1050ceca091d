#include <fmt/core.h>

#include "engine/error.h"
#include "engine/input/chunk_state.h"
#include "engine/input/crawl_record.h"
#include "engine/input/document_filter.h"
#include "engine/input/lines.h"
#include "engine/input/refusal.h"
#include "kernels/common/watch.h"

namespace gpuidx {
namespace {

void clear(DocumentBatch& batch) {
  batch.text.clear();
  if (batch.text.capacity() > Buffer::kKeptBytes) batch.text.shrink_to_fit();
  batch.ends.clear();
  batch.places.clear();
  batch.ids.clear();
  batch.urls.clear();
  batch.labels.clear();
}

// The white space left over when a text was cut near its end is no record.
void add_plain_text(std::string_view text, RecordPlace place, bool continued, std::string_view unit,
                    DocumentSink& sink) {
  if (continued && trim_front(text).empty()) return;
  if (!sink.add(place, {text})) return;
  const std::string& encoding = sink.options().encoding;
  sink.damage(
      place.offset,
      fmt::format(
          "{} is not valid {}; give its charset with --encoding, such as --encoding windows-1252 "
          "(an index must then be built anew)",
          place.number == 0 ? "the text" : fmt::format("{} {}", unit, place.number),
          encoding.empty() ? "UTF-8" : encoding));
}

void parse_slice(Chunk::State& chunk, const Origin& origin, const Slice& slice,
                 DocumentSink& sink) {
  const std::string_view bytes = chunk.bytes.view().substr(slice.begin, slice.size);
  const auto place_of = [&](std::string_view line, std::uint64_t index) {
    return RecordPlace{slice.place.offset + (line.data() - bytes.data()),
                       slice.place.number + index};
  };
  switch (origin.format) {
    case Format::kJsonl:
      return for_each_line(bytes, [&](std::string_view line, std::uint64_t index) {
        chunk.json_parser().parse(line, place_of(line, index), sink);
      });
    case Format::kLines:
      return for_each_line(bytes, [&](std::string_view line, std::uint64_t index) {
        add_plain_text(line, place_of(line, index), slice.continued && index == 0, "line", sink);
      });
    case Format::kWarc:
    case Format::kArc:
      return chunk.page_parser().parse_record(read_crawl_record(origin.format, bytes), slice.place,
                                              sink);
    case Format::kHtml:
      return chunk.page_parser().parse_file(bytes, origin.is_decoded, slice.place, sink);
    default:
      return add_plain_text(bytes, slice.place, slice.continued, "part", sink);
  }
}

}  // namespace

void Chunk::State::start(const std::string& input_name, const ReadOptions& read_options,
                         const ReadLimits& read_limits) {
  if (options != read_options) json_parser_.reset();
  name = input_name;
  options = read_options;
  limits = read_limits;
  bytes.clear();
  slices.clear();
  runs.clear();
  account = {};
}

JsonParser& Chunk::State::json_parser() {
  if (!json_parser_) json_parser_ = std::make_unique<JsonParser>(options);
  return *json_parser_;
}

PageParser& Chunk::State::page_parser() {
  if (!page_parser_) page_parser_ = std::make_unique<PageParser>(limits);
  return *page_parser_;
}

Chunk::Chunk() : state_(std::make_unique<State>()) {}

Chunk::~Chunk() = default;

void Chunk::parse(DocumentBatch& batch) {
  check_watch();
  State& chunk = *state_;
  clear(batch);
  batch.account = chunk.account;
  std::size_t next = 0;
  try {
    for (const State::Run& run : chunk.runs) {
      DocumentSink sink(batch, chunk.options, chunk.name, run.origin.member);
      if (run.rows) run.rows->parse(sink);
      while (next < run.slices_end) parse_slice(chunk, run.origin, chunk.slices[next++], sink);
    }
  } catch (const Refusal& refusal) {
    throw FileError(fmt::format("{}: {}", chunk.name, refusal.what()));
  }
  chunk.runs.clear();
  chunk.bytes.clear();
  if (chunk.options.filter && batch.size() > 0) chunk.options.filter->apply(batch);
}

}  // namespace gpuidx
