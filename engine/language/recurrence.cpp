#include "engine/language/recurrence.h"

namespace gpuidx {

std::uint64_t Recurrence::bytes(const NetworkShape& shape, WindowSize size) {
  constexpr std::uint64_t kHiddenMatrices = 7;
  const std::uint64_t gates = NetworkShape::stride_of(shape.gates());
  const std::uint64_t row = kHiddenMatrices * shape.stride() + 2 * gates;
  return (row * (size.rows() + size.streams) + gates * shape.hidden + shape.words) * sizeof(float);
}

Recurrence::Recurrence(Algebra& algebra, const NetworkShape& shape, float* weights, WindowSize size)
    : stage_(algebra.recurrent_stage()),
      space_(algebra),
      shape_(shape),
      words_(shape.word_rows(weights)),
      input_weights_(shape.input_rows(shape.gate_rows(weights))),
      state_weights_(shape.state_rows(shape.gate_rows(weights))),
      state_columns_(space_.matrix(shape.hidden, shape.gates())),
      groups_(shape.words),
      input_words_(space_.array<WordId>(size.rows())),
      group_of_row_(space_.array<std::uint32_t>(size.rows())),
      group_starts_(space_.array<std::uint32_t>(size.rows() + 1)),
      group_members_(space_.array<std::uint32_t>(size.rows())),
      targets_(space_.array<WordId>(size.rows())),
      inputs_(space_.wider_matrix(size.rows(), shape.hidden)),
      outputs_(space_.wider_matrix(size.rows(), shape.hidden)),
      input_slopes_(space_.matrix(size.rows(), shape.hidden)) {
  step_.streams = size.streams;
  step_.targets = targets_;
  step_.offers = space_.matrix(size.rows(), shape.gates());
  step_.offer_of = group_of_row_;
  step_.gates = space_.matrix(size.rows(), shape.gates());
  step_.outputs = outputs_.band(0, shape.hidden);
  step_.hidden = space_.matrix(size.rows() + size.streams, shape.hidden);
  step_.output_slopes = space_.matrix(size.rows(), shape.hidden);
  step_.hidden_slopes = space_.matrix(size.streams, shape.hidden);
  if (shape.cell == CellKind::kLstm) {
    step_.memory = space_.matrix(size.rows() + size.streams, shape.hidden);
    step_.squashed = space_.matrix(size.rows(), shape.hidden);
    step_.memory_slopes = space_.matrix(size.streams, shape.hidden);
  }
  fill(stage_, inputs_.band(shape.hidden, 1), 1);
  fill(stage_, outputs_.band(shape.hidden, 1), 1);
}

void Recurrence::read_weights() {
  stage_.apply(shape_.hidden, TransposeRows{state_weights_, state_columns_});
}

void Recurrence::forget() {
  const std::uint32_t most_streams = step_.hidden_slopes.rows;
  fill(stage_, step_.hidden.slice(0, most_streams), 0);
  if (shape_.cell == CellKind::kLstm) fill(stage_, step_.memory.slice(0, most_streams), 0);
}

// What a word gives the gates needs no state. It is one product for the whole window, and for each
// distinct word, which in prose is one row in three.
void Recurrence::begin(const TextWindow& window, Dropout of_inputs, Dropout of_outputs) {
  rows_ = window.rows();
  step_.streams = window.streams;
  step_.dropout = of_outputs;
  groups_.group(window.inputs);
  space_.upload(groups_.words, input_words_);
  space_.upload(groups_.group_of_item, group_of_row_);
  space_.upload(window.targets, targets_);
  const Matrix inputs = inputs_.slice(0, groups_.size());
  stage_.apply(inputs.rows,
               GatherRows{words_, input_words_, inputs.band(0, shape_.hidden), of_inputs});
  stage_.multiply({inputs, transposed(input_weights_), step_.offers.slice(0, inputs.rows)});
}

void Recurrence::advance(std::uint32_t first_step, std::uint32_t steps) {
  stage_.for_ranges(step_.streams, [&](Stage& stage, std::uint32_t first, std::uint32_t count) {
    for (std::uint32_t step = first_step; step < first_step + steps; ++step) {
      const std::uint32_t row = step * step_.streams + first;
      stage.multiply(
          {step_.hidden.slice(row, count), state_columns_, step_.gates.slice(row, count)});
      stage.apply(count, shape_.cell == CellKind::kLstm ? RowRule(LstmForward{step_at(row)})
                                                        : RowRule(ElmanForward{step_at(row)}));
    }
  });
}

void Recurrence::carry() {
  const auto move_to_front = [&](Matrix state) {
    stage_.apply(step_.streams, GatherRows{state.slice(rows_, step_.streams), nullptr, state});
  };
  move_to_front(step_.hidden);
  if (shape_.cell == CellKind::kLstm) move_to_front(step_.memory);
}

// This is where backpropagation is truncated: nothing comes from the window after, and nothing goes
// to the one before.
void Recurrence::backward(Matrix gradients) {
  fill(stage_, step_.hidden_slopes, 0);
  fill(stage_, step_.memory_slopes, 0);
  stage_.for_ranges(step_.streams, [&](Stage& stage, std::uint32_t first, std::uint32_t count) {
    for (std::uint32_t step = rows_ / step_.streams; step-- > 0;) {
      const std::uint32_t row = step * step_.streams + first;
      stage.apply(count, shape_.cell == CellKind::kLstm ? RowRule(LstmBackward{step_at(row)})
                                                        : RowRule(ElmanBackward{step_at(row)}));
      if (step == 0) break;
      stage.multiply(
          {step_.gates.slice(row, count), state_weights_, step_.hidden_slopes.slice(first, count)});
    }
  });
  const Matrix slopes = step_.gates.slice(0, rows_);
  stage_.multiply({transposed(slopes), step_.hidden.slice(0, rows_), shape_.state_rows(gradients)});

  const Matrix offer_slopes = step_.offers.slice(0, groups_.size());
  space_.upload(groups_.starts, group_starts_);
  space_.upload(groups_.members, group_members_);
  stage_.apply(groups_.size(), SumRows{slopes, group_starts_, group_members_, offer_slopes});
  stage_.multiply(
      {transposed(offer_slopes), inputs_.slice(0, groups_.size()), shape_.input_rows(gradients)});
  stage_.multiply({offer_slopes, input_weights_.band(0, shape_.hidden), input_slopes()});
}

CellStep Recurrence::step_at(std::uint32_t row) const {
  CellStep step = step_;
  step.first = row;
  return step;
}

}  // namespace gpuidx
