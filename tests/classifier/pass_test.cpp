#include <gmock/gmock.h>

#include "engine/error.h"
#include "engine/pass/document_pass.h"
#include "engine/pass/term_coder.h"
#include "tests/reference/random_text.h"
#include "tests/reference/words.h"
#include "tests/support/scratch.h"

namespace gpuidx::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using TermList = std::vector<std::string>;

// Without stop words, and with "\n" after each line that has any term.
TermList plain_terms(std::string_view text, const AnalyzerSettings& settings) {
  TermList terms;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find_first_of("\r\n", begin), text.size());
    for (const auto token :
         reference::tokens(text.substr(begin, end - begin), settings.tokenizer)) {
      const std::string term = reference::term(token, settings).value_or("");
      if (!reference::is_stop_word(term, settings)) terms.push_back(term);
    }
    if (!terms.empty() && terms.back() != "\n") terms.emplace_back("\n");
  }
  return terms;
}

void expect_plain_codes(const AnalyzerSettings& settings, std::size_t memory) {
  TermList asked;
  const auto code_of = [&](std::string_view term) -> std::uint32_t {
    asked.emplace_back(term);
    return reference::is_stop_word(asked.back(), settings) ? TermCoder::kLeftOut : asked.size() - 1;
  };
  TermCoder coder(settings, code_of, memory);
  for (const std::uint32_t seed : {1, 2}) {
    std::vector<std::string> documents = reference::RandomText(seed).documents(60'000);
    documents.insert(documents.end(), {"The\nthe Running\r\n\r\nA", std::string(40'000, 'x'), ""});
    std::string text;
    std::vector<std::uint32_t> ends;
    for (const std::string& document : documents) ends.push_back((text += document + '\n').size());
    coder.code(text, ends);
    for (std::size_t i = 0; i < documents.size(); ++i) {
      TermList terms;
      for (const std::uint32_t code : coder.codes_of(i)) {
        terms.push_back(code == TermCoder::kEndOfLine ? "\n" : asked.at(code));
      }
      ASSERT_EQ(terms, plain_terms(documents[i], settings)) << "document " << i;
    }
  }
}

TEST(TermCoder, AgreesWithTheReferenceHoweverLittleItRemembers) {
  expect_plain_codes({}, 1 << 30);
  expect_plain_codes({Tokenizer::kUnicode, false, "english", {"a", "the"}}, 20'000);
  expect_plain_codes({Tokenizer::kWhitespace, true, "", {"the"}}, 0);
}

std::pair<TermList, PassSummary> names_and_texts(const PassOptions& options) {
  TermList seen;
  const DocumentPass pass(options);
  PassSummary summary = pass.run([&](unsigned worker, const PassBatch& batch) {
    EXPECT_LT(worker, pass.workers());
    return [&] {
      for (std::size_t i = 0; i < batch.size(); ++i) {
        seen.push_back(batch.name_of(i) + ' ' + std::string(batch.text_of(i)));
      }
    };
  });
  return {seen, summary};
}

TEST(DocumentPass, DeliversInOrderOnAnyNumberOfThreads) {
  const Scratch folder;
  TermList expected;
  for (const std::string name : {"in/a", "in/b", "in/c"}) {
    std::string lines;
    for (int number = 1; number <= 3000; ++number) {
      const std::string line = std::to_string(number) + std::string(400, 'x');
      lines += line + '\n';
      expected.push_back(folder.path(name) + ':' + std::to_string(number) + ' ' + line);
    }
    folder.write(name, lines);
  }
  PassOptions options;
  options.inputs = {folder.path("in")};
  options.read.format = Format::kLines;
  for (const unsigned threads : {1, 2, 5}) {
    options.resources.threads = threads;
    const auto [seen, summary] = names_and_texts(options);
    EXPECT_TRUE(seen == expected) << threads;
    EXPECT_EQ(summary.threads, threads);
    EXPECT_EQ(summary.account.indexed, expected.size());
  }
  const auto fail = [](unsigned, const PassBatch&) -> DocumentPass::Deliver {
    throw std::domain_error("");
  };
  EXPECT_THROW(DocumentPass(options).run(fail), std::domain_error);
}

TEST(DocumentPass, AccountsForDamageAndRefusesWhatItCannotDo) {
  const Scratch folder;
  PassOptions options;
  options.inputs = {folder.write("a.jsonl", R"({"id": 7, "text": "one"}
{"text": oops}
{"url": "u", "text": "two"}
{"text": "cu)"),
                    folder.write("b.txt", "three")};
  const auto [seen, summary] = names_and_texts(options);
  EXPECT_THAT(seen, ElementsAre("7 one", "u two", options.inputs[1] + " three"));
  ASSERT_EQ(summary.damaged.size(), 1);
  EXPECT_EQ(summary.damaged[0].name, options.inputs[0]);
  EXPECT_EQ(summary.account.damaged, 2);

  options.fail_on_damage = true;
  EXPECT_THAT([&] { names_and_texts(options); },
              testing::ThrowsMessage<FileError>(HasSubstr("a.jsonl: line 2")));
  options.inputs = {folder.write("empty.txt", "")};
  EXPECT_THROW(names_and_texts(options), FileError);
  options.resources.memory = 64 << 20;
  EXPECT_THROW(DocumentPass(options, 50 << 20), MemoryLimitError);
}

}  // namespace
}  // namespace gpuidx::test
