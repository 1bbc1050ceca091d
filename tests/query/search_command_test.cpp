#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "tests/query/sample.h"

namespace gpuidx::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

const std::string& animals() {
  static const std::string kIndex = index_of({write_file("animals.jsonl", R"(
{"id": "cat", "text": "The cat sat on the mat"}
{"id": "dog", "text": "The dog sent an e-mail to the dog"}
{"id": "cat and\tdog", "text": "A cat,\nand a dog"}
{"url": "http://example.org/", "text": "mail e to be or not to be"}
)")});
  return kIndex;
}

// The third field of each row.
Words ids_found(const std::string& query) {
  std::istringstream rows(run_gpuidx({"search", animals(), "--", query}).out);
  Words ids;
  for (std::string row; std::getline(rows, row);) ids.push_back(row.substr(row.rfind('\t') + 1));
  return ids;
}

// N = 4, df = 2 and the mean length is 3, so the scores are ln 2 * 2.2 / (1 + 1.2 * 0.75) and ln 2.
TEST(SearchCommand, PrintsRankScoreAndId) {
  EXPECT_EQ(run_gpuidx({"search", animals(), "Cat"}).out,
            "1\t0.802591\tcat and dog\n2\t0.693147\tcat\n");
  EXPECT_EQ(run_gpuidx({"search", animals(), "cat cat", "-k", "1", "--b", "0"}).out,
            "1\t1.386294\tcat\n");
}

TEST(SearchCommand, ReadsOperators) {
  EXPECT_EQ(ids_found("+cat +dog"), Words{"cat and dog"});
  EXPECT_EQ(ids_found("-cat dog"), Words{"dog"});
  EXPECT_EQ(ids_found("e-mail"), (Words{"http://example.org/", "dog"}));
  EXPECT_EQ(ids_found("+e-mail"), Words{"dog"});
  EXPECT_EQ(ids_found("“cat and a dog”"), Words{"cat and dog"});
  EXPECT_EQ(ids_found("\"cat and the dog\""), Words{});
  EXPECT_EQ(ids_found("cat\u00A0-\"on the mat\""), Words{"cat and dog"});
  EXPECT_EQ(ids_found("\"to be or not to be\""), Words{"http://example.org/"});
}

TEST(SearchCommand, PointsAtWhatIsMalformed) {
  const auto message = [](const std::string& query) {
    const Outcome outcome = run_gpuidx({"search", animals(), "--", query});
    EXPECT_EQ(outcome.status, 2) << query;
    return outcome.err;
  };
  EXPECT_EQ(
      message("猫 é \"sat on"),
      "gpuidx: column 5 of the query: this quote is never closed\n  猫 é \"sat on\n       ^\n");
  EXPECT_THAT(message("cat + dog"), HasSubstr("column 5 of the query: '+' needs a word"));
  EXPECT_THAT(message("cat +-dog"), HasSubstr("column 6 of the query: a word takes one operator"));
  EXPECT_THAT(message("cat \"?\""), HasSubstr("column 5 of the query: this phrase has no word"));
  EXPECT_THAT(message("-cat"), HasSubstr("only excludes"));
  EXPECT_LT(message(std::string(5000, 'a') + " \"b").size(), 200U);
}

TEST(SearchCommand, SaysWhyItFindsNothing) {
  const Outcome stop_words = run_gpuidx({"search", animals(), "to be"});
  EXPECT_EQ(stop_words.status, 0);
  EXPECT_EQ(stop_words.out, "");
  EXPECT_THAT(stop_words.err, HasSubstr("has only stop words (be, to)"));
  EXPECT_THAT(run_gpuidx({"search", animals(), "cat +the"}).err,
              HasSubstr("ignored the operators"));
  EXPECT_THAT(run_gpuidx({"search", animals(), "?"}).err, HasSubstr("has no word"));
  EXPECT_EQ(run_gpuidx({"search", animals(), "the cat"}).err, "");
}

TEST(SearchCommand, RefusesParametersOutOfRange) {
  for (const auto& [name, value] :
       {std::pair("--k1", "nan"), {"--k1", "1e9"}, {"--b", "1.5"}, {"-k", "0"}}) {
    const Outcome outcome = run_gpuidx({"search", animals(), "cat", name, value});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(name));
  }
}

TEST(SearchCommand, NamesADocumentWithNoIdByItsPlace) {
  const std::string lines = write_file("lines.jsonl", "{\"text\": \"x\"}\n{\"text\": \"y\"}\n");
  const std::string whole = write_file("whole.txt", "y");
  EXPECT_EQ(run_gpuidx({"search", index_of({lines, whole}), "y"}).out,
            "1\t0.470004\t" + lines + ":2\n2\t0.470004\t" + whole + "\n");
}

TEST(SearchCommand, ASnippetCentresOnTheMostOfTheQuery) {
  Words words(100, "x");
  words[3] = words[60] = "sea";
  words[61] = "level";
  words[65] = "ice";
  const std::string index = index_of({write_file("long.txt", joined(words))});
  const std::string snippet = "… " + joined({words.begin() + 48, words.begin() + 78}) + " …";
  EXPECT_THAT(run_gpuidx({"search", index, "ice sea", "level", "--snippets"}).out,
              testing::EndsWith('\t' + snippet + '\n'));
  EXPECT_THAT(run_gpuidx({"search", index, "ice \"sea level\"", "--snippets", "--json"}).out,
              HasSubstr(R"("snippet": ")" + snippet + R"(", "matches": [[28, 37], [44, 47]]})"));
}

TEST(Topics, GiveATrecRunHoweverTheFileWasSaved) {
  const std::string run = "7 Q0 cat%20and%20dog 1 0.802591 gpuidx\nb Q0 cat 1 1.203973 gpuidx\n";
  for (const char* text : {"7\t-cat\nb\t\"mat\n",
                           "\xEF\xBB\xBF"
                           "7 \t -cat\t\r\n\r\n\t\r\nb\t\"mat"}) {
    EXPECT_EQ(run_gpuidx({"search", animals(), "-k", "1", "--topics", write_file("t", text)}).out,
              run);
  }
}

TEST(Topics, QuotesMakeAPhraseUnlessEveryFieldHasThem) {
  const auto run = [](const std::string& text) {
    return run_gpuidx({"search", animals(), "--operators", "--topics", write_file("t", text)}).out;
  };
  EXPECT_THAT(run("1\t\"mat cat\""), testing::IsEmpty());
  EXPECT_THAT(run("\"1\"\t\"mat cat\""), StartsWith("1 Q0 cat 1 "));
  EXPECT_THAT(run("\"1\"\t\"\"\"mat cat\"\" sent\""), StartsWith("1 Q0 dog 1 "));
}

TEST(Topics, AFaultIsNamedByItsLine) {
  for (const auto& [text, cause] : {std::pair("1\tcat\n2 dog\n", "line 2: there is no tab"),
                                    {"1\tcat\n\n1\tdog\n", "line 3: topic 1 is also on line 1"},
                                    {"topic 1\tcat\n", "line 1: a topic's id must be one word"},
                                    {"1\tcaf\xE9\n", "line 1: this is not UTF-8"},
                                    {"1\tcat\n2\tcat \"dog\n", "line 2: column 5 of the query"},
                                    {"1\tcat\tabout cats\n", "line 1: there is a third column"},
                                    {"\n", "has no topics"}}) {
    const std::string path = write_file("topics", text);
    const Outcome outcome = run_gpuidx({"search", animals(), "--operators", "--topics", path});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, StartsWith("gpuidx: " + path + ": " + cause));
  }
}

// From <DOC><DOCNO> id </DOCNO> text </DOC>.
std::string as_topic_lines(std::string marked) {
  std::ranges::replace_if(marked, [](char c) { return c == '\n' || c == '\t'; }, ' ');
  std::string lines;
  for (std::size_t at = 0; (at = marked.find("<DOCNO>", at)) != std::string::npos;) {
    const auto take_until = [&](const std::string& skipped, const std::string& tag) {
      const std::size_t begin = at + skipped.size();
      at = marked.find(tag, begin);
      return marked.substr(begin, at - begin);
    };
    lines += take_until("<DOCNO>", "</DOCNO>") + '\t';
    lines += take_until("</DOCNO>", "</DOC>") + '\n';
  }
  return lines;
}

TEST(Cacm, RanksAsWellAsAnserini) {
  const std::string folder = GPUIDX_TEST_DATA "/search/";
  if (!std::filesystem::exists(folder + "cacm.tar.gz")) GTEST_SKIP() << "there is no " << folder;
  std::map<std::string, std::set<std::string>> relevant;
  std::ifstream judgements(folder + "qrels.cacm.txt");
  for (std::string topic, unused, id; judgements >> topic >> unused >> id >> unused;) {
    relevant[topic].insert(id);
  }
  ASSERT_EQ(relevant.size(), 52U);

  const std::string index = index_of({folder + "cacm.tar.gz", "--stem", "porter"});
  const std::string topics =
      write_file("topics", as_topic_lines(read_file(folder + "topics.cacm.txt")));
  std::istringstream run(
      run_gpuidx({"search", index, "--topics", topics, "--k1", "0.9", "--b", "0.4", "-k", "1000"})
          .out);
  double map = 0;
  double precision_at_30 = 0;
  std::map<std::string, double> found;
  double rank = 0;
  for (std::string topic, unused, name;
       run >> topic >> unused >> name >> rank >> unused >> unused;) {
    const auto judged = relevant.find(topic);
    if (judged == relevant.end() || !judged->second.contains(name.substr(name.rfind("CACM-"), 9)))
      continue;
    map += ++found[topic] / rank / judged->second.size() / relevant.size();
    if (rank <= 30) precision_at_30 += 1.0 / 30 / relevant.size();
  }
  RecordProperty("map", std::to_string(map));
  RecordProperty("p30", std::to_string(precision_at_30));
  EXPECT_NEAR(map, 0.3123, 0.01);
  EXPECT_NEAR(precision_at_30, 0.1942, 0.01);
}

}  // namespace
}  // namespace gpuidx::test
