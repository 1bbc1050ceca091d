// A warp takes one example at a time, with its lanes across the vectors. Each warp has a stretch of
// the examples to itself, which spreads the warps over the matrix's tiles. Those that still meet at
// a row see slightly old values, but lose no update, since all are atomic.
#include <algorithm>
#include <numeric>

#include "kernels/common/glove_rules.h"
#include "kernels/cuda/kernel.h"
#include "kernels/gpu.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

constexpr std::uint32_t kWarp = 32;
constexpr std::uint32_t kAllLanes = ~0U;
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

// Lane 0 owns the biases, and each lane the same components of every row, so no lane reads what
// another lane of its warp wrote.
__device__ float train_example(const GloveArrays& arrays, const GloveExample& example, float rate,
                               std::uint32_t lane) {
  float* const word = arrays.vector(example.word_row);
  float* const context = arrays.vector(example.context_row);
  float dot = 0;
  for (std::uint32_t i = lane; i < arrays.width; i += kWarp) {
    dot += load_relaxed(word[i]) * load_relaxed(context[i]);
  }
  for (std::uint32_t half = kWarp / 2; half > 0; half /= 2) {
    dot += __shfl_sync(kAllLanes, dot, lane ^ half);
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
  const float step = rate * __shfl_sync(kAllLanes, error.slope, 0);
  for (std::uint32_t i = lane; i < arrays.width; i += kWarp) {
    update_components(AtomicParameter{word + i, word + arrays.width + i},
                      AtomicParameter{context + i, context + arrays.width + i}, step);
  }
  return error.cost;
}

// There is a cost for each warp.
__global__ void train_examples(GloveArrays arrays, DeviceSpan<const GloveExample> examples,
                               float rate, DeviceSpan<double> costs) {
  const std::uint32_t warp = thread_index() / kWarp;
  const std::uint32_t lane = thread_index() % kWarp;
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
class MirroredFloats {
 public:
  MirroredFloats(float* host, std::size_t size)
      : host_(host),
        bytes_(size * sizeof(float)),
        device_(static_cast<float*>(DeviceMemory::allocate(bytes_))) {}

  float* on_device() const { return device_.get(); }

  void upload(const Stream& stream) const {
    stream.copy(device_.get(), host_, bytes_, cudaMemcpyHostToDevice);
  }

  void download(const Stream& stream) const {
    stream.copy(host_, device_.get(), bytes_, cudaMemcpyDeviceToHost);
  }

 private:
  float* host_;
  std::size_t bytes_;
  std::unique_ptr<float, DeviceMemory> device_;
};

class CudaGloveTrainer final : public GloveTrainer {
 public:
  CudaGloveTrainer(const GloveArrays& arrays, float rate, std::uint32_t warps, int ordinal)
      : vectors_(arrays.vectors, arrays.vector_floats()),
        biases_(arrays.biases, arrays.bias_floats()),
        arrays_{arrays.rows, arrays.width, vectors_.on_device(), biases_.on_device()},
        rate_(rate),
        warps_(warps),
        ordinal_(ordinal) {
    vectors_.upload(stream_);
    biases_.upload(stream_);
    stream_.synchronize();
  }

  ~CudaGloveTrainer() override { cudaSetDevice(ordinal_); }

  double train(std::span<const GloveExample> examples) override {
    if (examples.empty()) return 0;
    use_device(ordinal_);
    const auto warps = static_cast<std::uint32_t>(std::min<std::size_t>(warps_, examples.size()));
    launch(stream_, {divide_up(warps * kWarp, kGloveThreads), kGloveThreads}, train_examples,
           arrays_, stream_.upload(examples, examples_), rate_, costs_.reset(warps));
    const std::span<const double> costs = stream_.download(costs_.span(), host_costs_);
    stream_.synchronize();
    return std::accumulate(costs.begin(), costs.end(), 0.0);
  }

  void fetch() override {
    use_device(ordinal_);
    vectors_.download(stream_);
    biases_.download(stream_);
    stream_.synchronize();
  }

 private:
  MirroredFloats vectors_;
  MirroredFloats biases_;
  const GloveArrays arrays_;
  const float rate_;
  const std::uint32_t warps_;
  const int ordinal_;
  DeviceArray<GloveExample> examples_;
  DeviceArray<double> costs_;
  PinnedArray<double> host_costs_;
  Stream stream_;
};

}  // namespace
}  // namespace gpuidx::GPUIDX_SIMT

namespace gpuidx {

std::unique_ptr<GloveTrainer> make_cuda_glove_trainer(const GloveArrays& arrays, float rate,
                                                      std::uint32_t warps, const Gpu& gpu) {
  GPUIDX_SIMT::use_device(gpu.ordinal);
  return std::make_unique<GPUIDX_SIMT::CudaGloveTrainer>(arrays, rate, warps, gpu.ordinal);
}

}  // namespace gpuidx
