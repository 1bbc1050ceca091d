// The parts of counting and shuffling, at sizes that a test's text cannot reach.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "engine/error.h"
#include "engine/train/record_shuffler.h"
#include "engine/train/window_weights.h"
#include "kernels/common/permutation.h"
#include "tests/support/scratch.h"

namespace gpuidx::test {
namespace {

constexpr std::uint64_t kPast32Bits = (std::uint64_t{1} << 32) + 5;

TEST(FixedWeights, AreExactForTheUsualWindows) {
  for (const std::uint32_t width : {1, 5, 15, 18}) {
    const FixedWeights fixed({width, Weighting::kHarmonic}, kPast32Bits);
    for (std::uint32_t d = 1; d <= width; ++d) EXPECT_EQ(fixed.weights[d - 1] * d, fixed.unit);
    EXPECT_EQ(fixed.value_of(fixed.weights[0] * kPast32Bits), 4294967301.0);
  }
}

TEST(FixedWeights, AreCloseAndNeverOverflow) {
  for (const std::uint32_t width : {15U, 30U, 1000U, CooccurrenceWindow::kWidest}) {
    for (const std::uint64_t count : {std::uint64_t{1}, kPast32Bits, std::uint64_t{1} << 42}) {
      const FixedWeights fixed({width, Weighting::kHarmonic}, count);
      const auto side = std::reduce(fixed.weights.begin(), fixed.weights.end());
      EXPECT_LT(2.0 * side * count, 0x1p63);
      for (std::uint32_t d = 1; d <= width && count <= kPast32Bits; ++d) {
        ASSERT_NEAR(fixed.value_of(fixed.weights[d - 1]), 1.0 / d, count == 1 ? 1e-12 : 1e-8);
      }
    }
  }
}

TEST(CellRuns, SumPast32Bits) {
  const Scratch scratch;
  CellRuns runs(10, {1, 1, 100}, 2, scratch.path());
  for (const std::uint64_t sum : {1ULL << 31, 1ULL << 31, 2ULL, 2ULL, 1ULL}) {
    runs.add([sum](std::size_t, unsigned, const CellSink& sink) {
      sink(std::vector<Cell>{{0, 0, sum}, {9, 9, sum << 30}});
    });
  }
  std::vector<Cell> cells;
  runs.sum()(0, 0, [&](auto batch) { cells.insert(cells.end(), batch.begin(), batch.end()); });
  EXPECT_EQ(cells, (std::vector<Cell>{{0, 0, kPast32Bits}, {9, 9, kPast32Bits << 30}}));
}

TEST(WriteInOrder, PassesOnAFailureWithoutHanging) {
  for (const bool in_write : {false, true}) {
    std::string written;
    const auto make = [&](std::size_t piece, unsigned, const PieceOutput& out) {
      if (!in_write && piece == 20) throw FileError("making");
      out([&](ByteWriter& bytes) { bytes.varint('a' + piece % 26); });
    };
    const auto write = [&](std::size_t piece, std::string_view bytes) {
      if (in_write && piece == 20) throw FileError("writing");
      written += bytes;
    };
    EXPECT_THROW(write_in_order(1000, 4, 1, make, write), FileError);
    EXPECT_TRUE(std::string_view("abcdefghijklmnopqrst").starts_with(written)) << written;
  }
}

TEST(Permutation, GivesEachNumberOnce) {
  for (const std::uint64_t size : {1, 2, 3, 16, 17, 1000}) {
    std::set<std::uint64_t> seen;
    for (std::uint64_t i = 0; i < size; ++i) seen.insert(Permutation(size, 7)[i]);
    EXPECT_EQ(seen.size(), size);
    EXPECT_EQ(*seen.rbegin(), size - 1);
  }
}

using Records = std::vector<CooccurrenceRecord>;

Records shuffled(const Records& records, Tiling tiling, std::uint64_t memory, unsigned threads) {
  const Scratch scratch;
  RecordShuffler shuffler(tiling, 1, scratch.path(), memory);
  shuffler.add(records);
  Records result;
  shuffler.write(
      memory, threads, [](auto batch, ByteWriter& out) { out.bytes(as_chars(batch)); },
      [&](std::string_view bytes) {
        result.insert(result.end(), as_records(bytes).begin(), as_records(bytes).end());
      },
      [](auto...) {});
  return result;
}

// Most records are in one tile, which is then too large to sort in little memory.
TEST(RecordShuffler, GivesOneOrderInAnyMemory) {
  const Tiling tiling{8};
  Records records;
  for (std::uint32_t i = 0; i < 100'000; ++i) {
    records.push_back({i / 300 * 256 + 1, i % 300 * 256 + (i % 4 == 0 ? i % 251 : 0), 0.5 * i});
  }
  Records roomy = shuffled(records, tiling, 1U << 28, 3);
  EXPECT_TRUE(std::ranges::is_sorted(roomy, {}, [&](const auto& r) { return tiling.tile_of(r); }));
  const auto rises = std::ranges::count_if(
      std::span(roomy).subspan(1), [](const auto& record) { return record > (&record)[-1]; });
  EXPECT_NEAR(rises, 50'000, 1000);

  std::ranges::reverse(records);
  EXPECT_TRUE(shuffled(records, tiling, 0, 1) == roomy);
  std::ranges::sort(records);
  std::ranges::sort(roomy);
  EXPECT_TRUE(roomy == records);
}

TEST(RecordShuffler, RefusesEndlessCopiesOfOnePair) {
  EXPECT_THROW(shuffled(Records(40'000, {1, 2, 3}), {}, 0, 1), FileError);
}

}  // namespace
}  // namespace gpuidx::test
