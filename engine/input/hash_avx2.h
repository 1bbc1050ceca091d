#pragma once

#include <cstddef>

namespace gpuidx {

// XXH3_128bits_update for processors with AVX2. xxHash chooses its instructions when it is
// compiled, so this has a file and a compiler flag of its own.
void update_hash_avx2(void* state, const char* bytes, std::size_t size);

}  // namespace gpuidx
