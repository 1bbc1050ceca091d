#include "engine/api/vectors.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "engine/require.h"
#include "engine/vectors/vector_reader.h"

namespace gpuidx {
namespace {

WordVectors copy_rows(const VectorRows& rows) {
  require_range("--dim", rows.dimension, 1, kMaxDimension);
  WordVectors vectors(rows.dimension);
  std::vector<float> values(rows.dimension);
  for (std::uint32_t row = 0; row < rows.count; ++row) {
    const std::string_view word = rows.get(row, values);
    require_finite(word, values);
    vectors.add(word, values);
    if (vectors.size() == row) throw UsageError(fmt::format("'{}' is listed twice", word));
  }
  return vectors;
}

VectorRows first_rows(const WordVectors& vectors, std::uint64_t most) {
  return {static_cast<std::uint32_t>(std::min<std::uint64_t>(vectors.size(), most)),
          vectors.dimension(), [&vectors](WordId word, std::span<float> values) {
            std::ranges::copy(vectors.row(word), values.begin());
            return vectors.words()[word];
          }};
}

template <class Options, class Train>
Vectors train_in_memory(Options& options, Train train) {
  TrainingOptions& training = options.training;
  if (training.output.empty()) training.output = kNoOutput;
  std::optional<Vectors> vectors;
  training.receive = [&](const VectorRows& rows) { vectors.emplace(rows, training.resources); };
  train();
  return vectors.value();
}

}  // namespace

struct Vectors::State {
  WordVectors vectors;
  unsigned threads;
  std::once_flag has_coarse_rows{};
  std::optional<CoarseRows> coarse_rows{};
};

Vectors::Vectors(WordVectors vectors, const Resources& resources)
    : state_(new State{std::move(vectors), resources.thread_count()}) {}

Vectors::Vectors(const VectorRows& rows, const Resources& resources)
    : Vectors(copy_rows(rows), resources) {}

Vectors Vectors::load(const std::string& path, const Resources& resources, std::uint64_t max_size) {
  if (max_size == 0) throw UsageError("--max-size must be 1 or more");
  return {read_vectors(path, resources, max_size), resources};
}

void Vectors::save(const std::string& path) const {
  for (WordId word = 0; word < words().size(); ++word) {
    if (words()[word].empty() || words()[word].find_first_of(" \t\r\n") != std::string_view::npos) {
      throw FileError(
          fmt::format("{}: word2vec's formats cannot hold the word '{}'", path, words()[word]));
    }
  }
  Output out(path);
  write_vectors(first_rows(state_->vectors, words().size()), layout_for(path), out);
  out.commit();
}

const StringList& Vectors::words() const { return state_->vectors.words().words(); }

std::uint32_t Vectors::dimension() const { return state_->vectors.dimension(); }

std::span<const float> Vectors::values() const {
  return {state_->vectors.row(0).data(), std::size_t{words().size()} * dimension()};
}

std::optional<WordId> Vectors::find(std::string_view word) const {
  return state_->vectors.words().find(word);
}

std::vector<Neighbour> Vectors::similar(std::span<const std::string> plus,
                                        std::span<const std::string> minus,
                                        std::uint64_t count) const {
  if (plus.empty()) throw UsageError("name a word");
  State& state = *state_;
  std::call_once(state.has_coarse_rows,
                 [&] { state.coarse_rows.emplace(values(), dimension(), state.threads); });
  return find_neighbours(state.vectors, plus, minus, count, state.threads, &*state.coarse_rows);
}

std::vector<TestFigure> Vectors::evaluate(const VectorTestOptions& tests,
                                          std::uint64_t max_size) const {
  const VectorTests chosen(tests);
  WordVectors units = copy_rows(first_rows(state_->vectors, max_size));
  units.normalize(state_->threads);
  return chosen.judge(units, state_->threads);
}

Vectors train(const Index& index, Word2vecOptions options, const TrainingObserver& observer) {
  return train_in_memory(options, [&] { train_word2vec(index.snapshot(), options, observer); });
}

Vectors train(const Index& index, GloveOptions options, const GloveObserver& observer) {
  return train_in_memory(options, [&] { train_glove(index.snapshot(), options, observer); });
}

}  // namespace gpuidx
