// The two stages are the pipeline of Li et al. (2014). On a GPU a window goes through it like this:
//
//   recurrent stage   steps 1-4 | steps 5-8 | ...        | backward through time | update
//   output stage                | steps 1-4 | steps 5-8  | the words' gradients  |
#include "engine/language/network_trainer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/common/permutation.h"

namespace gpuidx {
namespace {

// An estimate, not measured on a GPU: fewer steps overlap sooner, and make smaller products.
constexpr std::uint32_t kPipelinedSteps = 4;

std::uint32_t most_active_rows(const NetworkShape& shape, std::uint32_t strata, WindowSize size) {
  return 2 * shape.gates() + std::min(shape.words, strata + 2 * size.rows());
}

}  // namespace

std::uint64_t NetworkTrainer::bytes(const NetworkShape& shape, std::uint32_t strata,
                                    WindowSize size) {
  const std::uint64_t rows =
      most_active_rows(shape, strata, size) + (strata < shape.words ? strata : 0);
  const std::uint64_t logits = std::uint64_t{size.rows()} * NetworkShape::stride_of(strata);
  return Recurrence::bytes(shape, size) + (rows * (shape.stride() + 8) + logits) * sizeof(float);
}

NetworkTrainer::NetworkTrainer(Algebra& algebra, const NetworkShape& shape,
                               const WordStrata& strata, std::span<float> state, WindowSize size)
    : algebra_(algebra),
      recurrent_(algebra.recurrent_stage()),
      output_(algebra.output_stage()),
      space_(algebra),
      shape_(shape),
      strata_(strata),
      size_(size),
      host_state_(state),
      uses_by_word_(shape.words),
      state_(space_.mirror(state)),
      recurrence_(algebra, shape, state_, size),
      candidates_(strata.is_full() ? shape.word_rows(state_)
                                   : space_.wider_matrix(strata.size(), shape.hidden)),
      logits_(space_.matrix(size.rows(), strata.size())),
      gradients_(space_.wider_matrix(most_active_rows(shape, strata.size(), size), shape.hidden)),
      biases_(space_.array<float>(strata.size())),
      log_sizes_(space_.array<float>(strata.size())),
      target_slopes_(space_.array<float>(size.rows())),
      losses_(space_.array<float>(size.rows())),
      row_norms_(space_.array<float>(gradients_.rows)),
      norm_(space_.array<float>(1)),
      ids_(space_.array<std::uint32_t>(gradients_.rows)),
      target_strata_(space_.array<std::uint32_t>(size.rows())),
      starts_(space_.array<std::uint32_t>(gradients_.rows)),
      uses_(space_.array<std::uint32_t>(2 * size.rows())) {
  std::vector<float> log_sizes(strata.size());
  for (std::uint32_t i = 0; i < strata.size(); ++i) log_sizes[i] = std::log(strata.words_in(i));
  space_.upload(log_sizes, log_sizes_);
}

void NetworkTrainer::find_gradients(const TextWindow& window, float dropout, std::uint64_t key) {
  const std::uint64_t masks = mix_bits(~key);
  const Dropout of_inputs(dropout, masks);
  recurrence_.read_weights();
  recurrence_.begin(window, of_inputs, Dropout(dropout, masks >> 32));
  choose_rows(window, key);
  algebra_.hand_over(recurrent_);
  gather_candidates();

  const std::uint32_t stretch = algebra_.is_pipelined() ? kPipelinedSteps : window.steps();
  for (std::uint32_t step = 0; step < window.steps(); step += stretch) {
    const std::uint32_t steps = std::min(stretch, window.steps() - step);
    recurrence_.advance(step, steps);
    algebra_.hand_over(recurrent_);
    predict(step * window.streams, steps * window.streams);
  }
  algebra_.hand_over(output_);

  const std::uint32_t gate_rows = 2 * shape_.gates();
  const Matrix of_words = gradients_.slice(gate_rows, active_.size() - gate_rows);
  output_.multiply({transposed(logits_.slice(0, window.rows())), recurrence_.outputs(),
                    of_words.slice(0, strata_.size())});
  recurrence_.backward(gradients_.slice(0, gate_rows));
  recurrence_.carry();
  algebra_.hand_over(output_);
  recurrent_.apply(of_words.rows, CollectWordSlopes{of_words, strata_.size(), starts_, uses_,
                                                    recurrence_.input_slopes(), of_inputs,
                                                    recurrence_.outputs(), target_slopes_});
}

void NetworkTrainer::choose_rows(const TextWindow& window, std::uint64_t key) {
  std::vector<WordId> drawn(strata_.size());
  for (std::uint32_t i = 0; i < drawn.size(); ++i) drawn[i] = strata_.draw(i, key);
  std::vector<WordId> uses(recurrence_.input_words().begin(), recurrence_.input_words().end());
  uses.insert(uses.end(), window.targets.begin(), window.targets.end());
  uses_by_word_.group(uses, drawn);
  space_.upload(uses_by_word_.starts, starts_);
  space_.upload(uses_by_word_.members, uses_);

  active_.resize(2 * shape_.gates());
  std::iota(active_.begin(), active_.end(), shape_.words);
  active_.insert(active_.end(), uses_by_word_.words.begin(), uses_by_word_.words.end());
  space_.upload(active_, ids_);

  std::vector<std::uint32_t> target_strata;
  for (const WordId target : window.targets) target_strata.push_back(strata_.stratum_of(target));
  space_.upload(target_strata, target_strata_);
}

void NetworkTrainer::gather_candidates() {
  const std::uint32_t count = strata_.size();
  if (!strata_.is_full()) {
    output_.apply(count, GatherRows{shape_.all(state_), ids_ + 2 * shape_.gates(), candidates_});
  }
  output_.apply(count,
                GatherRows{candidates_.band(shape_.hidden, 1), nullptr, as_column(biases_, count)});
}

void NetworkTrainer::predict(std::uint32_t first, std::uint32_t count) {
  const Matrix vectors = candidates_.band(0, shape_.hidden);
  const Matrix logits = logits_.slice(first, count);
  const Matrix outputs = recurrence_.outputs().slice(first, count);
  const Matrix slopes = recurrence_.output_slopes().slice(first, count);
  output_.multiply({outputs.band(0, shape_.hidden), transposed(vectors), logits});
  output_.apply(count, SoftmaxLoss{.logits = logits,
                                   .biases = biases_,
                                   .log_sizes = log_sizes_,
                                   .targets = recurrence_.targets() + first,
                                   .strata = target_strata_ + first,
                                   .words = shape_.word_rows(state_),
                                   .outputs = outputs,
                                   .weight = 1.0F / recurrence_.outputs().rows,
                                   .losses = losses_ + first,
                                   .target_slopes = target_slopes_ + first,
                                   .output_slopes = slopes});
  output_.multiply({logits, vectors, slopes, 1});
}

void NetworkTrainer::update(const UpdateSettings& settings) {
  const Matrix gradients = gradients_.slice(0, active_.size());
  recurrent_.apply(gradients.rows, MeasureRows{gradients, row_norms_});
  recurrent_.apply(1, MeasureRows{as_row(row_norms_, gradients.rows), norm_});
  const auto filled = [&](double decay) { return 1 - std::pow(decay, settings.number); };
  const double correction =
      std::sqrt(filled(AdamUpdate::kSquareDecay)) / filled(AdamUpdate::kMeanDecay);
  recurrent_.apply(gradients.rows,
                   AdamUpdate{.gradients = gradients,
                              .ids = ids_,
                              .weights = shape_.all(state_),
                              .means = shape_.all(state_ + shape_.floats()),
                              .squares = shape_.all(state_ + 2 * shape_.floats()),
                              .norm = norm_,
                              .clip = settings.clip,
                              .step = static_cast<float>(settings.rate * correction),
                              .shrink = 1 - settings.decay});
}

double NetworkTrainer::take_loss() {
  std::vector<float> losses(size_.rows());
  space_.download(losses_, losses);
  fill(recurrent_, as_row(losses_, size_.rows()), 0);
  return std::accumulate(losses.begin(), losses.end(), 0.0);
}

void NetworkTrainer::fetch_state() { space_.download(state_, host_state_); }

std::vector<float> NetworkTrainer::fetch_gradients() {
  std::vector<float> gradients(shape_.floats());
  for (std::uint32_t row = 0; row < active_.size(); ++row) {
    space_.download(gradients_[row],
                    {shape_.all(gradients.data())[active_[row]], gradients_.columns});
  }
  return gradients;
}

}  // namespace gpuidx
