#include "engine/vectors/neighbours.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "engine/input/utf8.h"
#include "engine/text/fold.h"

namespace gpuidx {
namespace {

WordId look_up(const Vocabulary& words, const std::string& word) {
  for (const std::string& spelling : {word, folded_word(word, true), folded_word(word, false)}) {
    if (const std::optional<WordId> found = words.find(spelling)) return *found;
  }
  throw std::out_of_range(fmt::format(
      "'{}' has no vector; it may be a stop word, too rare, or there only as its stem", word));
}

}  // namespace

std::string folded_word(std::string_view word, bool keep_case) {
  std::string folded(word);
  if (is_utf8(word)) fold(word, keep_case, folded);
  return folded;
}

std::vector<Neighbour> find_neighbours(const WordVectors& vectors,
                                       std::span<const std::string> plus,
                                       std::span<const std::string> minus, std::uint64_t count) {
  std::vector<float> query(vectors.dimension());
  std::vector<bool> is_given(vectors.size());
  for (const auto& [words, sign] : {std::pair{plus, 1.0F}, std::pair{minus, -1.0F}}) {
    for (const std::string& word : words) {
      const WordId id = look_up(vectors.words(), word);
      is_given[id] = true;
      for (std::size_t i = 0; i < query.size(); ++i) query[i] += sign * vectors.row(id)[i];
    }
  }
  if (dot(query, query) == 0) throw std::domain_error("the words' vectors add up to zero");
  normalize(query);

  std::vector<Neighbour> found;
  found.reserve(vectors.size());
  for (WordId word = 0; word < vectors.size(); ++word) {
    if (!is_given[word]) found.push_back({word, dot(query, vectors.row(word))});
  }
  count = std::min<std::uint64_t>(count, found.size());
  std::ranges::partial_sort(found, found.begin() + count, {}, [](const Neighbour& neighbour) {
    return std::pair(-neighbour.cosine, neighbour.word);
  });
  found.resize(count);
  return found;
}

}  // namespace gpuidx
