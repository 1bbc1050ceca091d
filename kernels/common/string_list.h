#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpuidx {

// Many short strings, back to back: string i is bytes[offsets[i], offsets[i + 1]).
struct StringList {
  std::string bytes;
  std::vector<std::uint32_t> offsets{0};

  std::uint32_t size() const { return static_cast<std::uint32_t>(offsets.size() - 1); }

  std::string_view operator[](std::size_t i) const {
    return {bytes.data() + offsets[i], offsets[i + 1] - offsets[i]};
  }

  void push_back(std::string_view text) {
    bytes.append(text);
    offsets.push_back(static_cast<std::uint32_t>(bytes.size()));
  }

  void clear() {
    bytes.clear();
    offsets.resize(1);
  }

  bool operator==(const StringList&) const = default;
};

}  // namespace gpuidx
