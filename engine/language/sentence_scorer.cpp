// Sentences of about the same length go through the network side by side, as streams. Only the rows
// that still have words reach the output layer, which is most of the work.
#include "engine/language/sentence_scorer.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "kernels/common/parallel.h"
#include "kernels/common/watch.h"

namespace gpuidx {

struct ScoringSizes {
  WindowSize window;
  std::uint32_t band;         // words of the vocabulary at a time
  std::uint32_t group_words;  // a group takes no more sentences once it has this many
};

namespace {

// On the CPU a band's logits stay in the cache, and groups are small enough to share out.
ScoringSizes scoring_sizes(bool on_gpu) {
  return on_gpu ? ScoringSizes{{512, 16}, 8192, ~0U} : ScoringSizes{{64, 12}, 512, 8192};
}

}  // namespace

class SentenceScorer::Network {
 public:
  explicit Network(const SentenceScorer& scorer)
      : algebra_(*scorer.algebra_),
        sizes_(scoring_sizes(algebra_.is_pipelined())),
        space_(algebra_),
        words_(scorer.shape_.word_rows(scorer.weights_)),
        biases_(scorer.biases_),
        recurrence_(algebra_, scorer.shape_, scorer.weights_, sizes_.window),
        outputs_(space_.wider_matrix(sizes_.window.rows(), scorer.shape_.hidden)),
        logits_(space_.matrix(sizes_.window.rows(), std::min(sizes_.band, words_.rows))),
        live_rows_(space_.array<std::uint32_t>(sizes_.window.rows())),
        targets_(space_.array<WordId>(sizes_.window.rows())),
        losses_(space_.array<float>(sizes_.window.rows())) {
    recurrence_.read_weights();
  }

  void score(std::span<Sentence* const> group) {
    recurrence_.forget();
    for (std::size_t done = 0; !group.empty();) {
      check_watch();
      const std::size_t steps =
          std::min(sizes_.window.rows() / group.size(), group.front()->words.size() - done);
      score_window(group, done, steps);
      done += steps;
      while (!group.empty() && group.back()->words.size() <= done) {
        group = group.first(group.size() - 1);
      }
    }
  }

 private:
  void score_window(std::span<Sentence* const> group, std::size_t first, std::uint32_t steps) {
    TextWindow window{static_cast<std::uint32_t>(group.size()), {}, {}};
    std::vector<std::uint32_t> live_rows;
    std::vector<WordId> targets;
    for (std::size_t at = first; at < first + steps; ++at) {
      for (const Sentence* sentence : group) {
        const bool is_live = at < sentence->words.size();
        if (is_live) {
          live_rows.push_back(window.rows());
          targets.push_back(sentence->words[at]);
        }
        window.inputs.push_back(is_live && at > 0 ? sentence->words[at - 1] : kSentenceEnd);
        window.targets.push_back(is_live ? sentence->words[at] : kSentenceEnd);
      }
    }
    space_.upload(live_rows, live_rows_);
    space_.upload(targets, targets_);
    recurrence_.begin(window);
    recurrence_.advance(0, steps);
    recurrence_.carry();
    find_losses(live_rows.size());

    std::vector<float> losses(live_rows.size());
    space_.download(losses_, losses);
    for (std::size_t i = 0; i < losses.size(); ++i) {
      group[live_rows[i] % group.size()]->loss += losses[i];
    }
  }

  void find_losses(std::uint32_t rows) {
    Stage& stage = algebra_.recurrent_stage();
    const std::uint32_t hidden = words_.columns - 1;
    const Matrix outputs = outputs_.slice(0, rows);
    stage.apply(rows, GatherRows{recurrence_.outputs(), live_rows_, outputs});
    for (WordId first = 0; first < words_.rows; first += sizes_.band) {
      const Matrix band = words_.slice(first, std::min(sizes_.band, words_.rows - first));
      const Matrix logits = logits_.slice(0, rows).band(0, band.rows);
      stage.multiply({outputs.band(0, hidden), transposed(band.band(0, hidden)), logits});
      stage.apply(rows, AddToLogSums{logits, biases_ + first, losses_, first == 0});
    }
    stage.apply(rows, SubtractTargets{targets_, words_, outputs, losses_});
  }

  Algebra& algebra_;
  ScoringSizes sizes_;
  Workspace space_;
  Matrix words_;
  const float* biases_;
  Recurrence recurrence_;
  Matrix outputs_;
  Matrix logits_;
  std::uint32_t* live_rows_;
  WordId* targets_;
  float* losses_;
};

std::uint64_t SentenceScorer::bytes(const NetworkShape& shape, bool on_gpu) {
  const ScoringSizes sizes = scoring_sizes(on_gpu);
  const std::uint64_t row = shape.stride() + NetworkShape::stride_of(sizes.band);
  return Recurrence::bytes(shape, sizes.window) + row * sizes.window.rows() * sizeof(float) +
         kCpuProductBytes;
}

SentenceScorer::SentenceScorer(const NetworkShape& shape, std::span<const float> weights,
                               const std::optional<Gpu>& gpu, unsigned threads)
    : shape_(shape),
      algebra_(gpu ? make_cuda_algebra(*gpu, Precision::kFull) : make_cpu_algebra(1)),
      space_(*algebra_),
      weights_(space_.mirror({const_cast<float*>(weights.data()), weights.size()})),  // only read
      biases_(space_.array<float>(shape.words)),
      networks_(gpu ? 1 : threads) {
  const Matrix biases = shape.word_rows(weights_).band(shape.hidden, 1);
  algebra_->recurrent_stage().apply(shape.words,
                                    GatherRows{biases, nullptr, as_column(biases_, shape.words)});
}

SentenceScorer::~SentenceScorer() = default;

void SentenceScorer::add(std::span<Sentence> sentences) {
  const ScoringSizes sizes = scoring_sizes(algebra_->is_pipelined());
  Group sorted;
  for (Sentence& sentence : sentences) sorted.push_back(&sentence);
  std::ranges::sort(sorted, [](const Sentence* a, const Sentence* b) {
    return a->words.size() != b->words.size() ? a->words.size() > b->words.size() : a < b;
  });
  for (auto next = sorted.begin(); next != sorted.end();) {
    Group& group = groups_.emplace_back();
    for (std::uint64_t words = 0;
         next != sorted.end() && group.size() < sizes.window.streams && words < sizes.group_words;
         ++next) {
      (*next)->loss = 0;
      words += (*next)->words.size();
      group.push_back(*next);
    }
  }
}

void SentenceScorer::finish() {
  const std::vector<Group> groups = std::exchange(groups_, {});
  const std::size_t threads = std::min(networks_.size(), groups.size());
  std::atomic<std::size_t> next = 0;
  run_in_parallel(threads, threads, [&](std::size_t thread) {
    std::unique_ptr<Network>& network = networks_[thread];
    if (!network) network = std::make_unique<Network>(*this);
    for (std::size_t group = 0; (group = next++) < groups.size();) network->score(groups[group]);
  });
}

}  // namespace gpuidx
