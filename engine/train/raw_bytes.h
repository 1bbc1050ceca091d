// Plain values as the bytes that they are in memory, and back.
#pragma once

#include <span>
#include <string_view>

namespace gpuidx {

template <class Value, std::size_t kSize>
std::string_view as_chars(std::span<Value, kSize> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// The bytes must be aligned for them.
template <class Value>
std::span<const Value> as_array(std::string_view bytes) {
  return {reinterpret_cast<const Value*>(bytes.data()), bytes.size() / sizeof(Value)};
}

}  // namespace gpuidx
