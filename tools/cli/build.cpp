#include "engine/build/build.h"

#include <fmt/format.h>

#include <memory>

#include "engine/classifier/label_filter.h"
#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/progress_bar.h"
#include "tools/cli/reading.h"
#include "tools/cli/shared_options.h"
#include "tools/cli/summary.h"

namespace gpuidx::cli {
namespace {

struct BuildRequest {
  BuildOptions options;
  InputArguments inputs;
  std::optional<KeepIf> keep_if;
  std::optional<double> min_probability;
  bool json = false;
};

Shard parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) throw UsageError("'" + text + "' is not of the form I/N");
  return {parse_count(text.substr(0, slash)), parse_count(text.substr(slash + 1))};
}

void tell_summary(const BuildSummary& summary, const std::string& index, double seconds) {
  const auto text_bytes = static_cast<double>(summary.added.text_bytes);
  warn(summary.device_warning);
  tell(fmt::format("Indexed {} ({} of text) from {} in {:.2f} s, {}/s, on the {} with {}.",
                   counted(summary.added.documents, "document"), in_bytes(text_bytes),
                   counted(summary.files - summary.files_held, "file"), seconds,
                   in_bytes(text_bytes / seconds), summary.device,
                   counted(summary.threads, "thread") +
                       (summary.ranks > 1 ? " in " + counted(summary.ranks, "rank") : "")));
  if (summary.files_held > 0) {
    tell(fmt::format("The index already had {}.", counted(summary.files_held, "file")));
  }
  tell_account(summary.account);
  if (summary.added.dropped > 0) {
    tell(fmt::format("Dropped {} over {} bytes.", counted(summary.added.dropped, "token"),
                     kMaxTermBytes));
  }
  tell(fmt::format("{} holds {} and {}.", index, counted(summary.total.documents, "document"),
                   counted(summary.total.tokens, "token")));
  if (!summary.unfinished.empty()) {
    tell(fmt::format("It is still incomplete: an interrupted build did not finish {}, such as {}.",
                     counted(summary.unfinished.size(), "file"), as_field(summary.unfinished[0])));
  }
}

void print_json(const BuildSummary& summary, double seconds) {
  JsonObject object;
  object.add("device", summary.device)
      .add("ranks", summary.ranks)
      .add("threads", summary.threads)
      .add("milliseconds", static_cast<std::uint64_t>(seconds * 1000))
      .add("serial_milliseconds", static_cast<std::uint64_t>(summary.serial_seconds * 1000))
      .add("files", summary.files)
      .add("documents_added", summary.added.documents)
      .add("text_bytes_added", summary.added.text_bytes)
      .add("documents", summary.total.documents)
      .add("tokens", summary.total.tokens);
  print_summary(add_account(object, summary.account));
}

void set_filter(BuildRequest& request) {
  if (request.keep_if) {
    request.keep_if->min_probability = request.min_probability;
    request.options.read.filter = make_label_filter(*request.keep_if, request.options.resources);
  } else if (request.min_probability) {
    throw UsageError("--min-probability needs --keep-if");
  }
}

ExitStatus run_build(BuildRequest& request) {
  BuildOptions& options = request.options;
  const bool is_first = options.resources.cluster->is_first();
  if (is_first) options.inputs = request.inputs.paths("build");
  ProgressBar bar;
  set_filter(request);
  options.on_progress = reading_progress(bar);
  const BuildSummary summary = build(options);
  if (!is_first) return kDone;
  bar.clear();
  tell_summary(summary, options.index, bar.seconds());
  if (request.json) print_json(summary, bar.seconds());
  return tell_damage(summary.damaged, options.index);
}

Command::Run define_build(Arguments& arguments) {
  const auto request = std::make_shared<BuildRequest>();
  BuildOptions& options = request->options;
  request->inputs.add_to(arguments);
  arguments.option("-o,--output", "INDEX", options.index, "The index to make, add to or resume");
  arguments.required("-o");
  add_reading(arguments, options.read);
  add_analyzer(arguments, options.analyzer);
  arguments.option(
      "--keep-if", "MODEL:LABEL",
      [request](const std::string& text) { request->keep_if = KeepIf::parse(text); },
      "Index only the documents that a model from `train maxent` gives this label");
  arguments.option(
      "--min-probability", "P",
      [request](const std::string& text) { request->min_probability = parse_real(text); },
      "Keep those where that label is at least this likely, whichever is likeliest");
  arguments.flag("--dedup", options.dedup, "Keep only the first of documents with the same text");
  arguments.flag("--counts-only", options.counts_only,
                 "Keep just enough for freq of words, top and vocab");
  add_on_error(arguments, options.fail_on_damage);
  arguments.option(
      "--shard", "I/N", [&options](const std::string& text) { options.shard = parse_shard(text); },
      "Index only part I (from 0) of the files, for `gpuidx merge` to join");
  arguments.option(
      "--commit-every", "SECONDS",
      [&options](const std::string& text) { options.commit_seconds = parse_real(text); },
      "About the most work that a kill can cost; default: 30, or more where commits are slow");
  add_resources(arguments, options.resources);
  arguments.flag("--json", request->json, "Also print the summary as JSON");
  return [request] { return run_build(*request); };
}

}  // namespace

const Command kBuild{"build", "Index files, or add to an index, or resume one",
                     "gpuidx build crawl/*.wet.gz -o crawl.idx", define_build, Ranks::kAll};

}  // namespace gpuidx::cli
