#include "kernels/cuda/kernel.h"
#include "kernels/cuda/runs.h"

namespace gpuidx::GPUIDX_SIMT {

void RunReducer::start(const Stream& stream, std::uint32_t terms) {
  stream.zeroed(list_sizes_, terms);
  places_.reset(0);
  postings_.reset(0);
  ends_.clear();
}

void RunReducer::add(Stream& stream, const Pairs& sorted) {
  const std::uint32_t size = sorted.keys.size();
  const Numbers numbers = lay_out(stream, run_numbers_, size, [=] __device__(std::uint32_t i) {
    return opens_list(sorted.keys, i) || sorted.values[i - 1] != sorted.values[i] ? 1U : 0U;
  });
  const std::uint32_t runs = stream.read_last(numbers);
  const Numbers starts = run_starts_.reset(runs + 1);
  for_each_index(stream, size + 1, [=] __device__(std::uint32_t i) {
    if (i == size || numbers[i] != numbers[i + 1]) starts[numbers[i]] = i;
  });

  const std::uint32_t begin = places_.size();
  const std::uint32_t end = ends_.emplace_back(begin + runs);
  const Numbers places = stream.resize(places_, end).slice(begin, end);
  const auto postings = stream.resize(postings_, end).slice(begin, end);
  const Numbers list_sizes = list_sizes_.span();
  for_each_index(stream, runs, [=] __device__(std::uint32_t run) {
    const std::uint32_t first = starts[run];
    const std::uint32_t last = starts[run + 1] - 1;
    const std::uint32_t place = sorted.keys[first];
    places[run] = place;
    postings[run] = {sorted.values[first], last + 1 - first};
    // A list's two ends give its size, with no atomic for the postings between them.
    if (opens_list(sorted.keys, first)) atomicSub(&list_sizes[place], run);
    if (closes_list(sorted.keys, last)) atomicAdd(&list_sizes[place], run + 1);
  });
}

}  // namespace gpuidx::GPUIDX_SIMT
