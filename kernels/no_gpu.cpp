// kernels/gpu.h for a build without the CUDA toolkit.
#include "kernels/algebra.h"
#include "kernels/gpu.h"
#include "kernels/word2vec_trainer.h"

namespace gpuidx {

GpuSearch find_gpus(const std::function<void(std::vector<Gpu>&)>& /*narrow*/) {
  return {{}, "this gpuidx was built without the CUDA toolkit"};
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps the options
std::unique_ptr<Inverter> make_cuda_inverter(InverterOptions /*options*/, const Gpu& /*gpu*/,
                                             std::size_t /*device_bytes*/) {
  throw DeviceError(find_gpus().why_none);
}

std::unique_ptr<PhraseScanner> make_cuda_phrase_scanner(const PhraseAutomaton& /*automaton*/,
                                                        const Gpu& /*gpu*/,
                                                        std::size_t /*device_bytes*/) {
  throw DeviceError(find_gpus().why_none);
}

std::unique_ptr<PairCounter> make_cuda_pair_counter(const PairCounterOptions& /*options*/,
                                                    const Gpu& /*gpu*/) {
  throw DeviceError(find_gpus().why_none);
}

std::unique_ptr<GloveTrainer> make_cuda_glove_trainer(const GloveArrays& /*arrays*/, float /*rate*/,
                                                      std::uint32_t /*warps*/, const Gpu& /*gpu*/,
                                                      std::size_t /*spare_bytes*/) {
  throw DeviceError(find_gpus().why_none);
}

std::unique_ptr<Word2vecTrainer> make_cuda_word2vec(const Word2vecJob& /*job*/, const Gpu& /*gpu*/,
                                                    unsigned /*threads*/) {
  throw DeviceError(find_gpus().why_none);
}

std::unique_ptr<Algebra> make_cuda_algebra(const Gpu& /*gpu*/, Precision /*precision*/) {
  throw DeviceError(find_gpus().why_none);
}

}  // namespace gpuidx
