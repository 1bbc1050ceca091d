// The few string operations that headers and labels need. None depends on the locale.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace gpuidx {

inline constexpr std::size_t kNowhere = std::string_view::npos;
inline constexpr std::string_view kAsciiSpace = " \t\n\r\f\v";
inline constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }

constexpr bool equals_any_case(std::string_view a, std::string_view b) {
  return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin(), [](char x, char y) {
           return to_lower(x) == to_lower(y);
         });
}

constexpr bool starts_any_case(std::string_view text, std::string_view prefix) {
  return equals_any_case(text.substr(0, prefix.size()), prefix);
}

constexpr std::string_view trim_front(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return text;
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return trim_front(text);
}

constexpr std::string_view without_prefix(std::string_view text, std::string_view prefix) {
  return text.substr(text.starts_with(prefix) ? prefix.size() : 0);
}

// Removes and returns what comes before the first `separator`, or all of `text`.
constexpr std::string_view split_off(std::string_view& text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), first.size() + 1));
  return first;
}

}  // namespace gpuidx
