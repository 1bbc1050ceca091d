// `train maxent` and `classify`.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <charconv>
#include <memory>

#include "engine/classifier/classifier.h"
#include "engine/classifier/classify.h"
#include "engine/classifier/train_maxent.h"
#include "engine/job/json.h"
#include "engine/job/overwrite.h"
#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/reading.h"
#include "tools/cli/shared_options.h"
#include "tools/cli/summary.h"

namespace gpuidx::cli {
namespace {

constexpr std::uint32_t kMostIterations = 1'000'000;

// --format, which chooses among OpenNLP's formats and those of documents.
void add_example_format(Arguments& arguments, auto& format, ReadOptions& read,
                        std::span<const std::string_view> document_formats,
                        const std::string& help) {
  arguments.option(
      "--format", fmt::format("events|real-events|doccat|{}", fmt::join(document_formats, "|")),
      [&format, &read](const std::string& name) { format = choose_format(name, read); }, help);
}

struct TrainRequest {
  MaxentOptions options;
  InputArguments inputs;
  bool json = false;
};

void print_json(const MaxentSummary& summary) {
  JsonObject object;
  object.add("examples", summary.examples)
      .add("labels", summary.labels)
      .add("features", summary.features)
      .add("iterations", summary.last.number)
      .add("converged", summary.converged)
      .add("log_likelihood", summary.last.log_likelihood)
      .add("accuracy", summary.last.accuracy)
      .add("threads", summary.threads);
  print_summary(add_account(object, summary.reading.account));
}

ExitStatus run_train(TrainRequest& request) {
  MaxentOptions& options = request.options;
  if (request.json && options.output == "-") throw UsageError("--json cannot go with -o -");
  options.data.inputs = request.inputs.paths("train maxent", options.output);
  ProgressBar bar;
  options.data.on_progress = reading_progress(bar);
  options.on_iteration = [&](const MaxentIteration& now) {
    bar.show(now.number, options.iterations,
             fmt::format("iteration {}, log-likelihood {:.2f}", now.number, now.log_likelihood));
  };
  const MaxentSummary summary = train_maxent(options);
  bar.clear();
  tell(fmt::format("Trained on {}, with {} and {}, in {:.2f} s on the CPU with {}.",
                   counted(summary.examples, "example"), counted(summary.labels, "label"),
                   counted(summary.features, "feature"), bar.seconds(),
                   counted(summary.threads, "thread")));
  tell(fmt::format("{} after {}: log-likelihood {:.4f}, {:.2f}% of the examples right.",
                   summary.converged ? "Converged" : "Stopped",
                   counted(summary.last.number, "iteration"), summary.last.log_likelihood,
                   100 * summary.last.accuracy));
  tell_account(summary.reading.account);
  if (request.json) print_json(summary);
  return tell_damage(summary.reading.damaged);
}

void add_scaling(Arguments& arguments, MaxentOptions& options) {
  arguments.option("--iterations", options.iterations, 1, kMostIterations, "The most to make");
  arguments.option("--cutoff", options.cutoff, 0, ~0U, "Leave out features that occur less often");
  arguments.option("--tolerance", "X", options.tolerance,
                   "Stop once an iteration changes the log-likelihood by less; default: 1e-4");
  arguments.option(
      "--sigma", "X", [&options](const std::string& text) { options.sigma = parse_real(text); },
      "Smooth by a Gaussian prior of this deviation; default: 0 (none) for events, 200 for text");
  arguments.choice("--momentum", options.momentum, Choices<bool>{{"on", true}, {"off", false}},
                   "Go further in each iteration; default: off for events, on for text");
}

Command::Run define_train(Arguments& arguments) {
  static constexpr std::array<std::string_view, 2> kLabelledFormats{"jsonl", "parquet"};
  const auto request = std::make_shared<TrainRequest>();
  MaxentOptions& options = request->options;
  ReadOptions& read = options.data.read;
  request->inputs.add_to(arguments);
  arguments.option("-o,--output", "MODEL", options.output, "The model to write");
  arguments.required("-o");
  add_example_format(arguments, options.format, read, kLabelledFormats,
                     "The first three are OpenNLP's; by default, jsonl or parquet");
  arguments.option("--label-field", "NAME", read.label_field, "Default: label");
  add_read_details(arguments, read);
  add_scaling(arguments, options);
  arguments.option(
      "--ngrams", "N",
      [&options](const std::string& text) {
        options.ngrams = std::min<std::uint64_t>(parse_count(text), kLongestNgram + 1);
      },
      "Runs of up to N terms are a text's features; default: 2");
  arguments.choice("--weighting", options.weighting,
                   Choices<TermWeighting>{{"presence", TermWeighting::kPresence},
                                          {"count", TermWeighting::kCount}},
                   "count is OpenNLP's, and has the defaults of events; default: presence");
  add_analyzer(arguments, options.analyzer, "Words to leave out; default: none");
  add_on_error(arguments, options.data.fail_on_damage);
  add_resources(arguments, options.data.resources);
  arguments.flag("--json", request->json, "Also print the summary as JSON");
  return [request] { return run_train(*request); };
}

struct ClassifyRequest {
  std::string model;
  ClassifyOptions options;
  InputArguments inputs;
  std::string output = "-";
  bool ids = false;
  bool json = false;
};

void print_probability(Output& out, double probability) {
  constexpr int kDigits = 6;
  std::array<char, 32> text;
  out << std::string_view(text.data(), std::to_chars(text.begin(), text.end(), probability,
                                                     std::chars_format::general, kDigits)
                                           .ptr);
}

ExitStatus run_classify(ClassifyRequest& request) {
  ClassifyOptions& options = request.options;
  options.data.inputs = request.inputs.paths("classify", request.output);
  refuse_to_overwrite(request.output, options.data.inputs);
  refuse_to_overwrite(request.output, request.model);
  ProgressBar bar;
  options.data.on_progress = reading_progress(bar);
  const Classifier model(request.model);
  std::vector<std::string> fields;
  for (std::uint32_t i = 0; i < model.labels().size(); ++i) {
    fields.push_back(as_field(model.labels()[i]));
  }
  Output out(request.output);
  JsonRows rows(out);
  const auto print = [&](const PassBatch& batch, std::span<const Labelling> labellings) {
    for (const auto [document, label, probability] : labellings) {
      if (request.json) {
        rows.add(JsonObject()
                     .add("id", batch.name_of(document))
                     .add("label", model.labels()[label])
                     .add("probability", probability));
        continue;
      }
      print_probability(out << fields[label] << '\t', probability);
      if (request.ids) out << '\t' << as_field(batch.name_of(document));
      out << '\n';
    }
  };
  const PassSummary summary = classify(model, options, print);
  if (request.json) rows.close();
  out.commit();
  bar.clear();
  tell(fmt::format(
      "Labelled {} in {:.2f} s on the CPU with {}.",
      counted(summary.account.indexed, is_text(model.settings().format) ? "document" : "event"),
      bar.seconds(), counted(summary.threads, "thread")));
  tell_account(summary.account);
  return tell_damage(summary.damaged);
}

Command::Run define_classify(Arguments& arguments) {
  const auto request = std::make_shared<ClassifyRequest>();
  ClassifyOptions& options = request->options;
  arguments.positional("MODEL", request->model, "From `gpuidx train maxent`");
  request->inputs.add_to(arguments);
  add_example_format(arguments, options.format, options.data.read, kFormatNames,
                     "By default, as `build` reads, or events for a model of events");
  add_read_details(arguments, options.data.read);
  arguments.option(
      "--label", "LABEL", [&options](const std::string& label) { options.label = label; },
      "Print this label's probability, and not the likeliest one's");
  arguments.flag("--ids", request->ids, "Add a column of each document's id");
  add_output_file(arguments, request->output);
  add_on_error(arguments, options.data.fail_on_damage);
  add_resources(arguments, options.data.resources);
  add_json(arguments, request->json);
  return [request] { return run_classify(*request); };
}

}  // namespace

const Command kTrainMaxent{"train maxent", "Train a maximum entropy classifier",
                           "gpuidx train maxent labelled.jsonl -o quality.maxent", define_train};

const Command kClassify{"classify", "Label documents or events with a classifier",
                        "gpuidx classify quality.maxent crawl/*.wet.gz --ids", define_classify};

}  // namespace gpuidx::cli
