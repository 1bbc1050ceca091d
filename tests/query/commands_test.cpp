// freq, top --ngram, compare, export, tokenize and report, as a user runs them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdio>
#include <map>
#include <memory>

#include "engine/query/ciff_export.h"
#include "engine/query/token_export.h"
#include "engine/query/tokenize_lines.h"
#include "kernels/common/byte_reader.h"
#include "tests/query/sample.h"
#include "tests/reference/random_text.h"
#include "tests/reference/words.h"

namespace gpuidx::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const std::string& rhymes_file() {
  static const std::string kFile = write_file("rhymes.jsonl", R"(
{"id": "a", "text": "Row, row, row your boat"}
{"id": "b", "text": "row your\nboat in the stream"}
)");
  return kFile;
}

const std::string& rhymes() {
  static const std::string kIndex = index_of({rhymes_file()});
  return kIndex;
}

TEST(Freq, CountsOverlapsAndCrossesLinesButNotDocuments) {
  const std::string list =
      write_file("list", "\xEF\xBB\xBFrow row\r\n\r\n your BOAT \rboat row\nin the");
  for (const char* method : {"auto", "lookup", "scan"}) {
    EXPECT_EQ(run_gpuidx({"freq", rhymes(), "the", "--from", list, "--method", method}).out,
              "the\t1\t1\nrow row\t2\t1\nyour BOAT\t2\t2\nboat row\t0\t0\nin the\t1\t1\n");
  }
}

TEST(Freq, JsonNamesExamples) {
  EXPECT_EQ(run_gpuidx({"freq", rhymes(), "your boat", "the", "oar", "--json"}).out, R"([
{"query": "your boat", "count": 2, "documents": 2, "examples": ["a", "b"]},
{"query": "the", "count": 1, "documents": 1, "examples": ["b"]},
{"query": "oar", "count": 0, "documents": 0, "examples": []}
]
)");
}

// Lines of 5 bytes put a block's end at every place in a line, between CR and LF included.
TEST(Freq, ALongListKeepsItsLinesAndItsOrderAcrossPasses) {
  std::string list;
  std::string rows;
  for (int i = 0; i < 70'000; ++i) {
    list += i % 3 == 0 ? "row\r\n" : "a b\r\n";
    rows += i % 3 == 0 ? "row\t4\t2\n" : "a b\t0\t0\n";
  }
  const Outcome outcome =
      run_gpuidx({"freq", rhymes(), "--memory", "64M", "--from", write_file("list", list)});
  EXPECT_TRUE(outcome.out == rows);
  EXPECT_THAT(outcome.err, HasSubstr(" times, on the CPU"));
  EXPECT_THAT(run_gpuidx({"freq", rhymes(), "--from", write_file("list", list + "\xFF")}).err,
              HasSubstr("line 70001: this is not UTF-8"));
}

TEST(Top, ListsNgrams) {
  EXPECT_EQ(run_gpuidx({"top", rhymes(), "--ngram", "2"}).out,
            "row row\t2\t1\nrow your\t2\t2\nyour boat\t2\t2\n");
  EXPECT_EQ(
      run_gpuidx({"top", rhymes(), "--ngram", "3", "--with-stopwords", "--prefix", "Boat I"}).out,
      "boat in the\t1\t1\n");
  EXPECT_EQ(run_gpuidx({"top", rhymes(), "--ngram", "9", "--json"}).out, "[]\n");
  EXPECT_EQ(run_gpuidx({"top", rhymes(), "--ngram", "0"}).status, 2);
}

TEST(CountsOnly, SaysWhatItLacks) {
  const std::string index = index_of({rhymes_file(), "--counts-only"});
  for (const Words& command : {Words{"search", index, "row"},
                               {"freq", index, "row row"},
                               {"top", index, "--ngram", "2"},
                               {"export", index, "--format", "ciff"},
                               {"compare", rhymes(), index, "--from", write_file("list", "a b")}}) {
    const Outcome outcome = run_gpuidx(command);
    EXPECT_EQ(outcome.status, 1) << command[0];
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr("--counts-only and has no postings or token stream"));
  }
  EXPECT_THAT(run_gpuidx({"freq", index, "row", "--json"}).out, HasSubstr(R"("count": 4)"));
  EXPECT_THAT(run_gpuidx({"report", index}).out, HasSubstr("built with --counts-only"));
}

// For row, 4 of 11 against 0 of 5: the log-odds are ln(4.5 / 7.5) - ln(0.5 / 5.5), and z is
// (ln(8.5 / 19.5) - ln(4.5 / 17.5)) / sqrt(1 / 8.5 + 1 / 4.5).
TEST(CompareCommand, RanksTermsOrListedPhrases) {
  const std::string other = index_of({write_file("other.txt", "sail sail sail your boat")});
  EXPECT_EQ(run_gpuidx({"compare", rhymes(), other, "-n", "2"}).out,
            "sail\t-1.624\t-3.472\t0\t3\t0\t600000\nrow\t0.905\t1.887\t4\t0\t363636\t0\n");
  const std::string list = write_file("list", "no such\nrow row\nsail sail\nrow row\n");
  EXPECT_THAT(
      run_gpuidx({"compare", rhymes(), other, "--from", list}).out,
      testing::MatchesRegex("sail sail\t-[^\n]*\nrow row\t0[^\n]*\nno such\t0.000[^\n]*\n"));
  const Outcome unlike =
      run_gpuidx({"compare", rhymes(), index_of({rhymes_file(), "--keep-case"})});
  EXPECT_EQ(unlike.status, 1);
  EXPECT_THAT(unlike.err, HasSubstr("differ in --keep-case"));
}

TEST(Ciff, HasTheBytesOfTheFormat) {
  const std::string file = write_file("tiny.jsonl", R"({"id": "x", "text": "01 the"})");
  const std::string description =
      "gpuidx; tokenizer: unicode; keep case: false; stem: none; stop words: english";
  EXPECT_EQ(
      run_gpuidx({"export", index_of({file}), "--format", "ciff"}).out,
      "\x64\x08\x01\x10\x01\x18\x01\x20\x01\x28\x01\x30\x01\x39\0\0\0\0\0\0\xF0\x3F\x42\x4D"s +
          description +
          "\x0C\x0A\x02"
          "01\x10\x01\x18\x01\x22\x02\x10\x01"
          "\x05\x12\x01x\x18\x01");
}

struct Fields {
  explicit Fields(std::string_view message) {
    for (ByteReader in(message); !in.empty();) {
      const std::uint64_t tag = in.varint();
      if (tag % 8 == 0) {
        numbers[tag / 8] = in.varint();
      } else {
        texts[tag / 8].push_back(tag % 8 == 1 ? in.bytes(8) : in.string());
      }
    }
  }

  std::map<std::uint64_t, std::uint64_t> numbers;
  std::map<std::uint64_t, std::vector<std::string_view>> texts;
};

TEST(Ciff, HoldsEveryPostingWhateverTheSegmentsAndTheMemory) {
  const Sample& sample = Sample::large();
  const std::string path = scratch_path("ciff");
  Output out(path);
  write_ciff(Snapshot(sample.indexes[2]), 200 << 10, out);
  out.commit();
  const std::string bytes = read_file(path);
  EXPECT_TRUE(bytes == run_gpuidx({"export", sample.indexes[0], "--format", "ciff"}).out);

  const std::map<std::string, Occurrences> terms = sample.ngrams(1, false);
  ByteReader in(bytes);
  ASSERT_EQ(Fields(in.string()).numbers[2], terms.size());
  std::vector<std::uint64_t> lengths(sample.documents.size());
  for (const auto& [term, expected] : terms) {
    Fields list(in.string());
    ASSERT_EQ(list.texts[1].at(0), term);
    ASSERT_EQ(list.numbers[3], expected.count);
    std::vector<std::size_t> documents;
    for (const std::string_view message : list.texts[4]) {
      Fields posting(message);
      documents.push_back((documents.empty() ? 0 : documents.back()) + posting.numbers[1]);
      ASSERT_EQ(posting.numbers[2], sample.times_in(documents.back(), {term}));
      lengths[documents.back()] += posting.numbers[2];
    }
    ASSERT_EQ(documents, expected.documents);
  }
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    Fields record(in.string());
    ASSERT_EQ(record.numbers[1], i);
    ASSERT_EQ(record.texts[2].at(0), "d" + std::to_string(i));
    ASSERT_EQ(record.numbers[3], lengths[i]);
  }
  EXPECT_TRUE(in.empty());
}

TEST(ExportTokens, IsTheSameWhateverTheSegmentsAndTheMemory) {
  const auto exported = [](const std::string& index, std::uint64_t memory) {
    const std::string path = scratch_path("tokens");
    Output out(path);
    write_tokens(Snapshot(index), memory, out);
    out.commit();
    return read_file(path);
  };
  const std::string whole = exported(Sample::large().indexes[0], 1 << 30);
  for (const std::uint64_t memory : {1, 100 << 10, 1 << 30}) {
    EXPECT_TRUE(exported(Sample::large().indexes[2], memory) == whole) << memory;
  }
}

TEST(TokenizeLines, EqualsTheReferenceWhateverTheMemory) {
  const AnalyzerSettings settings{Tokenizer::kUnicode, false, "english", {"the"}};
  reference::RandomText random(1);
  std::string text;
  std::string expected;
  for (int number = 0; text.size() < 300'000; ++number) {
    std::string line = random.text(number % 7 * 20);
    std::erase_if(line, [](char c) { return c == '\r' || c == '\n'; });
    Words terms;
    for (const std::string_view token : reference::tokens(line, settings.tokenizer)) {
      if (const auto term = reference::term(token, settings)) terms.push_back(*term);
    }
    text += line + std::array{"\r", "\r\n", "\n"}[number % 3];
    expected += joined(terms) + '\n';
  }
  const std::string input = write_file("text", text);
  for (const std::uint64_t memory : {400 << 10, 1 << 30}) {
    const std::unique_ptr<FILE, int (*)(FILE*)> in(std::fopen(input.c_str(), "r"), std::fclose);
    const std::string path = scratch_path("terms");
    Output out(path);
    tokenize_lines(fileno(in.get()), settings, memory, false, out);
    out.commit();
    EXPECT_TRUE(read_file(path) == expected) << memory;
  }
}

TEST(Report, KeepsTheCorpusAsTextAndSaysWhatWasSkipped) {
  const std::string file = write_file("<i>.jsonl", R"(
{"url": "http://<b>.org/1", "text": "<script>alert(1)</script> a&b"}
{"url": "http://<B>.org/2", "text": "a&b"}
{"text": ""}
{"text": oops
)");
  const std::string page =
      run_gpuidx({"report", index_of({file, "--tokenizer", "whitespace"})}).out;
  EXPECT_THAT(page, StartsWith("<!DOCTYPE html>"));
  for (const char* markup : {"<script", "<b>", "<i>", "nan", "inf"})
    EXPECT_THAT(page, Not(HasSubstr(markup)));
  EXPECT_THAT(page, HasSubstr("<bdi>&#60;script&#62;alert(1)&#60;/script&#62;</bdi><td>1<td>1"));
  EXPECT_THAT(page, HasSubstr("<bdi>a&#38;b</bdi><td>2<td>2"));
  EXPECT_THAT(page, HasSubstr("<bdi>&#60;b&#62;.org</bdi><td>2<td>100.0%"));
  EXPECT_THAT(page, HasSubstr("2 of the 4 records read"));
  EXPECT_THAT(page, HasSubstr("&#60;i&#62;.jsonl: line 5"));
}

TEST(Queries, AnswerOnAnIndexWithNoTerms) {
  const std::string index = index_of({write_file("dashes.txt", "----")});
  EXPECT_EQ(run_gpuidx({"freq", index, "a b", "--json", "--method", "scan"}).status, 0);
  EXPECT_EQ(run_gpuidx({"search", index, "x \"a b\""}).status, 0);
  EXPECT_EQ(run_gpuidx({"top", index, "--ngram", "2"}).status, 0);
  EXPECT_EQ(run_gpuidx({"export", index, "--format", "ciff"}).status, 0);
  EXPECT_THAT(run_gpuidx({"report", index}).out, HasSubstr("There are no terms."));
  EXPECT_THAT(run_gpuidx({"compare", rhymes(), index}).err, HasSubstr("has no terms to compare"));
}

}  // namespace
}  // namespace gpuidx::test
