// The threads are ours: each multiplies a part of a product with a BLAS that has none of its own.
#include <algorithm>
#include <cstring>

#include "kernels/algebra.h"
#include "kernels/common/team.h"
#include "kernels/cpu/blas.h"
#include "kernels/cpu/huge_array.h"
#include "kernels/cpu/row_rules.h"

namespace gpuidx {
namespace {

// Less than this is not worth a thread's waking.
constexpr std::uint64_t kLeastMultiplications = 1U << 22;
constexpr std::uint64_t kLeastElements = 1U << 16;

// Parts are multiples of this many rows or columns, to suit the BLAS's tiles.
constexpr std::uint32_t kGrain = 16;

Factor rows_of(const Factor& factor, std::uint32_t first, std::uint32_t count) {
  return factor.is_transposed ? transposed(factor.matrix.band(first, count))
                              : factor.matrix.slice(first, count);
}

Factor columns_of(const Factor& factor, std::uint32_t first, std::uint32_t count) {
  return factor.is_transposed ? transposed(factor.matrix.slice(first, count))
                              : factor.matrix.band(first, count);
}

class CpuAlgebra final : public Algebra, public Stage {
 public:
  explicit CpuAlgebra(unsigned threads) : team_(threads) {}

  void multiply(const Product& product) override {
    const Matrix& result = product.result;
    const std::uint64_t parts = std::uint64_t{result.rows} * result.columns *
                                product.left.columns() / kLeastMultiplications;
    if (result.rows >= result.columns) {
      share(result.rows, parts, [&](std::uint32_t first, std::uint32_t count) {
        multiply_with_blas({rows_of(product.left, first, count), product.right,
                            result.slice(first, count), product.kept});
      });
    } else {
      share(result.columns, parts, [&](std::uint32_t first, std::uint32_t count) {
        multiply_with_blas({product.left, columns_of(product.right, first, count),
                            result.band(first, count), product.kept});
      });
    }
  }

  void apply(std::uint32_t rows, const RowRule& rule) override {
    const std::uint64_t width = std::visit([](const auto& chosen) { return chosen.width(); }, rule);
    share(rows, rows * width / kLeastElements, [&](std::uint32_t first, std::uint32_t count) {
      apply_to_rows(rule, first, first + count);
    });
  }

  void for_ranges(std::uint32_t rows, const RowsJob& job) override {
    share(rows, team_.size(), [&](std::uint32_t first, std::uint32_t count) {
      CpuAlgebra alone(1);
      job(alone, first, count);
    });
  }

  Stage& recurrent_stage() override { return *this; }
  Stage& output_stage() override { return *this; }
  bool is_pipelined() const override { return false; }
  void hand_over(Stage& /*from*/) override {}

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    const auto array = std::make_shared<HugeArray<std::byte>>(bytes);
    return {array, array->data()};
  }

  std::shared_ptr<float> mirror(std::span<float> values) override {
    return {std::shared_ptr<void>(), values.data()};
  }

  void upload(std::span<const std::byte> from, void* to) override {
    std::ranges::copy(from, static_cast<std::byte*>(to));
  }

  void download(const void* from, std::span<std::byte> to) override {
    if (from != to.data()) std::memcpy(to.data(), from, to.size());
  }

 private:
  // The parts depend on the number of threads, but not on which of them is free.
  void share(std::uint32_t size, std::uint64_t most_parts, const auto& job) {
    const std::uint64_t grains = (size + kGrain - 1) / kGrain;
    const auto parts = std::min<std::uint64_t>({most_parts, team_.size(), grains});
    if (parts <= 1) return job(0, size);
    team_.run(parts, [&](std::size_t part, unsigned /*member*/) {
      const std::uint32_t first = grains * part / parts * kGrain;
      const std::uint32_t end = grains * (part + 1) / parts * kGrain;
      job(first, std::min(end, size) - first);
    });
  }

  Team team_;
};

}  // namespace

std::unique_ptr<Algebra> make_cpu_algebra(unsigned threads) {
  return std::make_unique<CpuAlgebra>(threads);
}

}  // namespace gpuidx
