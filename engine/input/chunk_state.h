#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "engine/input/buffer.h"
#include "engine/input/document_sink.h"
#include "engine/input/json_parser.h"
#include "engine/input/page_parser.h"
#include "engine/input/source.h"

namespace gpuidx {

// Records that are not bytes in the chunk's buffer, and parse themselves.
class Rows {
 public:
  virtual ~Rows() = default;
  virtual void parse(DocumentSink& sink) = 0;
};

// One record, or for the formats of lines a run of them.
struct Slice {
  std::size_t begin;  // in the chunk's bytes
  std::size_t size;
  RecordPlace place;
  bool continued = false;  // it begins with the rest of a text that was cut
};

// What the slices from one file or member share.
struct Origin {
  Format format = Format::kText;
  std::string member;       // empty outside an archive
  bool is_decoded = false;  // its charset is dealt with, whatever its text declares
};

struct Chunk::State {
  struct Run {
    Origin origin;
    std::size_t slices_end;
    std::unique_ptr<Rows> rows;
  };

  // Readies the chunk for a source to fill.
  void start(const std::string& input_name, const ReadOptions& read_options,
             const ReadLimits& read_limits);

  JsonParser& json_parser();
  PageParser& page_parser();

  std::string name;
  ReadOptions options;
  ReadLimits limits;
  Buffer bytes;
  std::vector<Slice> slices;
  std::unique_ptr<Rows> rows;  // on their way from a framer to a run
  std::vector<Run> runs;
  InputAccount account;  // of what was settled while reading

 private:
  std::unique_ptr<JsonParser> json_parser_;
  std::unique_ptr<PageParser> page_parser_;
};

}  // namespace gpuidx
