#include "engine/job/json.h"

#include <fmt/format.h>

#include <cmath>

#include "engine/text/fold.h"

namespace gpuidx {

std::string to_json(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : valid_utf8(text)) {
    if (static_cast<unsigned char>(c) < ' ') {
      quoted += fmt::format("\\u{:04x}", static_cast<int>(c));
      continue;
    }
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted += '"';
}

std::string to_json(std::uint64_t number) { return std::to_string(number); }

std::string real_to_json(double number) {
  return std::isfinite(number) ? fmt::format("{:.8g}", number) : "null";
}

std::string to_json(const std::map<std::string, std::uint64_t>& counts) {
  JsonObject object;
  for (const auto& [key, count] : counts) object.add(key, count);
  return to_json(object);
}

}  // namespace gpuidx
