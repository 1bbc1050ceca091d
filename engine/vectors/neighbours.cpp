#include "engine/vectors/neighbours.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include "engine/input/utf8.h"
#include "engine/text/fold.h"
#include "kernels/common/parallel.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kValuesThatRepayThread = 1 << 20;

WordId look_up(const Vocabulary& words, const std::string& word) {
  for (const std::string& spelling : {word, folded_word(word, true), folded_word(word, false)}) {
    if (const std::optional<WordId> found = words.find(spelling)) return *found;
  }
  throw std::out_of_range(fmt::format(
      "'{}' has no vector; it may be a stop word, too rare, or there only as its stem", word));
}

void copy_normalized(std::span<const float> row, std::span<float> unit) {
  std::ranges::copy(row, unit.begin());
  normalize(unit);
}

struct Target {
  std::vector<float> direction;
  std::vector<WordId> given;  // sorted
};

Target aim_at(const WordVectors& vectors, std::span<const std::string> plus,
              std::span<const std::string> minus) {
  std::vector<float> sum(vectors.dimension());
  std::vector<float> unit(sum.size());
  std::vector<WordId> given;
  for (const auto& [words, sign] : {std::pair{plus, 1.0F}, std::pair{minus, -1.0F}}) {
    for (const std::string& word : words) {
      copy_normalized(vectors.row(given.emplace_back(look_up(vectors.words(), word))), unit);
      for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += sign * unit[i];
    }
  }
  if (dot(sum, sum) == 0) throw std::domain_error("the words' vectors add up to zero");
  normalize(sum);
  std::ranges::sort(given);
  return {std::move(sum), std::move(given)};
}

bool is_nearer(const Neighbour& a, const Neighbour& b) {
  return std::pair(-a.cosine, a.word) < std::pair(-b.cosine, b.word);
}

// The best of the words in [first, end), in no order.
std::vector<Neighbour> nearest_among(const WordVectors& vectors, WordId first, WordId end,
                                     const Target& target, std::uint64_t count,
                                     const CoarseRows* coarse) {
  std::vector<Neighbour> heap;  // the farthest on top
  std::vector<float> unit(vectors.dimension());
  const auto try_word = [&](WordId word) {
    if (!std::ranges::binary_search(target.given, word)) {
      copy_normalized(vectors.row(word), unit);
      heap.push_back({word, dot(target.direction, unit)});
      std::ranges::push_heap(heap, is_nearer);
    }
    if (heap.size() > count) {
      std::ranges::pop_heap(heap, is_nearer);
      heap.pop_back();
    }
    return heap.size() == count ? heap.front().cosine : CoarseRows::kAnyCosine;
  };
  if (coarse != nullptr) {
    coarse->sift(target.direction, first, end, try_word);
  } else {
    for (WordId word = first; word < end; ++word) try_word(word);
  }
  return heap;
}

}  // namespace

std::string folded_word(std::string_view word, bool keep_case) {
  std::string folded(word);
  if (is_utf8(word)) fold(word, keep_case, folded);
  return folded;
}

std::vector<Neighbour> find_neighbours(const WordVectors& vectors,
                                       std::span<const std::string> plus,
                                       std::span<const std::string> minus, std::uint64_t count,
                                       unsigned threads, const CoarseRows* coarse) {
  const Target target = aim_at(vectors, plus, minus);
  if (count == 0) return {};
  const std::uint64_t size = vectors.size();
  const std::uint64_t parts =
      std::clamp<std::uint64_t>(size * vectors.dimension() / kValuesThatRepayThread, 1, threads);
  std::vector<std::vector<Neighbour>> found(parts);
  run_in_parallel(parts, parts, [&](std::size_t part) {
    found[part] = nearest_among(vectors, size * part / parts, size * (part + 1) / parts, target,
                                count, coarse);
  });
  auto nearest = found | std::views::join | std::ranges::to<std::vector>();
  std::ranges::sort(nearest, is_nearer);
  nearest.resize(std::min<std::uint64_t>(count, nearest.size()));
  return nearest;
}

}  // namespace gpuidx
