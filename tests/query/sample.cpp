#include "tests/query/sample.h"

#include <algorithm>

#include "engine/build/build.h"
#include "engine/build/merge.h"

namespace gpuidx::test {
namespace {

constexpr std::size_t kDocuments = 9000;
constexpr std::size_t kFiles = 18;

// Gives each name a number of its own.
std::string numbered(const std::string& name) {
  static int made = 1000;
  return std::to_string(made++) + '-' + name;
}

const Scratch& folder() {
  static const Scratch kFolder;
  return kFolder;
}

std::string random_word(std::mt19937& random) {
  if (random() % 400 == 0) return "";
  if (random() % 5 == 0) return random() % 3 == 0 ? "of" : "the";
  const std::uint32_t rarity = random() % 13;
  return "w" + std::to_string(random() % (1U << rarity));
}

std::vector<Words> random_documents(std::mt19937& random) {
  std::vector<Words> documents;
  while (documents.size() < kDocuments) {
    const std::uint32_t kind = random() % 100;
    Words words;
    if (kind < 10 && !documents.empty()) {
      words = documents[random() % documents.size()];
    } else if (kind == 10) {
      words.assign(random() % 300, random() % 2 == 0 ? "w1" : "the");
    } else {
      words.resize(random() % (kind == 11 ? 700 : 24));
      for (std::string& word : words) word = random_word(random);
    }
    documents.push_back(std::move(words));
  }
  return documents;
}

std::vector<std::string> write_inputs(const std::vector<Words>& documents, std::mt19937& random) {
  std::vector<std::string> texts(kFiles);
  for (std::size_t i = 0; i < documents.size(); ++i) {
    std::string& text = texts[i * kFiles / documents.size()];
    text += R"({"id": "d)" + std::to_string(i) + R"(", "text": "-)";
    for (const std::string& word : documents[i]) {
      text.append(random() % 7 == 0 ? "\\n" : " ")
          .append(word.empty() ? std::string(300, 'x') : word);
    }
    text += "\"}\n";
  }
  for (std::string& text : texts) text = write_file("part.jsonl", text);
  return texts;
}

std::string build_in_shards(const std::vector<std::string>& inputs, std::uint64_t shards) {
  std::vector<std::string> parts;
  for (std::uint64_t part = shards; part-- > 0;) {
    BuildOptions options;
    options.inputs = inputs;
    options.index = parts.emplace_back(scratch_path("shard"));
    options.shard = {part, shards};
    options.resources = {.device = Device::kCpu, .threads = 1};
    build(options);
  }
  if (shards == 1) return parts[0];
  std::string whole = scratch_path("index");
  merge(parts, whole, {});
  return whole;
}

void note(Occurrences& occurrences, std::size_t document, std::uint32_t times) {
  occurrences.count += times;
  if (occurrences.documents.empty() || occurrences.documents.back() != document) {
    occurrences.documents.push_back(document);
  }
}

}  // namespace

std::string scratch_path(const std::string& name) { return folder().path(numbered(name)); }

std::string write_file(const std::string& name, const std::string& bytes) {
  return folder().write(numbered(name), bytes);
}

Outcome run_gpuidx(const Words& arguments) {
  std::string line = "gpuidx";
  for (const std::string& argument : arguments) line += " '" + argument + "'";
  return shell(folder(), line);
}

std::string index_of(Words arguments) {
  std::string index = scratch_path("index");
  arguments.insert(arguments.begin(), {"build", "-o", index});
  run_gpuidx(arguments);
  return index;
}

std::string joined(const Words& words) {
  std::string text;
  for (const std::string& word : words) text.append(text.empty() ? "" : " ").append(word);
  return text;
}

const Sample& Sample::large() {
  static const Sample kSample = [] {
    std::mt19937 random(6);
    Sample sample{random_documents(random), {}};
    const std::vector<std::string> inputs = write_inputs(sample.documents, random);
    for (const std::uint64_t shards : {1, 2, 7}) {
      sample.indexes.push_back(build_in_shards(inputs, shards));
    }
    return sample;
  }();
  return kSample;
}

bool Sample::is_stop_word(const std::string& word) { return word == "the" || word == "of"; }

Words Sample::phrase(std::mt19937& random, std::size_t size) const {
  Words words;
  std::size_t document = random() % documents.size();
  std::size_t at = random() % (documents[document].size() + 1);
  for (; words.size() < size; document = (document + 1) % documents.size(), at = 0) {
    for (; at < documents[document].size() && words.size() < size; ++at) {
      if (!documents[document][at].empty()) words.push_back(documents[document][at]);
    }
  }
  return words;
}

std::uint32_t Sample::times_in(std::size_t document, const Words& phrase) const {
  const Words& words = documents[document];
  std::uint32_t times = 0;
  for (auto at = words.begin(); words.end() - at >= std::ssize(phrase); ++at) {
    if (std::equal(phrase.begin(), phrase.end(), at)) ++times;
  }
  return times;
}

Occurrences Sample::find(const Words& phrase) const {
  Occurrences found;
  for (std::size_t document = 0; document < documents.size(); ++document) {
    if (const std::uint32_t times = times_in(document, phrase)) note(found, document, times);
  }
  return found;
}

std::map<std::string, Occurrences> Sample::ngrams(std::size_t n, bool with_stop_words) const {
  std::map<std::string, Occurrences> all;
  for (std::size_t document = 0; document < documents.size(); ++document) {
    const Words& words = documents[document];
    for (auto at = words.begin(); words.end() - at >= static_cast<std::ptrdiff_t>(n); ++at) {
      const Words ngram(at, at + static_cast<std::ptrdiff_t>(n));
      if (std::ranges::count(ngram, "") > 0) continue;
      if (with_stop_words || std::ranges::none_of(ngram, is_stop_word)) {
        note(all[joined(ngram)], document, 1);
      }
    }
  }
  return all;
}

}  // namespace gpuidx::test
