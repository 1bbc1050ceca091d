// The inverter suite's real devices: each SIMD target of this processor, and the first GPU.
#include "tests/kernels/devices.h"

#include <hwy/targets.h>

#include <utility>

#include "kernels/gpu.h"

namespace gpuidx::test {
namespace {

void add_cpu(std::vector<Device>& all) {
  hwy::SetSupportedTargetsForTest(0);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    all.push_back(
        {std::string("cpu_") + hwy::TargetName(target), [target](InverterOptions options) {
           hwy::SetSupportedTargetsForTest(target);
           return make_cpu_inverter(std::move(options));
         }});
    all.back().make_word2vec = [target](const Word2vecJob& job, unsigned threads) {
      hwy::SetSupportedTargetsForTest(target);
      return make_cpu_word2vec(job, threads);
    };
  }
}

void add_gpu(std::vector<Device>& all) {
  const GpuSearch search = find_gpus();
  if (search.gpus.empty()) {
    all.push_back({"gpu_absent", nullptr, search.why_none});
    return;
  }
  const Gpu gpu = search.gpus.front();
  all.push_back({"gpu_default", [gpu](InverterOptions options) {
                   return make_cuda_inverter(std::move(options), gpu, gpu.free_bytes / 2);
                 }});
#ifdef GPUIDX_HAS_CUDA
  const auto tuned = [gpu](const CudaTuning& tuning) {
    return [=](InverterOptions options) {
      return on_gpu::make_inverter(std::move(options), gpu.ordinal, tuning);
    };
  };
  all.push_back({"gpu_small", tuned(small_tuning())});
  all.push_back({"gpu_colliding", tuned(colliding_tuning())});
  all.back().make_word2vec = [gpu](const Word2vecJob& job, unsigned warps) {
    return on_gpu::make_word2vec(job, gpu.ordinal, 2, with_warps(warps));
  };
#endif
}

}  // namespace

std::vector<Device> devices() {
  std::vector<Device> all;
  add_cpu(all);
  add_gpu(all);
  return all;
}

}  // namespace gpuidx::test
