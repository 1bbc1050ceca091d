#include "tools/python/binding/options.h"

#include <algorithm>

namespace gpuidx::python {
namespace {

bool is_pair(nb::handle value) {
  return (nb::isinstance<nb::tuple>(value) || nb::isinstance<nb::list>(value)) &&
         nb::len(value) == 2;
}

}  // namespace

Options& Options::read(const char* name, std::string& text) {
  const nb::object value = take(name);
  if (value.is_none()) return *this;
  if (!nb::isinstance<nb::str>(value)) refuse(name, value, "a str");
  text = to_text(value);
  return *this;
}

Options& Options::read(const char* name, std::vector<std::string>& texts) {
  if (const nb::object value = take(name); !value.is_none()) texts = to_strings(value);
  return *this;
}

Options& Options::path(const char* name, std::string& path) {
  if (const nb::object value = take(name); !value.is_none()) path = to_path(value);
  return *this;
}

Options& Options::paths(const char* name, std::vector<std::string>& paths) {
  if (const nb::object value = take(name); !value.is_none()) paths = to_strings(value, to_path);
  return *this;
}

Options& Options::read(Resources& resources) {
  choice("device", resources.device,
         {{"auto", Device::kAuto}, {"cpu", Device::kCpu}, {"cuda", Device::kCuda}});
  const bool has_threads = has("threads");
  read("threads", resources.threads);
  if (has_threads && (resources.threads == 0 || resources.threads > kMostThreads)) {
    throw UsageError("threads must be from 1 to " + std::to_string(kMostThreads));
  }
  if (const nb::object gpus = take("gpus"); !gpus.is_none()) {
    resources.gpus.clear();
    for (const nb::handle gpu : gpus) {
      if (!nb::try_cast(gpu, resources.gpus.emplace_back())) refuse("gpus", gpu, "whole numbers");
    }
  }
  if (const nb::object memory = take("memory"); !memory.is_none()) {
    try {
      resources.memory = parse_memory(to_text(nb::str(memory)));
    } catch (const UsageError& error) {
      throw UsageError(std::string("memory: ") + error.what());
    }
  }
  return *this;
}

Options& Options::read(AnalyzerOptions& analyzer) {
  choice<std::optional<Tokenizer>>(
      "tokenizer", analyzer.tokenizer,
      {{"unicode", Tokenizer::kUnicode}, {"whitespace", Tokenizer::kWhitespace}});
  if (const nb::object stop_words = take("stopwords"); !stop_words.is_none()) {
    analyzer.stop_words = to_path(stop_words);
  }
  return read("keep_case", analyzer.keep_case).read("stem", analyzer.stemmer);
}

Options& Options::read(ReadOptions& reading) {
  if (const nb::object format = take("format"); !format.is_none()) {
    reading.format = static_cast<Format>(
        place_among("format", format, {kFormatNames.begin(), kFormatNames.end()}));
  }
  if (has("lang") && nb::isinstance<nb::str>(left_["lang"])) {
    left_["lang"] = left_["lang"].attr("split")(",");
  }
  return read("text_field", reading.text_field)
      .read("id_field", reading.id_field)
      .read("url_field", reading.url_field)
      .read("encoding", reading.encoding)
      .read("lang", reading.languages);
}

Options& Options::read(TermFilter& filter) {
  return read("min_count", filter.min_count)
      .read("min_docs", filter.min_documents)
      .read("max_size", filter.max_size)
      .read("with_stopwords", filter.with_stop_words);
}

Options& Options::read(CorpusOptions& corpus) {
  choice("boundary", corpus.boundary,
         {{"line", Boundary::kLine}, {"document", Boundary::kDocument}});
  return read(corpus.filter).path("temp_dir", corpus.temp_dir);
}

Options& Options::read(CooccurrenceWindow& window) {
  choice("weight", window.weighting,
         {{"harmonic", Weighting::kHarmonic}, {"flat", Weighting::kFlat}});
  return read("window", window.width);
}

Options& Options::read(TrainingOptions& training) {
  return path("output", training.output)
      .read("epochs", training.epochs)
      .read("lr", training.learning_rate)
      .read("seed", training.seed)
      .path("checkpoint", training.checkpoint)
      .read("checkpoint_every", training.checkpoint_seconds)
      .read(training.resources);
}

Options& Options::read(Shard& shard) {
  const nb::object value = take("shard");
  if (value.is_none()) return *this;
  if (!is_pair(value) || !nb::try_cast(value[0], shard.part) ||
      !nb::try_cast(value[1], shard.parts)) {
    refuse("shard", value, "a pair such as (0, 4)");
  }
  return *this;
}

Options& Options::keep_if(std::optional<KeepIf>& rule) {
  const nb::object value = take("keep_if");
  if (value.is_none()) {
    if (has("min_probability")) throw UsageError("min_probability needs keep_if");
    take("min_probability");
    return *this;
  }
  if (nb::isinstance<nb::str>(value)) {
    rule = KeepIf::parse(to_text(value));
  } else if (is_pair(value)) {
    rule = KeepIf{to_path(value[0]), to_text(nb::str(nb::object(value[1])))};
  } else {
    refuse("keep_if", value, "a pair of a model and a label");
  }
  return read("min_probability", rule->min_probability);
}

Options& Options::on_error(bool& fail_on_damage) {
  return choice("on_error", fail_on_damage, {{"skip", false}, {"fail", true}});
}

void Options::finish() const {
  if (left_.size() == 0) return;
  throw nb::type_error(("unexpected keyword argument '" + to_text(left_.keys()[0]) + "'").c_str());
}

void Options::refuse(const char* name, nb::handle value, std::string_view wanted) {
  const std::string shown = to_text(nb::repr(value));
  if (wanted == "a whole number" && nb::hasattr(value, "__index__")) {
    throw UsageError(name + (" is out of range: " + shown));
  }
  throw nb::type_error((name + (" must be " + std::string(wanted) + ", not " + shown)).c_str());
}

std::size_t Options::place_among(const char* name, nb::handle value,
                                 const std::vector<std::string_view>& names) {
  const auto found = std::ranges::find(names, to_text(nb::str(value)));
  if (found != names.end()) return found - names.begin();
  throw UsageError(name + (" must be one of " + to_text(nb::repr(to_list(names))) + ", not " +
                           to_text(nb::repr(value))));
}

}  // namespace gpuidx::python
