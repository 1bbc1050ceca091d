#include "engine/input/fields.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>

namespace gpuidx {

std::vector<Field> wanted_fields(const ReadOptions& options) {
  std::vector<Field> fields;
  const auto want = [&](Role role, const std::string& named,
                        std::initializer_list<const char*> defaults) {
    if (!named.empty()) return fields.push_back({role, named});
    for (const char* path : defaults) fields.push_back({role, path});
  };
  want(Role::kText, options.text_field, {"text", "content", "contents"});
  want(Role::kId, options.id_field, {"id", "docid", "_id"});
  want(Role::kUrl, options.url_field, {"url"});
  want(Role::kLabel, options.label_field, {});
  if (!options.languages.empty()) {
    want(Role::kLanguage, "",
         {"language", "lang", "metadata.language", "metadata.lang", "meta.language",
          "metadata.identification.label", "warc_headers.warc-identified-content-language"});
  }
  return fields;
}

void FieldChoice::clear() {
  first_ = {};
  languages_.clear();
}

void FieldChoice::offer(Role role, std::string_view value) {
  if (role == Role::kLanguage) {
    languages_.append(value).push_back(',');
  } else if (std::string_view& first = first_.at(static_cast<std::size_t>(role)); first.empty()) {
    first = value;
  }
}

FieldSurvey::FieldSurvey(const ReadOptions& options) : missing_(wanted_fields(options)) {
  std::erase_if(missing_, [&](const Field& field) {
    return field.role == Role::kLanguage || (field.role == Role::kId && options.id_field.empty()) ||
           (field.role == Role::kUrl && options.url_field.empty());
  });
}

void FieldSurvey::see(std::string_view path) {
  constexpr std::size_t kListed = 40;
  constexpr std::size_t kListedBytes = 80;
  if (seen_.size() < kListed) seen_.emplace(path.substr(0, kListedBytes));
  const auto found = std::ranges::find(missing_, path, &Field::path);
  if (found == missing_.end()) return;
  std::erase_if(missing_, [role = found->role](const Field& field) { return field.role == role; });
}

bool FieldSurvey::has_text() const { return has_all() || missing_.front().role != Role::kText; }

void FieldSurvey::report(Accountant& accountant, std::uint64_t offset) const {
  if (!has_text()) return accountant.damage(offset, complaint(Role::kText, "--text-field"));
  for (const Field& field : missing_) {
    if (field.role == Role::kLabel) {
      accountant.damage(offset, complaint(Role::kLabel, "--label-field"));
    } else {
      accountant.repair(field.role == Role::kId ? reason::kNoIdField : reason::kNoUrlField);
    }
  }
}

std::string FieldSurvey::complaint(Role role, std::string_view flag) const {
  std::vector<std::string_view> paths;
  for (const Field& field : missing_) {
    if (field.role == role) paths.push_back(field.path);
  }
  return fmt::format("no record has the field '{}'; choose with {} from the keys found: {}",
                     fmt::join(paths, "' or '"), flag,
                     seen_.empty() ? "none" : fmt::to_string(fmt::join(seen_, ", ")));
}

}  // namespace gpuidx
