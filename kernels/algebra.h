// The seam that the language model is written over: a device's memory, its matrix products, and
// rules that it applies to rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <variant>

#include "kernels/common/cell_rules.h"
#include "kernels/common/matrix.h"
#include "kernels/common/network_rules.h"
#include "kernels/common/softmax_rules.h"
#include "kernels/gpu.h"

namespace gpuidx {

struct Factor {
  Factor(Matrix stored, bool flipped = false) : matrix(stored), is_transposed(flipped) {}

  std::uint32_t columns() const { return is_transposed ? matrix.rows : matrix.columns; }

  Matrix matrix;
  bool is_transposed;
};

inline Factor transposed(Matrix matrix) { return {matrix, true}; }

// result = left * right + kept * result
struct Product {
  Factor left;
  Factor right;
  Matrix result;
  float kept = 0;
};

using RowRule = std::variant<FillRows, GatherRows, TransposeRows, SumRows, MeasureRows, AdamUpdate,
                             ElmanForward, ElmanBackward, LstmForward, LstmBackward, SoftmaxLoss,
                             CollectWordSlopes, AddToLogSums, SubtractTargets>;

// Work that is done in order, though perhaps after the call returns.
class Stage {
 public:
  using RowsJob = std::function<void(Stage&, std::uint32_t first, std::uint32_t count)>;

  virtual ~Stage() = default;

  virtual void multiply(const Product& product) = 0;
  virtual void apply(std::uint32_t rows, const RowRule& rule) = 0;

  // For a chain of steps in which rows never meet. The job may be called for several ranges of the
  // rows at once, and gives its work to the stage that it is passed.
  virtual void for_ranges(std::uint32_t rows, const RowsJob& job) = 0;
};

// One thread at a time may use it.
class Algebra {
 public:
  virtual ~Algebra() = default;

  // The two stages run side by side on a GPU. The rest of these calls take their turn in the first.
  virtual Stage& recurrent_stage() = 0;
  virtual Stage& output_stage() = 0;
  virtual bool is_pipelined() const = 0;

  // The other stage's later work waits for all that this one has been given.
  virtual void hand_over(Stage& from) = 0;

  // Zeros, which must be freed before the algebra is.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;

  // The host's values where the device can use them: a copy, or on the CPU the values themselves.
  virtual std::shared_ptr<float> mirror(std::span<float> values) = 0;

  // `from` is free again on return.
  virtual void upload(std::span<const std::byte> from, void* to) = 0;

  // Waits for the bytes.
  virtual void download(const void* from, std::span<std::byte> to) = 0;
};

// About what the BLAS keeps for each thread, to pack factors in.
inline constexpr std::uint64_t kCpuProductBytes = std::uint64_t{5} << 20;

// With one thread it has no state, and any number of threads may use it at once.
std::unique_ptr<Algebra> make_cpu_algebra(unsigned threads);

// Whether a GPU's tensor cores may round the factors of a product to TF32.
enum class Precision : std::uint8_t { kFull, kTensorCores };

// Loads cuBLAS, and throws DeviceError if it is missing.
std::unique_ptr<Algebra> make_cuda_algebra(const Gpu& gpu, Precision precision);

}  // namespace gpuidx
