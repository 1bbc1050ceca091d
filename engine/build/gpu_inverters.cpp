#include "engine/build/gpu_inverters.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "kernels/cpu/huge_array.h"

namespace gpuidx {
namespace {

// An inverter has no use for more than the first, and its smallest batches fit in the second.
constexpr std::size_t kLargestGpuShare = std::size_t{2} << 30;
constexpr std::size_t kSmallestGpuShare = std::size_t{1} << 20;

constexpr std::uint64_t kSegmentsBeforeGrowing = 16;

// The text that is kept takes host memory that the CPU's inverter would have had for each entry.
constexpr std::size_t kKeptBytesPerEntry = 10;

}  // namespace

// One GPU, as its inverters share it. Any thread may use it.
class SharedGpu {
 public:
  SharedGpu(Gpu gpu, std::size_t share)
      : gpu_(std::move(gpu)), first_share_(within_limits(share)), share_(first_share_) {}

  const Gpu& gpu() const { return gpu_; }

  // The device memory that an inverter may take.
  std::size_t share() const {
    const std::lock_guard lock(mutex_);
    return share_;
  }

  // Several inverters may run out of the same share, which then shrinks once.
  void ran_out(std::size_t share) {
    const std::lock_guard lock(mutex_);
    share_ = std::min(share_, within_limits(share / 2));
    ++shortages_;
    fitted_ = 0;
  }

  // A shortage may pass, so the share grows back.
  void fitted() {
    const std::lock_guard lock(mutex_);
    if (++fitted_ % kSegmentsBeforeGrowing == 0) share_ = std::min(2 * share_, first_share_);
  }

  std::uint64_t shortages() const { return shortages_; }

 private:
  static std::size_t within_limits(std::size_t share) {
    return std::clamp(share, kSmallestGpuShare, kLargestGpuShare);
  }

  const Gpu gpu_;
  const std::size_t first_share_;
  mutable std::mutex mutex_;
  std::size_t share_;
  std::uint64_t fitted_ = 0;  // segments since the last shortage
  std::atomic<std::uint64_t> shortages_ = 0;
};

namespace {

// A copy of the batches in a segment.
class KeptBatches {
 public:
  std::size_t bytes() const { return bytes_; }

  void add(const TextBatch& batch) {
    char* const text = text_.reserve(bytes_ + batch.text.size());
    std::ranges::copy(batch.text, text + bytes_);
    bytes_ += batch.text.size();
    batches_.push_back({batch.text.size(), {batch.ends.begin(), batch.ends.end()}});
  }

  void add_to(Inverter& inverter) const {
    for (const char* text = text_.data(); const Batch& batch : batches_) {
      inverter.add({{text, batch.bytes}, batch.ends});
      text += batch.bytes;
    }
  }

  // Keeps the text's memory.
  void clear() {
    bytes_ = 0;
    batches_.clear();
  }

 private:
  struct Batch {
    std::size_t bytes;
    std::vector<std::uint32_t> ends;
  };

  HugeArray<char> text_;
  std::size_t bytes_ = 0;
  std::vector<Batch> batches_;
};

// The device's half-made segment is lost when it runs out of memory, and the input may be a pipe.
// So the segment's text stays on the host until it is packed.
class ShrinkingInverter final : public Inverter {
 public:
  ShrinkingInverter(InverterOptions options, std::shared_ptr<SharedGpu> gpu)
      : options_(std::move(options)), gpu_(std::move(gpu)) {}

  bool full() const override {
    if (!is_open_) return false;
    return inverter_->full() || kept_.bytes() >= kKeptBytesPerEntry * options_.max_entries;
  }

  void add(const TextBatch& batch) override {
    if (!is_open_) open_segment();
    try {
      inverter_->add(batch);
      if (!is_on_cpu_) kept_.add(batch);
    } catch (const DeviceMemoryError&) {
      move_to_cpu();
      inverter_->add(batch);
    }
  }

  PackedSegment finish() override {
    if (!is_open_) open_segment();
    is_open_ = false;
    try {
      const PackedSegment segment = inverter_->finish();
      if (!is_on_cpu_) gpu_->fitted();
      return segment;
    } catch (const DeviceMemoryError&) {
      move_to_cpu();
      return inverter_->finish();
    }
  }

 private:
  void open_segment() {
    is_open_ = true;
    kept_.clear();
    if (!is_on_cpu_ && share_ == gpu_->share()) return;
    inverter_.reset();
    share_ = gpu_->share();
    is_on_cpu_ = false;
    try {
      inverter_ = make_cuda_inverter(options_, gpu_->gpu(), share_);
    } catch (const DeviceMemoryError&) {
      move_to_cpu();
    }
  }

  void move_to_cpu() {
    gpu_->ran_out(share_);
    inverter_.reset();
    inverter_ = make_cpu_inverter(options_);
    is_on_cpu_ = true;
    std::exchange(kept_, {}).add_to(*inverter_);
  }

  const InverterOptions options_;
  const std::shared_ptr<SharedGpu> gpu_;
  std::size_t share_ = 0;  // that the last inverter on the GPU was given
  std::unique_ptr<Inverter> inverter_;
  bool is_open_ = false;
  bool is_on_cpu_ = false;
  KeptBatches kept_;
};

}  // namespace

struct GpuInverters::Roster {
  std::mutex mutex;
  std::vector<std::shared_ptr<SharedGpu>> gpus;  // each also owned by its inverters
};

GpuInverters::GpuInverters(const GpuSet& gpus, unsigned threads)
    : roster_(std::make_shared<Roster>()) {
  const std::size_t most_each = (threads + gpus.gpus.size() - 1) / gpus.gpus.size();
  for (const Gpu& gpu : gpus.gpus) {
    roster_->gpus.push_back(std::make_shared<SharedGpu>(gpu, gpus.batch_bytes(gpu) / most_each));
  }
}

std::unique_ptr<Inverter> GpuInverters::operator()(InverterOptions options) const {
  const std::lock_guard lock(roster_->mutex);
  const auto owners = [](const std::shared_ptr<SharedGpu>& gpu) { return gpu.use_count(); };
  return std::make_unique<ShrinkingInverter>(std::move(options),
                                             *std::ranges::min_element(roster_->gpus, {}, owners));
}

std::string GpuInverters::shortages() const {
  std::vector<std::string> notes;
  for (const std::shared_ptr<SharedGpu>& gpu : roster_->gpus) {
    if (gpu->shortages() == 0) continue;
    notes.push_back(fmt::format("GPU {} ran out of memory, and the CPU made {} of its segments",
                                gpu->gpu().ordinal, gpu->shortages()));
  }
  return fmt::format("{}", fmt::join(notes, "; "));
}

}  // namespace gpuidx
