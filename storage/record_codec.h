// Stores plain records field by field. A type takes part through a function beside it:
//
//   auto fields(RecordOf<Thing> auto& thing) { return std::tie(thing.a, thing.b); }
//
// A number, flag or enum is a varint. A string, vector or map is its size and then its parts; an
// array is its parts alone.
#pragma once

#include <concepts>
#include <cstdint>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "kernels/common/byte_reader.h"
#include "storage/byte_writer.h"

namespace gpuidx {

template <class T, class Record>
concept RecordOf = std::same_as<std::remove_const_t<T>, Record>;

template <class T>
void encode(ByteWriter& out, const T& value) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    out.varint(static_cast<std::uint64_t>(value));
  } else if constexpr (std::same_as<T, std::string>) {
    out.string(value);
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    std::apply([&](const auto&... parts) { (encode(out, parts), ...); }, value);
  } else if constexpr (std::ranges::sized_range<T>) {
    out.varint(value.size());
    for (const auto& part : value) encode(out, part);
  } else {
    encode(out, fields(value));
  }
}

template <class T>
void decode(ByteReader& in, T& value) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    value = static_cast<T>(in.varint());
  } else if constexpr (std::same_as<T, std::string>) {
    value = in.string();
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    std::apply([&](auto&... parts) { (decode(in, parts), ...); }, value);
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (std::uint64_t left = in.varint(); left > 0; --left) {
      typename T::key_type key;
      decode(in, key);
      decode(in, value[key]);
    }
  } else if constexpr (std::ranges::sized_range<T>) {
    const std::uint64_t size = in.varint();
    if (size > in.rest().size()) throw MalformedData();
    value.resize(size);
    for (auto& part : value) decode(in, part);
  } else {
    auto parts = fields(value);
    decode(in, parts);
  }
}

template <class T>
std::string encoded(const T& value) {
  ByteWriter out;
  encode(out, value);
  return std::string(out.view());
}

template <class T>
T decoded(std::string_view bytes) {
  ByteReader in(bytes);
  T value{};
  decode(in, value);
  if (!in.empty()) throw MalformedData();
  return value;
}

}  // namespace gpuidx
