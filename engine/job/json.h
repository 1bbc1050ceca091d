// Writes the little JSON that gpuidx prints. Strings may be any bytes, and come out as valid UTF-8.
#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/output.h"

namespace gpuidx {

std::string to_json(std::string_view text);
std::string to_json(std::uint64_t number);
std::string real_to_json(double number);
std::string to_json(std::floating_point auto number) { return real_to_json(number); }
std::string to_json(std::same_as<bool> auto flag) { return flag ? "true" : "false"; }

class JsonObject {
 public:
  template <class Value>
  JsonObject& add(std::string_view key, const Value& value);

  friend std::string to_json(const JsonObject& object) { return '{' + object.members_ + '}'; }

 private:
  std::string members_;
};

std::string to_json(const std::map<std::string, std::uint64_t>& counts);

template <class Element>
std::string to_json(const std::vector<Element>& elements) {
  std::string text;
  for (const Element& element : elements) text += (text.empty() ? "" : ", ") + to_json(element);
  return '[' + text + ']';
}

template <class Value>
JsonObject& JsonObject::add(std::string_view key, const Value& value) {
  if (!members_.empty()) members_ += ", ";
  members_.append(to_json(key)).append(": ").append(to_json(value));
  return *this;
}

// Streams an array of objects, one a line.
class JsonRows {
 public:
  explicit JsonRows(Output& out) : out_(out) {}

  void add(const JsonObject& row) {
    out_ << (empty_ ? "[\n" : ",\n") << to_json(row);
    empty_ = false;
  }

  void close() { out_ << (empty_ ? "[]\n" : "\n]\n"); }

 private:
  Output& out_;
  bool empty_ = true;
};

}  // namespace gpuidx
