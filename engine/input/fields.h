// Which fields of a JSON or Parquet record are read.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/input/document_sink.h"
#include "engine/input/read_options.h"

namespace gpuidx {

enum class Role : std::uint8_t { kText, kId, kUrl, kLabel, kLanguage };

struct Field {
  Role role;
  std::string path;  // with dots between the names of nested fields
};

// In the order of their roles, and within a role of preference.
std::vector<Field> wanted_fields(const ReadOptions& options);

// Makes a document of a record's fields. Of those with one role, the first that is not empty
// counts; but every language does.
class FieldChoice {
 public:
  void clear();
  void offer(Role role, std::string_view value);
  Document document() const { return {first_[0], first_[1], first_[2], languages_, first_[3]}; }

 private:
  std::array<std::string_view, 4> first_;  // by Role
  std::string languages_;
};

// Watches a file for a field that none of its records has: the text, or one that the user named.
class FieldSurvey {
 public:
  explicit FieldSurvey(const ReadOptions& options);

  void see(std::string_view path);
  bool has_text() const;
  bool has_all() const { return missing_.empty(); }

  // At the end of a file that began at `offset`. A missing id or URL loses no document.
  void report(Accountant& accountant, std::uint64_t offset) const;

 private:
  // Says what is missing and lists the fields that were seen.
  std::string complaint(Role role, std::string_view flag) const;

  std::vector<Field> missing_;
  std::set<std::string, std::less<>> seen_;
};

}  // namespace gpuidx
