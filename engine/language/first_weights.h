// What training starts from.
#pragma once

#include <cstdint>
#include <span>

#include "engine/language/network_shape.h"
#include "engine/vectors/word_vectors.h"

namespace gpuidx {

// Small random weights, and biases that predict each word by its count. `weights` start as zeros.
void draw_first_weights(const NetworkShape& shape, std::span<const std::uint64_t> counts,
                        std::uint64_t seed, float* weights);

// Gives the words that have vectors those, centred and scaled, as their first weights. The vectors
// have at most shape.hidden dimensions. Returns how many words had one.
std::uint32_t adopt_vectors(const WordVectors& vectors, const Vocabulary& vocabulary,
                            const NetworkShape& shape, float* weights);

}  // namespace gpuidx
