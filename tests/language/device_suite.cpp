// The network on each device, against plain code and against its own loss.
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

#include "engine/language/network_device.h"
#include "engine/language/network_trainer.h"
#include "engine/language/sentence_scorer.h"
#include "tests/cooccurrence/devices.h"
#include "tests/language/reference.h"

namespace gpuidx::test {
namespace {

constexpr std::array kCells = {CellKind::kElman, CellKind::kLstm};
constexpr std::uint64_t kKey = 7;

// Random weights, large enough to bend every gate, and a random window of text.
struct Experiment {
  Experiment(NetworkShape chosen, std::uint32_t most_strata, WindowSize window_size)
      : shape(chosen),
        size(window_size),
        strata(std::vector<std::uint64_t>(shape.words, 1), most_strata),
        state(NetworkTrainer::kStateParts * shape.floats()) {
    const float reach = 1.5F / std::sqrt(static_cast<float>(shape.hidden));
    std::uniform_real_distribution<float> weight(-reach, reach);
    for (std::uint32_t row = 0; row < shape.rows(); ++row) {
      std::generate_n(&state[row * shape.stride()], shape.hidden + 1,
                      [&] { return weight(random); });
    }
  }

  WordId any_word() { return random() % 6 == 0 ? kSentenceEnd : random() % shape.words; }

  TextWindow any_window() {
    TextWindow window{size.streams, {}, {}};
    for (std::uint32_t row = 0; row < size.rows(); ++row) {
      window.inputs.push_back(any_word());
      window.targets.push_back(any_word());
    }
    return window;
  }

  PlainNetwork plain() const { return {shape, {state.data(), state.data() + shape.floats()}}; }

  // The window's summed loss. The target stands in for the word drawn from its stratum.
  double plain_loss(const PlainNetwork& network, const TextWindow& window,
                    std::vector<PlainState>& streams) const {
    double loss = 0;
    for (std::uint32_t row = 0; row < window.rows(); ++row) {
      PlainState& stream = streams[row % window.streams];
      const WordId target = window.targets[row];
      const std::vector<double> logits = network.step(stream, window.inputs[row]);
      std::vector<double> sampled;
      for (std::uint32_t i = 0; i < strata.size(); ++i) {
        const WordId word = i == strata.stratum_of(target) ? target : strata.draw(i, kKey);
        sampled.push_back(logits[word] + std::log(strata.words_in(i)));
      }
      loss += log_sum_exp(sampled) - logits[target];
      if (target == kSentenceEnd) stream = PlainState(shape.hidden);
    }
    return loss;
  }

  std::minstd_rand random;
  NetworkShape shape;
  WindowSize size;
  WordStrata strata;
  std::vector<float> state;
};

class LanguageNetwork : public testing::TestWithParam<TrainingDevice> {
 protected:
  void SetUp() override {
    if (!GetParam().why_absent.empty()) GTEST_SKIP() << GetParam().why_absent;
    GetParam().select();
    algebra_ =
        GetParam().gpu ? make_cuda_algebra(*GetParam().gpu, Precision::kFull) : make_cpu_algebra(2);
  }

  std::unique_ptr<Algebra> algebra_;
};

// In a second window, so that the state comes from one before, which the gradients must not reach.
TEST_P(LanguageNetwork, GradientsMatchFiniteDifferences) {
  for (const CellKind cell : kCells) {
    for (const std::uint32_t strata : {14, 5}) {
      Experiment run({cell, 14, 3}, strata, {2, 6});
      NetworkTrainer trainer(*algebra_, run.shape, run.strata, run.state, run.size);
      PlainNetwork plain = run.plain();
      std::vector streams(run.size.streams, PlainState(run.shape.hidden));
      const TextWindow first = run.any_window();
      trainer.find_gradients(first, 0, kKey);
      EXPECT_NEAR(trainer.take_loss(), run.plain_loss(plain, first, streams), 1e-4);

      const TextWindow second = run.any_window();
      trainer.find_gradients(second, 0, kKey);
      const std::vector<float> gradients = trainer.fetch_gradients();
      for (std::size_t i = 0; i < gradients.size(); ++i) {
        constexpr double kNudge = 1e-5;
        const auto loss_at = [&, weight = plain.weights[i]](double nudge) {
          std::vector copies = streams;
          plain.weights[i] = weight + nudge;
          const double loss = run.plain_loss(plain, second, copies) / second.rows();
          plain.weights[i] = weight;
          return loss;
        };
        ASSERT_NEAR(gradients[i], (loss_at(kNudge) - loss_at(-kNudge)) / (2 * kNudge), 1e-6)
            << "weight " << i << " with " << run.shape.gates() << " gates, " << strata << " strata";
      }
    }
  }
}

// With dropout the loss is the device's own, and the difference is along the gradient.
TEST_P(LanguageNetwork, DropoutIsTheSameForwardAndBackward) {
  for (const CellKind cell : kCells) {
    Experiment run({cell, 9, 5}, 6, {2, 3});
    const TextWindow window = run.any_window();
    std::vector<float> gradients(run.shape.floats());
    const auto loss_at = [&](float distance, float dropout, bool keep_gradients = false) {
      std::vector<float> state = run.state;
      for (std::size_t i = 0; i < gradients.size(); ++i) state[i] += distance * gradients[i];
      NetworkTrainer trainer(*algebra_, run.shape, run.strata, state, run.size);
      trainer.find_gradients(window, dropout, kKey);
      if (keep_gradients) gradients = trainer.fetch_gradients();
      return trainer.take_loss() / window.rows();
    };
    const double undropped = loss_at(0, 0);
    EXPECT_GT(std::abs(loss_at(0, 0.4F, true) - undropped), 1e-3);
    const double square =
        std::inner_product(gradients.begin(), gradients.end(), gradients.begin(), 0.0);
    EXPECT_NEAR((loss_at(0.01F, 0.4F) - loss_at(-0.01F, 0.4F)) / 0.02, square, 1e-3 * square);
  }
}

TEST_P(LanguageNetwork, UpdatesAsAdamWithClippingDoes) {
  Experiment run({CellKind::kElman, 6, 3}, 6, {2, 2});
  std::vector<double> weights = run.plain().weights;
  std::vector<double> means(weights.size());
  std::vector<double> squares(weights.size());
  NetworkTrainer trainer(*algebra_, run.shape, run.strata, run.state, run.size);
  std::uint64_t number = 0;
  for (const float clip : {100.0F, 0.01F, 100.0F}) {
    trainer.find_gradients(run.any_window(), 0, kKey);
    const std::vector<float> slopes = trainer.fetch_gradients();
    trainer.update({++number, 0.1F, clip, 0.05F});
    const double norm =
        std::sqrt(std::inner_product(slopes.begin(), slopes.end(), slopes.begin(), 0.0));
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const double slope = slopes[i] * std::min(1.0, clip / norm);
      means[i] = 0.9 * means[i] + 0.1 * slope;
      squares[i] = 0.999 * squares[i] + 0.001 * slope * slope;
      if (i % run.shape.stride() != run.shape.hidden) weights[i] *= 0.95;
      weights[i] -= 0.1 * means[i] / (1 - std::pow(0.9, number)) /
                    std::sqrt(squares[i] / (1 - std::pow(0.999, number)) + 1e-30);
    }
  }
  trainer.fetch_state();
  EXPECT_THAT(run.plain().weights, testing::Pointwise(testing::DoubleNear(2e-4), weights));
}

// Wider than a GPU's block and than a band of the CPU's scorer, and enough for two threads.
TEST_P(LanguageNetwork, WideRowsGiveThePlainLosses) {
  const bool is_small = GetParam().gpu.has_value();
  Experiment run({CellKind::kLstm, 530, is_small ? 9U : 70U}, 530, {is_small ? 1U : 37U, 7});
  const PlainNetwork plain = run.plain();
  const TextWindow window = run.any_window();
  std::vector streams(run.size.streams, PlainState(run.shape.hidden));
  NetworkTrainer trainer(*algebra_, run.shape, run.strata, run.state, run.size);
  trainer.find_gradients(window, 0, kKey);
  EXPECT_NEAR(trainer.take_loss(), run.plain_loss(plain, window, streams), 1e-5 * window.rows());
  if (is_small) return;
  const auto one_thread = make_cpu_algebra(1);
  NetworkTrainer alone(*one_thread, run.shape, run.strata, run.state, run.size);
  alone.find_gradients(window, 0, kKey);
  EXPECT_THAT(trainer.fetch_gradients(),
              testing::Pointwise(testing::FloatNear(1e-6), alone.fetch_gradients()));
}

TEST_P(LanguageNetwork, ScoresSentencesAsPlainCodeDoes) {
  // On the CPU, more than a group of sentences, and one that is longer than a window.
  const bool is_small = GetParam().gpu.has_value();
  for (const CellKind cell : kCells) {
    Experiment run({cell, is_small ? 40U : 530U, 6}, 4, {});
    std::vector<std::vector<WordId>> texts(is_small ? 4 : 80);
    std::vector<Sentence> sentences;
    for (std::vector<WordId>& words : texts) {
      words.resize(!is_small && sentences.size() == 9 ? 900 : run.random() % (is_small ? 6 : 20));
      for (WordId& word : words) word = std::max<WordId>(run.any_word(), kFirstWord);
      words.push_back(kSentenceEnd);
      sentences.push_back({words});
    }
    SentenceScorer scorer(run.shape, std::span(run.state).first(run.shape.floats()), GetParam().gpu,
                          2);
    scorer.add(sentences);
    scorer.finish();
    const PlainNetwork plain = run.plain();
    for (std::size_t i = 0; i < texts.size(); ++i) {
      EXPECT_NEAR(sentences[i].loss, plain.sentence_loss(texts[i]), 1e-5 * texts[i].size()) << i;
    }
  }
}

TEST_P(LanguageNetwork, PassesTheCheckAgainstTheCpu) {
  for (const CellKind cell : kCells) EXPECT_NO_THROW(check_algebra(*algebra_, cell));
}

INSTANTIATE_TEST_SUITE_P(Devices, LanguageNetwork, testing::ValuesIn(training_devices()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace gpuidx::test
