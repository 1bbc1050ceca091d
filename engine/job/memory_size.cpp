#include "engine/job/memory_size.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "engine/error.h"
#include "engine/job/resources.h"

namespace gpuidx {

std::uint64_t parse_memory(const std::string& text) {
  const char* const end = text.data() + text.size();
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), end, number, std::chars_format::fixed);
  const bool has_number = error == std::errc() && std::isfinite(number) && number >= 0;
  std::string unit(rest, end);
  for (char& c : unit) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  int shift = 0;
  for (const std::string prefix : {"", "K", "M", "G", "T"}) {
    if (has_number && (unit == prefix || unit == prefix + "B" || unit == prefix + "IB")) {
      const double bytes = std::ldexp(number, shift);
      if (bytes < Resources::kLeastMemory) throw UsageError("it must be at least 64M");
      return static_cast<std::uint64_t>(std::min(bytes, 0x1p60));
    }
    shift += 10;
  }
  throw UsageError("'" + text + "' is not a size such as 256M or 8G");
}

}  // namespace gpuidx
