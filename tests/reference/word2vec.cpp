#include "tests/reference/word2vec.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace gpuidx::reference {
namespace {

using Row = Word2vec::Row;

struct Target {
  Row* row;
  bool is_centre;
  bool is_trained;
};

// What is scored, and where its change goes.
struct Context {
  const Row* row;
  Row* change;
};

void add(Row& to, double factor, const Row& from) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * from[i];
}

template <class T>
std::span<const T> group(const std::vector<T>& all, std::size_t first, std::size_t size) {
  return std::span(all).subspan(first, std::min(size, all.size() - first));
}

void train_tile(std::span<const Context> contexts, std::span<const Target> targets, double rate,
                Loss& loss) {
  std::vector<double> gains;
  for (const Context& context : contexts) {
    for (const Target& target : targets) {
      const Row& row = *context.row;
      const double score = std::inner_product(row.begin(), row.end(), target.row->begin(), 0.0);
      const double chance = 1 / (1 + std::exp(-score));
      gains.push_back(target.is_trained ? rate * ((target.is_centre ? 1 : 0) - chance) : 0);
      if (!target.is_trained) continue;
      loss.sum -= std::log(target.is_centre ? chance : 1 - chance);
      ++loss.terms;
    }
  }
  std::vector<Row> changes(targets.size(), Row(targets[0].row->size()));
  auto gain = gains.begin();
  for (const Context& context : contexts) {
    const Row before = *context.row;
    for (std::size_t k = 0; k < targets.size(); ++k, ++gain) {
      add(changes[k], *gain, before);
      add(*context.change, *gain, *targets[k].row);
    }
  }
  for (std::size_t k = 0; k < targets.size(); ++k) add(*targets[k].row, 1, changes[k]);
}

Loss train_window(Architecture architecture, const std::vector<Row*>& words,
                  const std::vector<Target>& targets, double rate) {
  Row mean(words[0]->size());
  Row change(mean.size());
  std::vector<Context> contexts;
  for (Row* word : words) {
    add(mean, 1.0 / words.size(), *word);
    contexts.push_back({word, word});
  }
  if (architecture == Architecture::kCbow) contexts = {{&mean, &change}};
  Loss loss;
  for (std::size_t c = 0; c < contexts.size(); c += 10) {
    for (std::size_t k = 0; k < targets.size(); k += 6) {
      train_tile(group(contexts, c, 10), group(targets, k, 6), rate, loss);
    }
  }
  for (Row* word : words) add(*word, 1, change);
  return loss;
}

}  // namespace

Word2vec::Word2vec(const Word2vecJob& given) : job(given) {
  for (std::size_t at = 0; input.size() < job.shape.words; at += job.shape.stride()) {
    input.emplace_back(job.input + at, job.input + at + job.shape.dimension);
    output.emplace_back(job.output + at, job.output + at + job.shape.dimension);
  }
}

void Word2vec::train(const TextBlock& block) {
  const Word2vecShape& shape = job.shape;
  const BlockChoices choices(block.key, block.entries.size());
  std::vector<WordId> kept;
  for (std::uint32_t i = 0; i < block.entries.size(); ++i) {
    const WordId word = block.entries[i];
    if (word == kBoundary || choices.keeps(i, job.keep_up_to[word])) kept.push_back(word);
  }
  for (std::size_t centre = 0; centre < kept.size(); ++centre) {
    if (kept[centre] == kBoundary) continue;
    std::vector<Row*> words;
    for (std::size_t other = 0; other < kept.size(); ++other) {
      const auto [low, high] = std::minmax(centre, other);
      if (low == high || high - low > choices.reach(centre, shape.window)) continue;
      if (std::count(&kept[low], &kept[high] + 1, kBoundary) > 0) continue;
      words.push_back(&input[kept[other]]);
    }
    if (words.empty()) continue;
    std::vector<Target> targets{{&output[kept[centre]], true, true}};
    for (std::uint32_t n = 0; n < shape.negatives; ++n) {
      const std::uint32_t draw = BlockChoices::noise_set(centre) * shape.negatives + n;
      const WordId word = choices.noise(draw, job.noise.data(), shape.words);
      targets.push_back({&output[word], false, word != kept[centre]});
    }
    const Loss window = train_window(shape.architecture, words, targets, block.rate);
    if (choices.measures_loss(centre)) loss = {loss.sum + window.sum, loss.terms + window.terms};
  }
}

}  // namespace gpuidx::reference
