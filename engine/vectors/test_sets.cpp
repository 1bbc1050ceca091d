#include "engine/vectors/test_sets.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "engine/error.h"
#include "engine/input/read_list.h"
#include "engine/vectors/fields.h"

namespace gpuidx {
namespace {

using Cells = std::vector<std::string>;

struct Row {
  std::size_t line;
  Cells cells;
};

FileError fault(const std::string& path, std::size_t line, std::string_view cause) {
  return FileError{fmt::format("{}: line {}: {}", path, line, cause)};
}

// A cell may be in quotes, as spreadsheets write them. A space stands for any run of blanks.
Cells split(std::string_view line, char separator) {
  Cells cells;
  while (!line.empty()) {
    std::string& cell = cells.emplace_back();
    if (line.starts_with('"') && line.find('"', 1) != kNowhere) {
      line.remove_prefix(1);
      cell = split_off(line, '"');
    }
    cell += trim(separator == ' ' ? take_field(line) : split_off(line, separator));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

// The rows with any text, by the separator that gives most of them `columns` cells or more.
std::vector<Row> read_table(const std::string& path, std::string_view separators,
                            std::size_t columns) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  std::vector<std::string> lines = read_list(path);
  for (std::string& line : lines) {
    for (std::size_t at = 0; (at = line.find(kNoBreakSpace, at)) != kNowhere;) {
      line.replace(at, kNoBreakSpace.size(), "  ");
    }
  }
  std::vector<Row> best;
  std::ptrdiff_t best_count = -1;
  for (const char separator : separators) {
    std::vector<Row> rows;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      Cells cells = split(separator == ' ' ? trim(lines[i]) : lines[i], separator);
      if (!cells.empty() && !cells[0].starts_with('#')) rows.push_back({i + 1, std::move(cells)});
    }
    const std::ptrdiff_t count =
        std::ranges::count_if(rows, [&](const Row& row) { return row.cells.size() >= columns; });
    if (count <= best_count) continue;
    best = std::move(rows);
    best_count = count;
  }
  return best;
}

// A comma that is left in a cell is a decimal one: no scale of ratings reaches the thousands.
std::optional<double> number_in(const Row& row, std::size_t column) {
  if (column >= row.cells.size()) return std::nullopt;
  std::string cell = row.cells[column];
  std::ranges::replace(cell, ',', '.');
  const std::optional<double> number = as_number<double>(cell);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

// Text that is not a number, nor one of the ways to say that a number is missing.
bool has_heading(const Row& row, std::size_t column) {
  if (column >= row.cells.size() || number_in(row, column)) return false;
  const std::string& cell = row.cells[column];
  for (const std::string_view gap : {"", "-", "?", "n/a", "na", "null"}) {
    if (equals_any_case(cell, gap)) return false;
  }
  return !as_number<double>(cell) && !cell.starts_with('#') && !is_digit(cell.front());
}

struct PairColumns {
  std::size_t first;
  std::size_t second;
  std::size_t rating;
};

// A column's kind is that of most of its cells in the rows that have any number.
std::optional<PairColumns> find_columns(const std::vector<Row>& rows) {
  struct Votes {
    std::size_t numbers = 0;
    std::size_t words = 0;
  };
  std::vector<Votes> columns;
  for (const Row& row : rows) {
    std::vector<bool> is_number;
    for (std::size_t i = 0; i < row.cells.size(); ++i) is_number.push_back(!!number_in(row, i));
    if (std::ranges::count(is_number, true) == 0) continue;
    columns.resize(std::max(columns.size(), is_number.size()));
    for (std::size_t i = 0; i < is_number.size(); ++i) {
      if (!row.cells[i].empty()) ++(is_number[i] ? columns[i].numbers : columns[i].words);
    }
  }
  std::vector<std::size_t> words;
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].numbers > columns[i].words) {
      numbers.push_back(i);
    } else if (columns[i].words > 0) {
      words.push_back(i);
    }
  }
  if (words.size() < 2 || numbers.empty()) return std::nullopt;
  const auto after = std::ranges::upper_bound(numbers, words[1]);
  return PairColumns{words[0], words[1], after != numbers.end() ? *after : numbers.back()};
}

}  // namespace

std::vector<RatedPair> read_pairs(const std::string& path) {
  const std::vector<Row> rows = read_table(path, "\t;, ", 3);
  const std::optional<PairColumns> columns = find_columns(rows);
  if (!columns) throw FileError(path + ": has no lines of two words and a rating");
  std::vector<RatedPair> pairs;
  bool in_titles = true;
  for (const Row& row : rows) {
    const std::optional<double> rating = number_in(row, columns->rating);
    // Titles may come first, and then one row of headings.
    if (in_titles && row.cells.size() <= columns->second) continue;
    if (std::exchange(in_titles, false) && has_heading(row, columns->rating)) continue;
    if (!rating || columns->second >= row.cells.size() || row.cells[columns->first].empty() ||
        row.cells[columns->second].empty()) {
      throw fault(path, row.line,
                  fmt::format("two words were expected, and a rating such as 7.5 in column {}",
                              columns->rating + 1));
    }
    pairs.push_back({row.cells[columns->first], row.cells[columns->second], *rating});
  }
  return pairs;
}

std::vector<AnalogySection> read_analogies(const std::string& path) {
  std::vector<AnalogySection> sections;
  for (const auto& [line, cells] : read_table(path, "\t ;,", 4)) {
    if (cells[0].starts_with(':') && (cells.size() != 4 || cells[0].size() == 1)) {
      std::string name;
      for (const std::string& cell : cells) name += cell + ' ';
      sections.push_back({std::string(trim(std::string_view(name).substr(1))), {}});
      continue;
    }
    if (cells.size() != 4) {
      throw fault(path, line, "four words were expected, or a colon and a section's name");
    }
    if (sections.empty()) sections.emplace_back();
    sections.back().questions.push_back({cells[0], cells[1], cells[2], cells[3]});
  }
  std::erase_if(sections, [](const AnalogySection& section) { return section.questions.empty(); });
  if (sections.empty()) throw FileError(path + ": has no lines of four words");
  return sections;
}

}  // namespace gpuidx
