#include "engine/query/query_list.h"

#include <fmt/format.h>

#include <unordered_map>

#include "engine/error.h"
#include "engine/input/ascii.h"
#include "engine/input/read_list.h"
#include "engine/text/fold.h"

namespace gpuidx {
namespace {

[[noreturn]] void refuse(const std::string& path, std::uint64_t line, std::string_view cause) {
  throw FileError(fmt::format("{}: line {}: {}", path, line, cause));
}

bool is_quoted(std::string_view field) {
  return field.size() >= 2 && field.starts_with('"') && field.ends_with('"');
}

// Undoes a spreadsheet's quoting, which doubles the quotes inside.
std::string unquoted(std::string_view field) {
  if (!is_quoted(field)) return std::string(field);
  std::string text;
  for (std::size_t i = 1; i + 1 < field.size(); i += field[i] == '"' ? 2 : 1) text += field[i];
  return text;
}

void for_each_entry(const std::string& path, bool with_blanks, const ListVisitor& visit) {
  for_each_listed(path, [&](std::string_view line, std::uint64_t number) {
    if (!is_ascii(line) && valid_utf8(line) != line) {
      refuse(path, number, "this is not UTF-8; save the file as UTF-8");
    }
    if (with_blanks || !trim(line).empty()) visit(line, number);
  });
}

}  // namespace

void for_each_query(const std::string& path, const std::function<void(std::string_view)>& visit,
                    bool with_blanks) {
  for_each_entry(path, with_blanks,
                 [&](std::string_view line, std::uint64_t) { visit(trim(line)); });
}

void for_each_topic(const std::string& path, bool with_operators, Analyzer& analyzer,
                    const std::function<void(Topic)>& visit) {
  std::unordered_map<std::string, std::uint64_t> line_of;
  for_each_entry(path, /*with_blanks=*/false, [&](std::string_view line, std::uint64_t number) {
    const std::size_t tab = line.find('\t');
    if (tab == std::string_view::npos) {
      refuse(path, number, "there is no tab; a line is a topic's id, a tab and its query");
    }
    const std::string_view id = trim(line.substr(0, tab));
    const std::string_view field = trim(line.substr(tab + 1));
    if (field.contains('\t')) {
      refuse(path, number, "there is a third column; keep only the topic's id and its query");
    }
    Topic topic{unquoted(id), {}};
    if (topic.id.empty() || topic.id.find_first_of(kAsciiSpace) != std::string::npos) {
      refuse(path, number, fmt::format("a topic's id must be one word, not '{}'", topic.id));
    }
    if (const auto [first, is_new] = line_of.emplace(topic.id, number); !is_new) {
      refuse(path, number, fmt::format("topic {} is also on line {}", topic.id, first->second));
    }
    // Quotes around a query make a phrase, unless the id shows that every field has them.
    const std::string text = is_quoted(id) ? unquoted(field) : std::string(field);
    try {
      topic.query = with_operators ? parse_query(text, analyzer) : plain_query(text, analyzer);
    } catch (const UsageError& error) {
      refuse(path, number, error.what());
    }
    visit(std::move(topic));
  });
  if (line_of.empty()) throw FileError(fmt::format("{}: has no topics", path));
}

}  // namespace gpuidx
