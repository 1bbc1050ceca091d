// Each stage is a stream with a cuBLAS handle of its own, and events order one after the other. The
// host waits only for a download, or when its pinned memory for uploads is used up.
#include <algorithm>
#include <string>

#include "kernels/algebra.h"
#include "kernels/cuda/cublas.h"
#include "kernels/cuda/row_rules.h"

namespace gpuidx::GPUIDX_SIMT {
namespace {

void check_cublas(cublasStatus_t status, const char* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw DeviceError(std::string("cuBLAS could not ") + action + ": " + cublas().describe(status));
}

class CudaStage final : public Stage {
 public:
  CudaStage(int ordinal, Precision precision) : ordinal_(ordinal) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
    reached_.reset(event);
    cublasHandle_t handle = nullptr;
    check_cublas(cublas().create(&handle), "start");
    handle_.reset(handle);
    check_cublas(cublas().set_stream(handle, stream_.handle()), "take a stream");
    if (precision == Precision::kTensorCores) {
      check_cublas(cublas().set_math_mode(handle, CUBLAS_TF32_TENSOR_OP_MATH), "use tensor cores");
    }
  }

  // A job may change threads between calls.
  const Stream& stream() const {
    use_device(ordinal_);
    return stream_;
  }

  // To cuBLAS, whose matrices go by columns, ours are their transposes: (AB)' = B'A'.
  void multiply(const Product& product) override {
    const auto& [left, right, result, kept] = product;
    const auto way = [](const Factor& factor) {
      return factor.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    };
    const float one = 1;
    use_device(ordinal_);
    check_cublas(
        cublas().sgemm(handle_.get(), way(right), way(left), result.columns, result.rows,
                       left.columns(), &one, right.matrix.data, right.matrix.stride,
                       left.matrix.data, left.matrix.stride, &kept, result.data, result.stride),
        "multiply");
  }

  void apply(std::uint32_t rows, const RowRule& rule) override {
    apply_to_rows(stream(), rule, rows);
  }

  void for_ranges(std::uint32_t rows, const RowsJob& job) override { job(*this, 0, rows); }

  void wait_for(const CudaStage& other) const {
    check(cudaEventRecord(other.reached_.get(), other.stream().handle()), "record an event");
    check(cudaStreamWaitEvent(stream_.handle(), other.reached_.get(), 0), "wait for an event");
  }

 private:
  struct Destroy {
    void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
    void operator()(cublasHandle_t handle) const { cublas().destroy(handle); }
  };

  int ordinal_;
  Stream stream_;
  std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, Destroy> reached_;
  std::unique_ptr<std::remove_pointer_t<cublasHandle_t>, Destroy> handle_;
};

class CudaAlgebra final : public Algebra {
 public:
  CudaAlgebra(int ordinal, Precision precision)
      : ordinal_(ordinal), recurrent_(ordinal, precision), output_(ordinal, precision) {
    staging_.reset(kStagingBytes);
  }

  ~CudaAlgebra() override { cudaSetDevice(ordinal_); }

  Stage& recurrent_stage() override { return recurrent_; }
  Stage& output_stage() override { return output_; }
  bool is_pipelined() const override { return true; }

  void hand_over(Stage& from) override {
    &from == &recurrent_ ? output_.wait_for(recurrent_) : recurrent_.wait_for(output_);
  }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    const Stream& stream = recurrent_.stream();
    const auto release = [ordinal = ordinal_](void* memory) {
      cudaSetDevice(ordinal);
      DeviceMemory()(memory);
    };
    std::shared_ptr<void> memory(DeviceMemory::allocate(bytes), release);
    check(cudaMemsetAsync(memory.get(), 0, bytes, stream.handle()), "fill memory");
    return memory;
  }

  std::shared_ptr<float> mirror(std::span<float> values) override {
    auto copy = std::static_pointer_cast<float>(allocate(values.size_bytes()));
    upload(std::as_bytes(values), copy.get());
    return copy;
  }

  void upload(std::span<const std::byte> from, void* to) override {
    const Stream& stream = recurrent_.stream();
    for (std::size_t done = 0; done < from.size();) {
      if (staged_ == kStagingBytes) finish();
      const std::size_t bytes = std::min(from.size() - done, kStagingBytes - staged_);
      std::byte* const pinned = staging_.span().data() + staged_;
      std::ranges::copy(from.subspan(done, bytes), pinned);
      stream.copy(static_cast<std::byte*>(to) + done, pinned, bytes, cudaMemcpyHostToDevice);
      staged_ += bytes;
      done += bytes;
    }
  }

  void download(const void* from, std::span<std::byte> to) override {
    recurrent_.stream().copy(to.data(), from, to.size(), cudaMemcpyDeviceToHost);
    finish();
  }

 private:
  static constexpr std::size_t kStagingBytes = std::size_t{4} << 20;

  void finish() {
    recurrent_.stream().synchronize();
    staged_ = 0;
  }

  int ordinal_;
  CudaStage recurrent_;
  CudaStage output_;
  PinnedArray<std::byte> staging_;
  std::size_t staged_ = 0;
};

}  // namespace
}  // namespace gpuidx::GPUIDX_SIMT

namespace gpuidx {

std::unique_ptr<Algebra> make_cuda_algebra(const Gpu& gpu, Precision precision) {
  GPUIDX_SIMT::use_device(gpu.ordinal);
  return std::make_unique<GPUIDX_SIMT::CudaAlgebra>(gpu.ordinal, precision);
}

}  // namespace gpuidx
