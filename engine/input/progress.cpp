#include "engine/input/progress.h"

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#include "engine/input/hash_avx2.h"

namespace gpuidx {

struct Progress::HashState : XXH3_state_t {};

Progress::Progress() : state_(std::make_unique<HashState>()) { XXH3_128bits_reset(state_.get()); }

Progress::~Progress() = default;

void Progress::pass(std::string_view bytes, std::uint64_t distance) {
  offset_ += distance;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) {
    return update_hash_avx2(state_.get(), bytes.data(), bytes.size());
  }
#endif
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
}

Hash128 Progress::hash() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
  return {hash.low64, hash.high64};
}

}  // namespace gpuidx
