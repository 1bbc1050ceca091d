// Which fields of a JSON or Parquet record are read.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/input/read_options.h"

namespace gpuidx {

enum class Role : std::uint8_t { kText, kId, kUrl, kLanguage };

struct Field {
  Role role;
  std::string path;  // with dots between the names of nested fields
};

// Of the fields with one role, the first that is not empty counts; but every language does.
std::vector<Field> wanted_fields(const ReadOptions& options);

// Watches a file for a field that none of its records has: the text, or one that the user named.
class FieldSurvey {
 public:
  explicit FieldSurvey(const ReadOptions& options);

  void see(std::string_view path);
  bool has_text() const;
  bool has_all() const { return missing_.empty(); }

  // Says what is missing and lists the fields that were seen.
  std::string complaint() const;

 private:
  std::vector<Field> missing_;
  std::set<std::string, std::less<>> seen_;
};

}  // namespace gpuidx
