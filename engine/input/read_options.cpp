#include "engine/input/read_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "engine/error.h"
#include "engine/input/ascii.h"
#include "engine/input/charset.h"
#include "engine/input/document_filter.h"

namespace gpuidx {
namespace {

std::string shell_word(std::string_view value) {
  const auto is_plain = [](char c) {
    return is_letter(c) || is_digit(c) || std::string_view("_-.,").contains(c);
  };
  if (std::ranges::all_of(value, is_plain)) return std::string(value);
  std::string quoted = "'";
  for (const char c : value) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace

std::string_view name_of(Format format) { return kFormatNames.at(std::to_underlying(format)); }

Format format_named(std::string_view name) {
  const auto* found = std::ranges::find(kFormatNames, name);
  if (found == kFormatNames.end()) {
    throw UsageError(
        fmt::format("unknown format '{}'; choose from {}", name, fmt::join(kFormatNames, ", ")));
  }
  return static_cast<Format>(found - kFormatNames.begin());
}

void validate(const ReadOptions& options) {
  if (!options.encoding.empty() && find_charset(options.encoding).empty()) {
    throw UsageError(fmt::format(
        "unknown --encoding '{}'; give a name such as windows-1252, shift_jis or utf-16le",
        options.encoding));
  }
  const Format format = options.format;
  const bool has_fields =
      format == Format::kAuto || format == Format::kJsonl || format == Format::kParquet;
  if (!has_fields && !(options.text_field + options.id_field + options.url_field).empty()) {
    throw UsageError(fmt::format(
        "--text-field, --id-field and --url-field are for jsonl and parquet, not for --format {}",
        name_of(format)));
  }
  if (std::ranges::any_of(options.languages, [](auto& code) { return trim(code).empty(); })) {
    throw UsageError("--lang has an empty code; write it like --lang eng,fra");
  }
}

std::string to_flags(const ReadOptions& options) {
  std::vector<std::string> flags;
  const auto add = [&](std::string_view flag, std::string_view value) {
    if (!value.empty()) flags.push_back(fmt::format("--{} {}", flag, shell_word(value)));
  };
  const std::set<std::string> languages(options.languages.begin(), options.languages.end());
  add("format", options.format == Format::kAuto ? "" : name_of(options.format));
  add("text-field", options.text_field);
  add("id-field", options.id_field);
  add("url-field", options.url_field);
  add("encoding", options.encoding);
  add("lang", fmt::to_string(fmt::join(languages, ",")));
  if (options.filter) flags.push_back(options.filter->flags());
  return fmt::to_string(fmt::join(flags, " "));
}

}  // namespace gpuidx
