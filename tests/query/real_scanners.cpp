#include "kernels/gpu.h"
#include "tests/query/scanners.h"

namespace gpuidx::test {

std::vector<Scanner> scanners() {
  std::vector<Scanner> all{{"cpu", make_cpu_phrase_scanner}};
  const GpuSearch search = find_gpus();
  if (search.gpus.empty()) {
    all.push_back({"gpu_absent", nullptr, search.why_none});
    return all;
  }
  const Gpu gpu = search.gpus.front();
  all.push_back({"gpu_default", [gpu](const PhraseAutomaton& automaton) {
                   return make_cuda_phrase_scanner(automaton, gpu, gpu.free_bytes / 2);
                 }});
#ifdef GPUIDX_HAS_CUDA
  all.push_back({"gpu_small", [gpu](const PhraseAutomaton& automaton) {
                   return on_gpu::make_phrase_scanner(automaton, gpu.ordinal, kSmallScan);
                 }});
#endif
  return all;
}

}  // namespace gpuidx::test
