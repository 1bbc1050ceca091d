#pragma once

#include <cstddef>
#include <functional>

namespace gpuidx {

// Items of a stream pass through three stages. Each lives in one of the caller's slots, which no
// other item takes until it has been delivered.
struct PipelineStages {
  std::function<bool(std::size_t slot)> read;  // one at a time; false at the end
  std::function<void(std::size_t slot, unsigned worker)> work;
  std::function<void(std::size_t slot)> deliver;  // one at a time, in the order of reading
};

// Workers are numbered below `threads`. An exception stops the stream, and is thrown here.
void run_pipeline(std::size_t slots, unsigned threads, const PipelineStages& stages);

}  // namespace gpuidx
