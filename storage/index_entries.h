#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace gpuidx {

// Whether a file or folder of this name, in an index's folder, is the index's own and not a user's.
// docs/format.md lists them.
inline bool is_index_entry(std::string_view name) {
  using namespace std::string_view_literals;
  constexpr std::array kNames{"CURRENT"sv, "GPUIDX"sv,  "IDENTITY"sv,
                              "LOCK"sv,    "PLANNED"sv, "staging"sv};
  constexpr std::array kNumbered{"MANIFEST-"sv, "OPTIONS-"sv, "totals-"sv};
  const auto is_numbered = [name](std::string_view start) {
    return name.starts_with(start) &&
           name.find_first_not_of("0123456789", start.size()) == std::string_view::npos;
  };
  return name.ends_with(".sst") || std::ranges::contains(kNames, name) ||
         std::ranges::any_of(kNumbered, is_numbered);
}

}  // namespace gpuidx
