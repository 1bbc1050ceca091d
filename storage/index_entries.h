// The names in an index's folder, which docs/format.md explains. Any other name there is a user's.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gpuidx {

namespace entry_name {
inline constexpr const char* kMarker = "GPUIDX";
inline constexpr const char* kPlanned = "PLANNED";
inline constexpr const char* kStaging = "staging";
inline constexpr const char* kShortcut = "totals-";  // and a commit's number
inline constexpr const char* kCurrent = "CURRENT";   // RocksDB's
}  // namespace entry_name

// The number in a name that is just `start`, a number and `end`.
inline std::optional<std::uint64_t> number_in(std::string_view name, std::string_view start,
                                              std::string_view end = "") {
  if (!name.starts_with(start)) return std::nullopt;
  std::uint64_t number = 0;
  const auto [rest, error] = std::from_chars(name.begin() + start.size(), name.end(), number);
  if (error != std::errc() || std::string_view(rest, name.end()) != end) return std::nullopt;
  return number;
}

// Whether a file or folder of this name is the index's own.
inline bool is_index_entry(std::string_view name) {
  using namespace entry_name;
  constexpr std::array kNames{kMarker, kPlanned, kStaging, kCurrent, "IDENTITY", "LOCK"};
  return std::ranges::contains(kNames, name) || name.ends_with(".sst") ||
         number_in(name, kShortcut) || number_in(name, "MANIFEST-") || number_in(name, "OPTIONS-");
}

}  // namespace gpuidx
