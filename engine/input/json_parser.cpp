#include "engine/input/json_parser.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>

#include <charconv>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/input/ascii.h"
#include "engine/input/buffer.h"
#include "engine/input/utf8.h"

namespace gpuidx {
namespace {

namespace json = simdjson::ondemand;
using simdjson::error_code;
using simdjson::SUCCESS;

static_assert(Buffer::kPadding >= simdjson::SIMDJSON_PADDING);

// Files joined with cat have byte order marks in the middle.
std::string_view bare(std::string_view line) { return trim(without_prefix(line, kUtf8Mark)); }

// Numbers are never converted, so any size will do, as will the NaN and Infinity of Python.
bool is_scalar(std::string_view token) {
  if (token == "null" || token == "true" || token == "false") return true;
  double number = 0;
  const char* const end = token.data() + token.size();
  return !token.empty() && std::from_chars(token.data(), end, number).ptr == end;
}

// The UTF-16 unit of the \uXXXX escape at `at`, or 0.
unsigned escaped_unit(std::string_view line, std::size_t at) {
  if (at + 6 > line.size() || line.substr(at, 2) != "\\u") return 0;
  unsigned unit = 0;
  std::from_chars(line.data() + at + 2, line.data() + at + 6, unit, 16);
  return unit;
}

bool blank_lone_surrogates(Buffer& line) {
  const std::string_view view = line.view();
  const auto is_lead = [&](std::size_t at) { return escaped_unit(view, at) >> 10 == 0x36; };
  const auto is_trail = [&](std::size_t at) { return escaped_unit(view, at) >> 10 == 0x37; };
  bool found = false;
  for (std::size_t at = view.find('\\'); at != kNowhere; at = view.find('\\', at + 2)) {
    if (is_lead(at) && is_trail(at + 6)) {
      at += 6;
    } else if (is_lead(at) || is_trail(at)) {
      std::copy_n("0020", 4, line.data() + at + 2);
      found = true;
    }
  }
  return found;
}

std::string describe(error_code error) {
  switch (error) {
    case simdjson::INCORRECT_TYPE:
      return "is not a JSON object";
    case simdjson::DEPTH_ERROR:
      return fmt::format("is nested deeper than the limit of {} levels", kMaxJsonDepth);
    case simdjson::UNCLOSED_STRING:
      return "is not valid JSON: a string is never closed";
    case simdjson::UNESCAPED_CHARS:
      return "is not valid JSON: a string holds a raw tab or other control character";
    case simdjson::STRING_ERROR:
      return "is not valid JSON: a string has a bad escape";
    case simdjson::TRAILING_CONTENT:
      return "is not valid JSON: more follows the object";
    default:
      return "is not valid JSON";
  }
}

}  // namespace

// Visits every value of a line, which checks its syntax, and keeps those of the wanted fields.
class JsonParser::Walker {
 public:
  struct Value {
    std::string_view text{};
    bool is_compound = false;
  };

  explicit Walker(const ReadOptions& options)
      : fields_(wanted_fields(options)), values_(fields_.size()) {}

  error_code read(std::string_view line, FieldSurvey* survey) {
    survey_ = survey;
    repairs_.clear();
    // simdjson takes the byte after a line for more of an unclosed object.
    const bool seems_to_go_on = std::string_view("}],").contains(*(line.data() + line.size()));
    error_code error = walk_line(seems_to_go_on ? copy(line) : line);
    if (error == simdjson::UTF8_ERROR || error == simdjson::STRING_ERROR) {
      line = copy(line);
      if (blank_invalid_utf8({copy_.data(), line.size()})) repairs_.push_back(reason::kInvalidUtf8);
      if (blank_lone_surrogates(copy_)) repairs_.push_back(reason::kLoneSurrogate);
      error = walk_line(line);
    }
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    return error;
  }

  void deliver(RecordPlace place, DocumentSink& sink) {
    const Field* unusable_text = nullptr;
    const Field* unusable_label = nullptr;
    choice_.clear();
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      choice_.offer(fields_[i].role, values_[i].text);
      if (fields_[i].role == Role::kText && values_[i].is_compound) unusable_text = &fields_[i];
      if (fields_[i].role == Role::kLabel && values_[i].is_compound) unusable_label = &fields_[i];
    }
    Document document = choice_.document();
    document.is_utf8 = true;
    if (document.text.empty() && unusable_text != nullptr) {
      return sink.lose(reason::kMalformed, place.offset,
                       fmt::format("line {}: the field '{}' is a list or an object, not text",
                                   place.number, unusable_text->path));
    }
    if (unusable_label != nullptr) {
      return sink.lose(reason::kMalformed, place.offset,
                       fmt::format("line {}: the field '{}' is a list or an object, not one label",
                                   place.number, unusable_label->path));
    }
    for (const std::string_view repair : repairs_) sink.repair(repair);
    sink.add(place, document);
  }

  void release_large_buffers() {
    if (parser_.capacity() <= Buffer::kKeptBytes / 4) return;
    parser_ = json::parser();
    copy_.clear();
  }

 private:
  std::string_view copy(std::string_view line) {
    copy_.resize(line.size() + 1);
    *std::ranges::copy(line, copy_.data()).out = ' ';
    return copy_.view().substr(0, line.size());
  }

  error_code walk_line(std::string_view line) {
    std::ranges::fill(values_, Value{});
    path_.clear();
    if (!line.starts_with('{')) return simdjson::INCORRECT_TYPE;
    json::document document;
    json::object object;
    error_code error = parser_.iterate(line, line.size() + Buffer::kPadding).get(document);
    if (error == SUCCESS) error = document.get_object().get(object);
    if (error == SUCCESS) error = walk_object(object, 1, true);
    if (error != SUCCESS) return error;
    return document.current_location().error() == SUCCESS ? simdjson::TRAILING_CONTENT : SUCCESS;
  }

  // A value is `named` if a path leads to it, as none does inside a list.
  error_code walk_object(json::object& object, std::size_t depth, bool named) {
    const std::size_t parent_size = path_.size();
    for (auto member : object) {
      std::string_view key;
      json::value value;
      error_code error = member.unescaped_key().get(key);
      if (error == SUCCESS) error = member.value().get(value);
      if (error != SUCCESS) return error;
      path_.resize(parent_size);
      if (named) path_.append(depth > 1 ? "." : "").append(key);
      error = walk_value(value, depth, named);
      if (error != SUCCESS) return error;
    }
    return SUCCESS;
  }

  error_code walk_value(json::value& value, std::size_t depth, bool named) {
    if (named && survey_ != nullptr) survey_->see(path_);
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('"')) {
      std::string_view text;
      const error_code error = value.get_string().get(text);
      if (named) keep({text});
      return error;
    }
    if (token.starts_with('{') || token.starts_with('[')) {
      if (named) keep({.is_compound = true});
      return depth < kMaxJsonDepth ? walk_compound(value, token.front(), depth + 1, named)
                                   : simdjson::DEPTH_ERROR;
    }
    const std::string_view scalar = trim(token);
    if (named && scalar != "null" && scalar != "NaN") keep({scalar});
    return is_scalar(scalar) ? SUCCESS : simdjson::TAPE_ERROR;
  }

  error_code walk_compound(json::value& value, char opening, std::size_t depth, bool named) {
    if (opening == '{') {
      json::object object;
      const error_code error = value.get_object().get(object);
      return error != SUCCESS ? error : walk_object(object, depth, named);
    }
    for (auto element : value.get_array()) {
      error_code error = element.error();
      if (error == SUCCESS) error = walk_value(element.value_unsafe(), depth, false);
      if (error != SUCCESS) return error;
    }
    return SUCCESS;
  }

  void keep(const Value& value) {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (fields_[i].path == path_) values_[i] = value;
    }
  }

  std::vector<Field> fields_;
  std::vector<Value> values_;  // one for each field
  json::parser parser_;
  std::string path_;
  FieldChoice choice_;
  Buffer copy_;
  std::vector<std::string_view> repairs_;
  FieldSurvey* survey_ = nullptr;
};

JsonParser::JsonParser(const ReadOptions& options) : walker_(std::make_unique<Walker>(options)) {}

JsonParser::~JsonParser() = default;

void JsonParser::parse(std::string_view line, RecordPlace place, DocumentSink& sink) {
  line = bare(line);
  if (line.empty()) return;
  const error_code error = walker_->read(line, nullptr);
  if (error == SUCCESS) {
    walker_->deliver(place, sink);
  } else {
    sink.lose(reason::kMalformed, place.offset,
              fmt::format("line {} {}", place.number, describe(error)));
  }
  walker_->release_large_buffers();
}

bool JsonParser::inspect(std::string_view line, FieldSurvey* survey) {
  const bool is_object = walker_->read(bare(line), survey) == SUCCESS;
  walker_->release_large_buffers();
  return is_object;
}

}  // namespace gpuidx
