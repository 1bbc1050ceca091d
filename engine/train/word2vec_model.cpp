#include "engine/train/word2vec_model.h"

#include <algorithm>

#include "kernels/common/parallel.h"

namespace gpuidx {

Word2vecModel::Word2vecModel(const Word2vecShape& shape, std::uint64_t seed, unsigned threads)
    : shape_(shape), values_(bytes(shape) / sizeof(float)) {
  const float scale = 0x1p-31F / static_cast<float>(shape.dimension);
  run_in_parallel(threads, threads, [&](std::size_t part) {
    const std::size_t first = shape.words * part / threads;
    const std::size_t end = shape.words * (part + 1) / threads;
    std::uint64_t counter = mix_bits(~seed) + first * shape.dimension;
    for (std::size_t word = first; word < end; ++word) {
      for (float& value : values().subspan(word * shape.stride(), shape.dimension)) {
        value = static_cast<float>(static_cast<std::int32_t>(mix_bits(++counter))) * scale;
      }
    }
    // These are zero already, but a GPU's upload would fault their pages in on one thread.
    std::ranges::fill(output().subspan(first * shape.stride(), (end - first) * shape.stride()), 0);
  });
}

Word2vecModel::Word2vecModel(const Word2vecModel& other)
    : shape_(other.shape_), values_(other.values().size()) {
  std::ranges::copy(other.values(), values_.data());
}

bool Word2vecModel::is_trained() const {
  return std::ranges::any_of(output(), [](float value) { return value != 0; });
}

Word2vecJob Word2vecModel::job(const WordSampling& sampling) const {
  return {shape_,         values_.data(),   output().data(), sampling.keep_up_to,
          sampling.noise, sampling.updates, sampling.windows};
}

}  // namespace gpuidx
