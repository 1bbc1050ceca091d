#pragma once

#include <cstddef>
#include <functional>

namespace gpuidx {

// The cores that this process may use.
unsigned available_threads();

// Calls job(i) for each i below `count` on up to `threads` threads, the caller's among them. After
// an exception no new job begins, and it is thrown here once the others have ended.
void run_in_parallel(std::size_t count, unsigned threads,
                     const std::function<void(std::size_t)>& job);

}  // namespace gpuidx
