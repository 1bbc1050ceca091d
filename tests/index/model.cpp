#include "tests/index/model.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "engine/query/token_export.h"
#include "engine/query/verify.h"
#include "engine/query/vocabulary_file.h"
#include "tests/support/scratch.h"

namespace gpuidx::test {
namespace {

template <class Write>
std::string written_by(Write write) {
  const Scratch folder;
  Output out(folder.path("out"));
  write(out);
  out.commit();
  return read_file(folder.path("out"));
}

}  // namespace

Texts random_texts(std::mt19937& random, std::size_t count, std::size_t most_words) {
  Texts texts(count);
  for (std::string& text : texts) {
    text = "the";
    for (std::size_t left = random() % most_words; left > 0; --left) {
      text += random() % 10 == 0 ? '\n' : ' ';
      text += random() % 50 == 0 ? "a_long_word_with_the_same_start_" : "w";
      const unsigned rarity = random() % 17;
      text += std::to_string(random() % (1U << rarity));
    }
  }
  return texts;
}

std::string as_jsonl(const Texts& texts) {
  std::string lines;
  for (const std::string& text : texts) {
    lines += R"({"text": ")";
    for (const char c : text) lines += c == '\n' ? "\\n" : std::string(1, c);
    lines += "\"}\n";
  }
  return lines;
}

std::string_view with_slack(std::string_view term) {
  thread_local std::string padded;
  return {padded.assign(term).append(kStringSlack, '!').data(), term.size()};
}

BuildOptions build_options(std::vector<std::string> inputs, std::string index) {
  BuildOptions options;
  options.inputs = std::move(inputs);
  options.index = std::move(index);
  options.resources = {Device::kCpu, 1, std::uint64_t{1} << 30};
  return options;
}

std::string vocabulary_of(const Snapshot& index, std::uint64_t memory, std::uint64_t max_size) {
  TermFilter all;
  all.max_size = max_size;
  all.with_stop_words = true;
  return written_by(
      [&](Output& out) { write_vocabulary(index, all, VocabularyLayout::kTsv, memory, out); });
}

std::string vocabulary_of(const Texts& texts) {
  std::map<std::string, TermCounts> counts;
  for (const std::string& text : texts) {
    std::set<std::string> seen;
    std::istringstream words(text);
    for (std::string word; words >> word;) counts[word] += {1, seen.insert(word).second ? 1U : 0U};
  }
  std::vector<std::pair<std::string, TermCounts>> rows(counts.begin(), counts.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.count; });
  std::ostringstream out;
  for (const auto& [word, n] : rows) out << word << '\t' << n.count << '\t' << n.documents << '\n';
  return out.str();
}

std::string tokens_of(const Snapshot& index, std::uint64_t memory) {
  return written_by([&](Output& out) { write_tokens(index, memory, out); });
}

std::string tokens_of(const Texts& texts) {
  std::string lines;
  for (const std::string& text : texts) lines += text + '\n';
  return lines;
}

// The long strings are compared with ==, since a diff of them would take minutes.
void expect_holds(const std::string& folder, const Texts& texts) {
  const Snapshot index(folder);
  EXPECT_TRUE(index.complete());
  EXPECT_EQ(index.commit().size.documents, texts.size());
  EXPECT_THAT(verify(index, {.threads = 1}), testing::IsEmpty());
  const std::string vocabulary = vocabulary_of(texts);
  EXPECT_TRUE(vocabulary_of(index) == vocabulary);
  for (const std::ptrdiff_t size : {1, 20, 200, 900}) {
    const std::string top = vocabulary_of(index, 1 << 20, size);
    EXPECT_TRUE(vocabulary.starts_with(top));
    EXPECT_EQ(std::ranges::count(top, '\n'), std::min(size, std::ranges::count(vocabulary, '\n')));
  }
  EXPECT_TRUE(index.commit().settings.counts_only || tokens_of(index) == tokens_of(texts));

  std::size_t tables = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    tables += file.path().extension() == ".sst" ? 1 : 0;
    EXPECT_THAT(
        file.path().filename().string(),
        testing::MatchesRegex("GPUIDX|CURRENT|IDENTITY|LOCK|(MANIFEST|OPTIONS)-[0-9]+|[0-9]+.sst"));
  }
  EXPECT_EQ(tables, index.files().size());
}

}  // namespace gpuidx::test
