// The CUDA phrase scanner with its tuning laid open, for tests. Includes nothing of CUDA.
#pragma once

#include <cstdint>
#include <memory>

#include "kernels/cuda/inverter.h"
#include "kernels/phrase_scanner.h"

namespace gpuidx {

// No setting changes the result.
struct PhraseScanTuning {
  std::uint32_t batch_entries = 1U << 23;  // the stream goes to the device in about this many
  std::uint32_t chunk_entries = 64;        // a thread's share of the walk, at the least
  std::uint32_t tally_blocks = 512;        // each takes four bytes for every phrase
};

namespace GPUIDX_SIMT {

std::unique_ptr<PhraseScanner> make_phrase_scanner(const PhraseAutomaton& automaton, int ordinal,
                                                   const PhraseScanTuning& tuning);

}  // namespace GPUIDX_SIMT
}  // namespace gpuidx
