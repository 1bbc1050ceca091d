#include "engine/api/maxent.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/api/feeding.h"
#include "engine/classifier/judge_pool.h"
#include "engine/error.h"
#include "kernels/common/parallel.h"
#include "kernels/common/watch.h"

namespace gpuidx {
namespace {

constexpr std::size_t kExampleBytesAtOnce = std::size_t{256} << 10;

// Where each batch of examples begins, and the last ends.
std::vector<std::size_t> batch_starts(std::span<const std::string_view> examples) {
  std::vector<std::size_t> starts;
  std::size_t bytes = kExampleBytesAtOnce;
  for (std::size_t i = 0; i < examples.size(); bytes += examples[i++].size() + 1) {
    if (examples[i].size() >= kMaxRecordBytes) {
      throw UsageError(fmt::format("a text must be under {} MiB", kMaxRecordBytes >> 20));
    }
    if (bytes < kExampleBytesAtOnce) continue;
    starts.push_back(i);
    bytes = 0;
  }
  starts.push_back(examples.size());
  return starts;
}

}  // namespace

struct Maxent::State {
  State(const std::string& path, const Resources& given)
      : resources(given),
        model(path),
        judges(model, unlabelled_format(model.settings().format), judge_bytes()) {}

  std::size_t judge_bytes() const {
    require_cpu(resources);
    const std::uint64_t memory = resources.working_memory();
    if (model.bytes() > memory) throw MemoryLimitError("the model does not fit in --memory");
    return (memory - model.bytes()) / resources.thread_count() / 2;
  }

  Resources resources;
  Classifier model;
  JudgePool judges;
};

Maxent::Maxent(const std::string& path, const Resources& resources)
    : state_(std::make_shared<State>(path, resources)) {}

const StringList& Maxent::labels() const { return state_->model.labels(); }

ExampleFormat Maxent::trained_on() const { return state_->model.settings().format; }

const Resources& Maxent::resources() const { return state_->resources; }

std::vector<double> Maxent::probabilities(std::span<const std::string_view> examples) const {
  const std::size_t width = labels().size();
  const std::string_view any_label = is_text(trained_on()) ? "" : "? ";
  const std::vector<std::size_t> starts = batch_starts(examples);
  const unsigned threads = starts.size() > 2 ? resources().thread_count() : 1;
  std::vector<double> rows(examples.size() * width);
  run_in_parallel(starts.size() - 1, threads, [&](std::size_t part) {
    check_watch();
    DocumentBatch batch;
    for (std::size_t i = starts[part]; i < starts[part + 1]; ++i) {
      batch.text.append(any_label).append(examples[i]).push_back('\n');
      batch.ends.push_back(batch.text.size());
      batch.places.push_back({i, i + 1});
    }
    state_->judges.judge(batch, "the events", [&](std::size_t document, const Verdict& verdict) {
      std::ranges::copy(verdict.probabilities, &rows[(starts[part] + document) * width]);
    });
  });
  return rows;
}

PassSummary Maxent::classify(const ClassifyOptions& options, const LabellingVisitor& visit) const {
  return gpuidx::classify(state_->model, options, visit);
}

MaxentSummary train_maxent_from(const std::string& name, MaxentOptions options,
                                const std::function<void(DocumentFeed&)>& produce) {
  PassOptions& data = options.data;
  if (!data.inputs.empty() || data.read.format != Format::kAuto || !data.read.encoding.empty()) {
    throw UsageError("examples in memory cannot go with files, a file's --format or --encoding");
  }
  DocumentFeed feed(name, training_reading(options));
  data.feed = &feed;
  return run_fed(feed, produce, [&] { return train_maxent(options); });
}

}  // namespace gpuidx
