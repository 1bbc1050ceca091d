#include "tools/cli/messages.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "engine/text/fold.h"

namespace gpuidx::cli {
namespace {

bool silenced = false;

bool is_control(unsigned char c) { return c < ' ' || c == '\x7F'; }

}  // namespace

void set_silent(bool silent) { silenced = silent; }

bool is_silent() { return silenced; }

void tell(std::string_view message) {
  if (silenced) return;
  std::string text = valid_utf8(message) + '\n';
  std::ranges::replace_if(text, [](char c) { return c != '\n' && is_control(c); }, ' ');
  std::fputs(text.c_str(), stderr);
}

void warn(const std::string& message) {
  if (!message.empty()) tell("gpuidx: " + message);
}

std::string as_field(std::string_view text) {
  std::string field = valid_utf8(text);
  std::ranges::replace_if(field, is_control, ' ');
  return field;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string in_bytes(double bytes) {
  if (bytes < 1000) return fmt::format("{:.0f} B", bytes);
  std::string_view prefixes = "kMGTP";
  bytes /= 1000;
  while (bytes >= 1000 && prefixes.size() > 1) {
    bytes /= 1000;
    prefixes.remove_prefix(1);
  }
  return fmt::format("{:.1f} {}B", bytes, prefixes.front());
}

Snapshot open_index(const std::string& folder) {
  Snapshot index(folder);
  if (!index.complete()) {
    warn(
        fmt::format("{} is incomplete: its build is still running, or was interrupted and "
                    "should be run again. This answer covers the {} committed so far.",
                    folder, counted(index.commit().size.documents, "document")));
  }
  return index;
}

}  // namespace gpuidx::cli
