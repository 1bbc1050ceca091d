// Reading takes a thousandth of the time, so one thread does it, and all of them score.
#include "engine/language/scoring.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <utility>

#include "engine/error.h"
#include "engine/language/coded_text.h"
#include "engine/language/network_device.h"

namespace gpuidx {
namespace {

// Each thread gets about this much at a time, so that few are idle at the end of it.
constexpr std::uint64_t kQueuedWords = 1U << 16;
constexpr std::uint64_t kQueuedBytes = std::uint64_t{1} << 20;
constexpr std::uint64_t kGpuQueueShares = 16;

constexpr std::uint64_t kBytesPerWord = 6;
constexpr std::size_t kTextBatchBytes = std::size_t{256} << 10;
constexpr std::size_t kTextCoderBytes = std::size_t{8} << 20;
constexpr std::size_t kLongestText = std::size_t{1} << 30;

// Half of what the model leaves is for reading.
unsigned threads_beside(const LanguageModel& model, const Resources& resources,
                        std::uint64_t thread_bytes) {
  const std::uint64_t memory = resources.working_memory();
  const std::uint64_t left = memory - std::min(memory, model.bytes());
  return std::clamp<std::uint64_t>(left / 2 / thread_bytes, 1, resources.thread_count());
}

// Holds texts until there are enough for every thread, and then scores and delivers them.
class ScoringQueue {
 public:
  using Deliver = std::function<void(const CodedText&)>;

  ScoringQueue(const LanguageModel& model, const Resources& resources, std::uint64_t text_bytes)
      : device_(choose_scoring_gpu(resources, model.shape(), text_bytes / kBytesPerWord)),
        share_bytes_(2 * kQueuedBytes +
                     (device_.gpu ? 0 : SentenceScorer::bytes(model.shape(), false))),
        shares_(device_.gpu ? kGpuQueueShares : threads_beside(model, resources, share_bytes_)),
        scorer_(model.shape(), model.weights(), device_.gpu, shares_) {}

  const GpuChoice& device() const { return device_; }
  unsigned threads() const { return device_.gpu ? 1 : shares_; }
  std::uint64_t most_bytes() const { return device_.host_bytes + shares_ * share_bytes_; }

  // `held_bytes` are what `deliver` holds.
  void add(CodedText text, Deliver deliver, std::uint64_t held_bytes = 0) {
    words_ += text.words().size();
    bytes_ += text.bytes() + held_bytes + sizeof(CodedText);
    scorer_.add(waiting_.emplace_back(std::move(text), std::move(deliver)).first.sentences());
    if (words_ >= shares_ * kQueuedWords || bytes_ >= shares_ * kQueuedBytes) flush();
  }

  void flush() {
    scorer_.finish();
    for (; !waiting_.empty(); waiting_.pop_front()) waiting_.front().second(waiting_.front().first);
    words_ = bytes_ = 0;
  }

 private:
  GpuChoice device_;
  std::uint64_t share_bytes_;
  unsigned shares_;
  SentenceScorer scorer_;
  std::deque<std::pair<CodedText, Deliver>> waiting_;
  std::uint64_t words_ = 0;
  std::uint64_t bytes_ = 0;
};

// A folder or a pipe may hold any amount.
std::uint64_t stored_size(const std::vector<std::string>& inputs) {
  constexpr std::uint64_t kAnyAmount = std::uint64_t{1} << 30;
  std::uint64_t bytes = 0;
  for (const std::string& input : inputs) {
    std::error_code not_a_file;
    bytes += std::min<std::uint64_t>(std::filesystem::file_size(input, not_a_file), kAnyAmount);
  }
  return bytes;
}

}  // namespace

ScoringSummary score_documents(const LanguageModel& model, const PassOptions& options,
                               const ScoreVisitor& visit) {
  ScoringQueue queue(model, options.resources, stored_size(options.inputs));
  PassOptions reading = options;
  reading.resources.threads = 1;
  const DocumentPass pass(reading, model.bytes() + queue.most_bytes());
  TermCoder coder = make_word_coder(model.analyzer(), model.vocabulary(), pass.coder_bytes());

  ScoringSummary summary{{}, {}, queue.device().name(), queue.device().warning};
  const auto enqueue = [&](const PassBatch& batch) {
    StringList names;
    for (std::size_t i = 0; i < batch.size(); ++i) names.push_back(batch.name_of(i));
    const std::uint64_t name_bytes =
        2 * (names.bytes.size() + sizeof(std::uint32_t) * batch.size());
    auto deliver = [&, names = std::move(names)](const CodedText& text) {
      for (std::size_t i = 0; i < text.documents(); ++i) {
        const TextScore score = text.score_of(i);
        summary.total += score;
        visit(names[i], score);
      }
    };
    queue.add(CodedText(coder, batch.text, batch.ends), std::move(deliver), name_bytes);
  };
  summary.reading = pass.run([&](unsigned, const PassBatch& batch) -> DocumentPass::Deliver {
    return [&] { enqueue(batch); };
  });
  queue.flush();
  summary.reading.threads = queue.threads();
  return summary;
}

std::vector<TextScore> score_texts(const LanguageModel& model, std::span<const std::string> texts,
                                   const Resources& resources,
                                   const std::function<void(std::size_t)>& on_scored) {
  std::uint64_t bytes = 0;
  for (const std::string_view text : texts) {
    if (text.size() > kLongestText) throw UsageError("a text to score may have up to 1 GiB");
    bytes += text.size();
  }
  ScoringQueue queue(model, resources, bytes);
  TermCoder coder = make_word_coder(model.analyzer(), model.vocabulary(), kTextCoderBytes);
  std::vector<TextScore> scores;
  const auto keep = [&](const CodedText& text) {
    for (std::size_t i = 0; i < text.documents(); ++i) scores.push_back(text.score_of(i));
    if (on_scored) on_scored(scores.size());
  };
  for (auto text = texts.begin(); text != texts.end();) {
    std::string batch;
    std::vector<std::uint32_t> ends;
    for (; text != texts.end() && batch.size() < kTextBatchBytes; ++text) {
      batch.append(*text).push_back('\n');
      ends.push_back(batch.size());
    }
    queue.add(CodedText(coder, batch, ends), keep);
  }
  queue.flush();
  return scores;
}

}  // namespace gpuidx
