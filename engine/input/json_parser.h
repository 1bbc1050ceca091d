#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "engine/input/document_sink.h"
#include "engine/input/fields.h"

namespace gpuidx {

inline constexpr std::size_t kMaxJsonDepth = 512;

// Reads the lines of JSON Lines. Each must lie in a Buffer, for the padding that follows it.
class JsonParser {
 public:
  explicit JsonParser(const ReadOptions& options);
  ~JsonParser();

  // A blank line is no record.
  void parse(std::string_view line, RecordPlace place, DocumentSink& sink);

  // Returns whether the line is a JSON object, and shows its fields to `survey`, if there is one.
  bool inspect(std::string_view line, FieldSurvey* survey);

 private:
  class Walker;

  std::unique_ptr<Walker> walker_;
};

}  // namespace gpuidx
