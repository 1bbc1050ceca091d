#include "engine/build/build.h"

#include <fmt/format.h>

#include <memory>
#include <ranges>

#include "engine/input/input_list.h"
#include "engine/json.h"
#include "tools/cli/account.h"
#include "tools/cli/commands.h"
#include "tools/cli/messages.h"
#include "tools/cli/progress_bar.h"
#include "tools/cli/shared_options.h"

namespace gpuidx::cli {
namespace {

constexpr std::size_t kFilesNamed = 20;

struct Request {
  BuildOptions options;
  std::string files_from;
  bool json = false;
};

Shard parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) throw UsageError("'" + text + "' is not of the form I/N");
  return {parse_count(text.substr(0, slash)), parse_count(text.substr(slash + 1))};
}

std::vector<std::string> parse_languages(const std::string& text) {
  std::vector<std::string> codes;
  for (const auto part : std::views::split(text, ',')) {
    std::string code(part.begin(), part.end());
    std::erase(code, ' ');
    if (!code.empty()) codes.push_back(code);
  }
  if (codes.empty()) throw UsageError("name a language");
  return codes;
}

void tell_counts(std::string_view heading, const CountsByReason& counts) {
  std::vector<std::string> parts;
  for (const auto& [reason, count] : counts) {
    parts.push_back(fmt::format("{} {}", reason, fmt::group_digits(count)));
  }
  if (!parts.empty()) tell(fmt::format("{}: {}.", heading, fmt::join(parts, ", ")));
}

void tell_damage(const BuildSummary& summary, const std::string& index) {
  if (summary.damaged.empty()) return;
  tell(fmt::format("Text was lost to damage in {}:", counted(summary.damaged.size(), "file")));
  for (const InputRecord& input : summary.damaged | std::views::take(kFilesNamed)) {
    const InputAccount account = input.whole_account();
    for (const Damage& damage : account.damage) {
      tell("  " + as_field(input.name + ": " + damage.message));
    }
    if (const std::uint64_t more = account.damaged - account.damage.size()) {
      tell(fmt::format("  {}: and at {}", as_field(input.name), counted(more, "other place")));
    }
  }
  if (summary.damaged.size() > kFilesNamed) tell("  `gpuidx stats " + index + "` lists the rest.");
}

void tell_summary(const BuildSummary& summary, const std::string& index, double seconds) {
  const auto text_bytes = static_cast<double>(summary.added.text_bytes);
  if (!summary.device_warning.empty()) tell("gpuidx: " + summary.device_warning);
  tell(fmt::format("Indexed {} ({} of text) from {} in {:.2f} s, {}/s, on the {} with {}.",
                   counted(summary.added.documents, "document"), in_bytes(text_bytes),
                   counted(summary.files - summary.files_held, "file"), seconds,
                   in_bytes(text_bytes / seconds), summary.device,
                   counted(summary.threads, "thread")));
  if (summary.files_held > 0) {
    tell(fmt::format("The index already had {}.", counted(summary.files_held, "file")));
  }
  tell_counts("Records skipped", summary.account.skipped);
  tell_counts("Faults repaired", summary.account.repaired);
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
  tell_damage(summary, index);
}

void print_json(const BuildSummary& summary, double seconds) {
  JsonObject object;
  object.add("device", summary.device)
      .add("threads", summary.threads)
      .add("milliseconds", static_cast<std::uint64_t>(seconds * 1000))
      .add("files", summary.files)
      .add("documents_added", summary.added.documents)
      .add("text_bytes_added", summary.added.text_bytes)
      .add("documents", summary.total.documents)
      .add("tokens", summary.total.tokens);
  Output out;
  (out << to_json(add_account(object, summary.account)) << '\n').commit();
}

ExitStatus run(Request& request) {
  BuildOptions& options = request.options;
  if (options.inputs.empty() && request.files_from.empty()) {
    throw UsageError("name the files to index; see `gpuidx build --help`");
  }
  if (!request.files_from.empty()) {
    for (std::string& path : read_list(request.files_from)) {
      if (path.find_first_not_of(" \t") != std::string::npos)
        options.inputs.push_back(std::move(path));
    }
  }
  ProgressBar bar;
  options.on_progress = [&bar](const BuildProgress& done) {
    const auto bytes = static_cast<double>(done.stored_bytes);
    bar.show(done.stored_bytes, done.total_bytes,
             fmt::format("{}, {}/s", counted(done.documents, "document"),
                         in_bytes(bytes / bar.seconds())));
  };
  const BuildSummary summary = build(options);
  bar.clear();
  tell_summary(summary, options.index, bar.seconds());
  if (request.json) print_json(summary, bar.seconds());
  return summary.damaged.empty() ? kDone : kLostInput;
}

void add_reading(Arguments& arguments, ReadOptions& read) {
  Choices<Format> formats;
  for (const std::string_view name : kFormatNames) formats.emplace_back(name, format_named(name));
  arguments.choice("--format", read.format, formats,
                   "warc covers WET; text is a document a file, lines a document a line");
  arguments.option("--text-field", "NAME", read.text_field, "Default: text, content or contents");
  arguments.option("--id-field", "NAME", read.id_field, "Default: id, docid or _id");
  arguments.option("--url-field", "NAME", read.url_field, "Default: url; dots reach nested fields");
  arguments.option("--encoding", "NAME", read.encoding, "For text that is not UTF-8");
  arguments.option(
      "--lang", "CODES",
      [&read](const std::string& text) { read.languages = parse_languages(text); },
      "Keep documents that their source labels with one of these, such as eng,deu");
}

Command::Run define(Arguments& arguments) {
  const auto request = std::make_shared<Request>();
  BuildOptions& options = request->options;
  arguments.positionals("INPUT", options.inputs, "Files, folders, or - for standard input");
  arguments.option("-o,--output", "INDEX", options.index, "The index to make, add to or resume");
  arguments.required("-o");
  arguments.option("--files-from", "LIST", request->files_from, "Read more paths, one a line");
  add_reading(arguments, options.read);
  add_analyzer(arguments, options.analyzer);
  arguments.flag("--dedup", options.dedup, "Keep only the first of documents with the same text");
  arguments.flag("--counts-only", options.counts_only,
                 "Keep just enough for freq of words, top and vocab");
  arguments.choice("--on-error", options.fail_on_damage,
                   Choices<bool>{{"skip", false}, {"fail", true}},
                   "What to do at damaged input; default: skip it, and exit with 3");
  arguments.option(
      "--shard", "I/N", [&options](const std::string& text) { options.shard = parse_shard(text); },
      "Index only part I (from 0) of the files, for `gpuidx merge` to join");
  arguments.option(
      "--commit-every", "SECONDS",
      [&options](const std::string& text) { options.commit_seconds = parse_real(text); },
      "About the most work that a kill can cost; default: 30");
  add_resources(arguments, options.resources);
  arguments.flag("--json", request->json, "Also print the summary as JSON");
  return [request] { return run(*request); };
}

}  // namespace

const Command kBuild{"build", "Index files, or add to an index, or resume one",
                     "gpuidx build crawl/*.wet.gz -o crawl.idx", define};

}  // namespace gpuidx::cli
