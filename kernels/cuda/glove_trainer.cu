// A warp takes one example at a time, with its lanes across the vectors. Each warp has a stretch of
// the examples to itself, which spreads the warps over the matrix's tiles. Those that still meet at
// a row see slightly old values, but lose no update, since all are atomic.
#include <algorithm>
#include <map>
#include <numeric>

#include "kernels/common/glove_rules.h"
#include "kernels/cuda/quad.h"
#include "kernels/gpu.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

constexpr std::uint32_t kGloveThreads = 128;

struct AtomicParameter {
  float* place;
  float* sum;

  __device__ float value() const { return load_relaxed(*place); }
  __device__ float add_square(float gradient) const {
    return rsqrtf(atomicAdd(sum, gradient * gradient));
  }
  __device__ void subtract(float change) const { atomicAdd(place, -change); }
};

struct AtomicQuad {
  Quad* place;
  Quad* sum;

  __device__ Quad value() const { return load_relaxed(*place); }
  __device__ Quad add_square(const Quad& gradient) const {
    const Quad before = add_atomically(*sum, gradient * gradient);
    return {rsqrtf(before.x), rsqrtf(before.y), rsqrtf(before.z), rsqrtf(before.w)};
  }
  __device__ void subtract(const Quad& change) const { add_atomically(*place, -1 * change); }
};

// Lane 0 owns the biases, and each lane the same components of every row, so no lane reads what
// another lane of its warp wrote.
__device__ float train_example(const GloveArrays& arrays, const GloveExample& example, float rate,
                               std::uint32_t lane) {
  auto* const word = reinterpret_cast<Quad*>(arrays.vector(example.word_row));
  auto* const context = reinterpret_cast<Quad*>(arrays.vector(example.context_row));
  const std::uint32_t quads = arrays.width / Quad::kFloats;
  float dot = 0;
  for (std::uint32_t i = lane; i < quads; i += kWarpLanes) {
    dot = add_dot(dot, load_relaxed(word[i]), load_relaxed(context[i]));
  }
  for (std::uint32_t half = kWarpLanes / 2; half > 0; half /= 2) {
    dot += __shfl_sync(kWholeWarp, dot, lane ^ half);
  }

  GloveError error{};
  if (lane == 0) {
    const AtomicParameter word_bias{arrays.bias(example.word_row),
                                    arrays.bias(example.word_row) + 1};
    const AtomicParameter context_bias{arrays.bias(example.context_row),
                                       arrays.bias(example.context_row) + 1};
    error = glove_error(dot, word_bias.value() + context_bias.value(), example.log_value,
                        example.weight);
    update_biases(word_bias, context_bias, error.slope);
  }
  const float step = rate * __shfl_sync(kWholeWarp, error.slope, 0);
  for (std::uint32_t i = lane; i < quads; i += kWarpLanes) {
    update_components(AtomicQuad{word + i, word + quads + i},
                      AtomicQuad{context + i, context + quads + i}, Quad{step, step, step, step});
  }
  return error.cost;
}

// There is a cost for each warp.
__global__ void train_examples(GloveArrays arrays, DeviceSpan<const GloveExample> examples,
                               float rate, DeviceSpan<double> costs) {
  const std::uint32_t warp = thread_index() / kWarpLanes;
  const std::uint32_t lane = warp_lane();
  if (warp >= costs.size()) return;
  const std::uint32_t stretch = divide_up(examples.size(), costs.size());
  const std::uint32_t end = min((warp + 1) * stretch, examples.size());
  double cost = 0;
  for (std::uint32_t i = warp * stretch; i < end; ++i) {
    cost += train_example(arrays, examples[i], rate, lane);
  }
  if (lane == 0) costs[warp] = cost;
}

// A model may have more floats than a DeviceArray can.
using DeviceFloats = std::unique_ptr<float, DeviceMemory>;

DeviceFloats allocate_floats(std::size_t size) {
  return DeviceFloats(static_cast<float*>(DeviceMemory::allocate(size * sizeof(float))));
}

class CudaGloveTrainer final : public GloveTrainer {
 public:
  CudaGloveTrainer(const GloveArrays& arrays, float rate, std::uint32_t warps, int ordinal,
                   std::size_t spare_bytes)
      : vectors_(allocate_floats(arrays.vector_floats())),
        biases_(allocate_floats(arrays.bias_floats())),
        host_arrays_(arrays),
        arrays_{arrays.rows, arrays.width, vectors_.get(), biases_.get()},
        rate_(rate),
        warps_(warps),
        ordinal_(ordinal),
        spare_bytes_(spare_bytes) {
    reload_rows({0, arrays.rows});
  }

  ~CudaGloveTrainer() override { cudaSetDevice(ordinal_); }

  double train(std::span<const GloveExample> examples) override {
    use_device(ordinal_);
    return train_on_device(stream_.upload(examples, examples_));
  }

  double train_recurring(std::span<const GloveExample> examples, std::uint64_t key) override {
    use_device(ordinal_);
    if (!kept_.contains(key)) {
      const std::size_t bytes = 2 * examples.size_bytes();  // with an array's headroom
      if (bytes > spare_bytes_) return train(examples);
      spare_bytes_ -= bytes;
      stream_.upload(examples, kept_[key]);
    }
    return train_on_device(kept_[key].span());
  }

  void fetch_rows(RowRange rows) override {
    copy_rows(host_arrays_, arrays_, rows, cudaMemcpyDeviceToHost);
  }

  void reload_rows(RowRange rows) override {
    copy_rows(arrays_, host_arrays_, rows, cudaMemcpyHostToDevice);
  }

 private:
  double train_on_device(DeviceSpan<const GloveExample> examples) {
    const std::uint32_t warps = std::min(warps_, examples.size());
    launch(stream_, {divide_up(warps * kWarpLanes, kGloveThreads), kGloveThreads}, train_examples,
           arrays_, examples, rate_, costs_.reset(warps));
    const std::span<const double> costs = stream_.download(costs_.span(), host_costs_);
    stream_.synchronize();
    return std::accumulate(costs.begin(), costs.end(), 0.0);
  }

  void copy_rows(const GloveArrays& to, const GloveArrays& from, RowRange rows,
                 cudaMemcpyKind kind) const {
    use_device(ordinal_);
    const auto copy = [&](float* target, const float* first, const float* end) {
      stream_.copy(target, first, (end - first) * sizeof(float), kind);
    };
    copy(to.vector(rows.first), from.vector(rows.first), from.vector(rows.end));
    copy(to.bias(rows.first), from.bias(rows.first), from.bias(rows.end));
    stream_.synchronize();
  }

  DeviceFloats vectors_;
  DeviceFloats biases_;
  const GloveArrays host_arrays_;
  const GloveArrays arrays_;
  const float rate_;
  const std::uint32_t warps_;
  const int ordinal_;
  std::size_t spare_bytes_;
  std::map<std::uint64_t, DeviceArray<GloveExample>> kept_;
  DeviceArray<GloveExample> examples_;
  DeviceArray<double> costs_;
  PinnedArray<double> host_costs_;
  Stream stream_;
};

}  // namespace
}  // namespace gpuidx::GPUIDX_SIMT

namespace gpuidx {

std::unique_ptr<GloveTrainer> make_cuda_glove_trainer(const GloveArrays& arrays, float rate,
                                                      std::uint32_t warps, const Gpu& gpu,
                                                      std::size_t spare_bytes) {
  GPUIDX_SIMT::use_device(gpu.ordinal);
  return std::make_unique<GPUIDX_SIMT::CudaGloveTrainer>(arrays, rate, warps, gpu.ordinal,
                                                         spare_bytes);
}

}  // namespace gpuidx
