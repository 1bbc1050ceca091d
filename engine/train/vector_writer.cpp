#include "engine/train/vector_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "engine/input/ascii.h"
#include "engine/train/ordered_pieces.h"
#include "engine/train/raw_bytes.h"
#include "kernels/common/parallel.h"

namespace gpuidx {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint32_t kPieceValues = 1U << 14;
constexpr std::size_t kPieceBytes = std::size_t{256} << 10;

constexpr int kDecimals = 6;
constexpr std::size_t kLongestValue = 48;  // a sign, 39 digits, a point, the decimals and a space

// What printf's "%.6f" gives, several times as fast: a float times 10^6 is exact as a double.
char* print_value(float value, char* out) {
  constexpr std::uint64_t kScale = 1'000'000;
  constexpr float kLargestScaled = 1e12F;
  char* const limit = out + kLongestValue;
  if (std::abs(value) > kLargestScaled) {
    return std::to_chars(out, limit, value, std::chars_format::fixed, kDecimals).ptr;
  }
  *out = '-';
  out += std::signbit(value) ? 1 : 0;
  const std::uint64_t scaled = std::llrint(double{std::abs(value)} * kScale);
  char* const point = std::to_chars(out, limit, scaled / kScale).ptr;
  // A leading 1 keeps the zeros, and the point takes its place.
  out = std::to_chars(point, limit, static_cast<std::uint32_t>(kScale + scaled % kScale)).ptr;
  *point = '.';
  return out;
}

std::string_view as_text(std::span<const float> values, std::vector<char>& room) {
  room.resize(values.size() * kLongestValue);
  char* end = room.data();
  for (const float value : values) {
    end = print_value(value, end);
    *end++ = ' ';
  }
  return {room.data(), end};
}

}  // namespace

VectorLayout layout_for(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  const bool binary = dot != kNowhere && equals_any_case(path.substr(dot), ".bin");
  return binary ? VectorLayout::kBinary : VectorLayout::kText;
}

void require_finite(std::string_view word, std::span<const float> values) {
  if (std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) return;
  throw std::domain_error(fmt::format("the vector of '{}' is not finite", word));
}

void write_vectors(const VectorRows& rows, VectorLayout layout, Output& out, unsigned threads) {
  const std::size_t piece_rows = kPieceValues / (rows.dimension + 1) + 1;
  const std::size_t pieces = (rows.count + piece_rows - 1) / piece_rows;
  const auto for_each_row = [&](std::size_t piece, const auto& visit) {
    std::vector<float> values(rows.dimension);
    const std::size_t end = std::min<std::size_t>((piece + 1) * piece_rows, rows.count);
    for (std::size_t row = piece * piece_rows; row < end; ++row)
      visit(rows.get(row, values), values);
  };

  run_in_parallel(pieces, threads, [&](std::size_t piece) { for_each_row(piece, require_finite); });

  out << std::uint64_t{rows.count} << ' ' << std::uint64_t{rows.dimension} << '\n';
  const auto print = [&](std::size_t piece, unsigned /*worker*/, const PieceOutput& output) {
    std::vector<char> room;
    for_each_row(piece, [&](std::string_view word, std::span<const float> values) {
      output([&](ByteWriter& line) {
        line.bytes(word);
        line.bytes(" ");
        line.bytes(layout == VectorLayout::kText ? as_text(values, room) : as_chars(values));
        line.bytes("\n");
      });
    });
  };
  write_in_order(pieces, threads, kPieceBytes, print,
                 [&](std::size_t /*piece*/, std::string_view bytes) { out << bytes; });
}

}  // namespace gpuidx
