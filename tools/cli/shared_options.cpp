#include "tools/cli/shared_options.h"

#include <algorithm>
#include <climits>

#include "engine/job/memory_size.h"

namespace gpuidx::cli {
namespace {

// Such as 0,2,3.
std::vector<int> parse_gpus(const std::string& text) {
  std::vector<int> gpus;
  for (std::size_t first = 0; first <= text.size();) {
    const std::size_t comma = std::min(text.find(',', first), text.size());
    const std::uint64_t ordinal = parse_count(text.substr(first, comma - first));
    gpus.push_back(static_cast<int>(std::min<std::uint64_t>(ordinal, INT_MAX)));
    first = comma + 1;
  }
  return gpus;
}

}  // namespace

void add_index(Arguments& arguments, std::string& index) {
  arguments.positional("INDEX", index, "The index's folder");
}

void add_json(Arguments& arguments, bool& json) {
  arguments.flag("--json", json, "Print JSON instead of TSV");
}

void add_output_file(Arguments& arguments, std::string& path) {
  arguments.option("-o,--output", "FILE", path, "Write here instead of to standard output");
}

void add_resources(Arguments& arguments, Resources& resources) {
  resources.cluster = &arguments.cluster();
  arguments.choice(
      "--device", resources.device,
      Choices<Device>{{"auto", Device::kAuto}, {"cpu", Device::kCpu}, {"cuda", Device::kCuda}},
      "Where to compute; auto takes a GPU if it will help");
  arguments.option(
      "--gpus", "LIST",
      [&resources](const std::string& text) { resources.gpus = parse_gpus(text); },
      "Compute on these GPUs, such as 0,2; default: any that CUDA shows");
  const auto set_threads = [&resources](const std::string& text) {
    const std::uint64_t threads = parse_count(text);
    if (threads == 0 || threads > kMostThreads) throw UsageError("it must be from 1 to 1024");
    resources.threads = threads;
  };
  arguments.option("--threads", "N", set_threads, "Default: every core");
  arguments.option(
      "--memory", "SIZE",
      [&resources](const std::string& text) { resources.memory = parse_memory(text); },
      "A bound on resident memory, such as 256M or 8G; default: half of what there is");
}

void add_analyzer(Arguments& arguments, AnalyzerOptions& analyzer,
                  const std::string& stop_words_help) {
  arguments.choice(
      "--tokenizer", analyzer.tokenizer,
      Choices<Tokenizer>{{"unicode", Tokenizer::kUnicode}, {"whitespace", Tokenizer::kWhitespace}},
      "whitespace is for text that is already tokenized; default: unicode");
  arguments.flag("--keep-case", analyzer.keep_case, "Do not lower the case of terms");
  arguments.option(
      "--stem", "LANGUAGE", [&analyzer](const std::string& name) { analyzer.stemmer = name; },
      "A Snowball stemmer, such as english or porter");
  arguments.option(
      "--stopwords", "english|none|FILE",
      [&analyzer](const std::string& name) { analyzer.stop_words = name; }, stop_words_help);
}

void add_vocabulary_limits(Arguments& arguments, TermFilter& filter) {
  arguments.option(
      "--min-count", filter.min_count,
      "Leave out terms that occur less often; default: " + std::to_string(filter.min_count));
  arguments.option("--min-docs", filter.min_documents, "Leave out terms in fewer documents");
  arguments.option("--max-size", filter.max_size, "Keep only this many of the most frequent");
}

}  // namespace gpuidx::cli
