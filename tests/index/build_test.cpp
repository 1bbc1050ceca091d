// Building, appending and merging, through the library.
#include <gmock/gmock.h>

#include <filesystem>
#include <set>

#include "engine/build/device_choice.h"
#include "engine/build/merge.h"
#include "engine/build/tier_writer.h"
#include "engine/error.h"
#include "engine/query/ranked_terms.h"
#include "engine/query/verify.h"
#include "engine/text/lexicon_builder.h"
#include "storage/index_writer.h"
#include "storage/segment_reader.h"
#include "tests/index/model.h"
#include "tests/support/scratch.h"

namespace gpuidx::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

auto refusal(const std::string& words) {
  return testing::ThrowsMessage<FileError>(HasSubstr(words));
}

class Building : public testing::Test {
 protected:
  BuildOptions of(const std::string& name, const Texts& texts, const std::string& index = "index") {
    return build_options({scratch_.write(name, as_jsonl(texts))}, scratch_.path(index));
  }

  Scratch scratch_;
  std::mt19937 random_{1};
  const std::string index_ = scratch_.path("index");
};

TEST_F(Building, AnswersAreTheSameUnderAnyThreadsAndMemory) {
  const Texts texts = random_texts(random_, 3000, 300);
  BuildOptions options = of("a.jsonl", texts);
  for (const Resources& resources : {Resources{Device::kCpu, 1, Resources::kLeastMemory},
                                     Resources{Device::kCpu, 5, std::uint64_t{1} << 30}}) {
    std::filesystem::remove_all(index_);
    options.resources = resources;
    build(options);
    expect_holds(index_, texts);
    const Snapshot index(index_);
    EXPECT_GT(index.segments().size(), 1);
    EXPECT_TRUE(vocabulary_of(index, /*memory=*/50'000) == vocabulary_of(texts));
    EXPECT_TRUE(tokens_of(index, /*memory=*/1) == tokens_of(texts));
  }
}

TEST_F(Building, ALargeRecordHasASegmentToItself) {
  Texts texts = random_texts(random_, 3, 10);
  while (texts[1].size() < 900'000) texts[1] += '\n' + random_texts(random_, 1, 1000)[0];
  BuildOptions options = of("a.jsonl", texts);
  options.resources.memory = Resources::kLeastMemory;
  build(options);
  expect_holds(index_, texts);
}

// There are too few words to fill a segment.
TEST_F(Building, ALargeSegmentEndsEarlySoThatTheLastIsSmall) {
  constexpr std::size_t kDocuments = 3'600;
  const std::string line = R"({"text": "word)" + std::string(10'000, ' ') + "\"}\n";
  std::string lines;
  for (std::size_t i = 0; i < kDocuments; ++i) lines += line;
  build(build_options({scratch_.write("a.jsonl", lines)}, index_));
  const Snapshot index(index_);
  ASSERT_EQ(index.segments().size(), 2);
  EXPECT_LT(index.segments()[1].size.documents, kDocuments / 2);
  EXPECT_EQ(vocabulary_of(index), "word\t3600\t3600\n");
}

TEST_F(Building, CountsMoreDistinctWordsThanMemoryHolds) {
  constexpr std::uint64_t kWords = 600'000;
  std::string text;
  for (std::uint64_t i = 0; i < kWords; ++i) text += std::to_string(i) + ' ';
  BuildOptions options = build_options({scratch_.write("a.txt", text + "0")}, index_);
  options.resources.memory = Resources::kLeastMemory;
  build(options);
  const Snapshot index(index_);
  EXPECT_EQ(count_terms(index), kWords);
  EXPECT_TRUE(vocabulary_of(index).starts_with("0\t2\t2\n1\t1\t1\n"));
}

TEST_F(Building, KeepsIdsUrlsAndPlaces) {
  std::string lines;
  for (int i = 0; i < 100; ++i) {
    const std::string n = std::to_string(i);
    lines +=
        R"({"text": "x", "id": "doc\t)" + n + R"(", "url": "http://a.example/)" + n + "\"}\n\n";
  }
  build(build_options({scratch_.write("a.jsonl", lines)}, index_));
  const Snapshot index(index_);
  SegmentReader segment(index.segment_table(), index.segments().at(0), Access::kLookUp);
  for (DocId i = 0; i < 100; ++i) {
    const DocumentName name = segment.name(i);
    EXPECT_EQ(name.id, "doc\t" + std::to_string(i));
    EXPECT_EQ(name.url, "http://a.example/" + std::to_string(i));
    EXPECT_EQ(name.number, 2 * i + 1);
    EXPECT_EQ(name.offset, lines.rfind('{', lines.find("doc\\t" + std::to_string(i) + '"')));
  }
}

TEST_F(Building, AFileCountsOnceUnderAnyNameAndInAnyBuild) {
  BuildOptions options = of("in/a.jsonl", {"one two"});
  std::filesystem::create_symlink(options.inputs[0], scratch_.path("link.jsonl"));
  options.inputs = {options.inputs[0], scratch_.path("link.jsonl"), scratch_.path("in")};
  build(options);
  EXPECT_EQ(build(options).files_held, 1);
  EXPECT_EQ(Snapshot(index_).commit().number, 1);
  expect_holds(index_, {"one two"});
}

TEST_F(Building, ACutDownloadGoesOnWhenItIsWhole) {
  const Texts texts = random_texts(random_, 20, 20);
  const std::string whole = as_jsonl(texts);
  const std::string cut = whole.substr(0, whole.find('\n', whole.size() / 2) - 3);
  const BuildOptions options = build_options({scratch_.write("a.jsonl", cut)}, index_);
  EXPECT_EQ(build(options).damaged.size(), 1);
  scratch_.write("a.jsonl", whole);
  const BuildSummary summary = build(options);
  EXPECT_EQ(summary.damaged.size(), 0);
  EXPECT_EQ(summary.account.read, texts.size());
  expect_holds(index_, texts);
}

TEST_F(Building, RefusalsNameTheCauseAndLeaveTheIndexWhole) {
  const BuildOptions first = of("a.jsonl", {"one two"});
  build(first);
  const auto with = [&](auto change) {
    BuildOptions options = first;
    change(options);
    return [options] { build(options); };
  };
  EXPECT_THAT(with([](auto& o) { o.analyzer.stemmer = "porter"; }),
              refusal("--stem (porter against none)"));
  EXPECT_THAT(with([](auto& o) { o.analyzer.stop_words = "none"; }), refusal("--stopwords"));
  EXPECT_THAT(with([](auto& o) { o.analyzer.keep_case = true; }), refusal("--keep-case"));
  EXPECT_THAT(with([](auto& o) { o.dedup = true; }), refusal("--dedup"));
  EXPECT_THAT(with([](auto& o) { o.read.format = Format::kLines; }), refusal("--format lines"));
  EXPECT_THAT([&] { build(of("a.jsonl", {"two one", "three"})); }, refusal("a.jsonl"));
  EXPECT_THAT([&] { build(of("empty.jsonl", {""})); }, refusal("empty.jsonl"));
  expect_holds(index_, {"one two"});
}

TEST_F(Building, DedupKeepsTheFirstOfEachTextAcrossBuilds) {
  const Texts pool = random_texts(random_, 3000, 100);
  Texts firsts;
  std::set<std::string> seen;
  for (int round = 0; round < 3; ++round) {
    Texts texts(4000);
    for (std::string& text : texts) {
      text = pool[random_() % pool.size()];
      if (seen.insert(text).second) firsts.push_back(text);
    }
    BuildOptions options = of(std::to_string(round) + ".jsonl", texts);
    options.dedup = round == 0;  // the index remembers it
    options.resources.threads = 3;
    options.commit_seconds = round == 1 ? 0 : 30;
    const InputAccount account = build(options).account;
    EXPECT_EQ(account.indexed + account.skipped.at("duplicate"), texts.size());
    expect_holds(index_, firsts);
  }
}

TEST_F(Building, CountsOnlyKeepsTheTotalsAlone) {
  Texts texts = random_texts(random_, 200, 50);
  BuildOptions options = of("a.jsonl", texts);
  options.counts_only = true;
  build(options);
  build(of("b.jsonl", {texts.emplace_back("the last")}));
  expect_holds(index_, texts);
  EXPECT_TRUE(Snapshot(index_).segment_files().empty());
  EXPECT_THAT([&] { tokens_of(Snapshot(index_)); }, refusal("--counts-only"));
}

TEST_F(Building, ManyAppendsLeaveFewTiers) {
  Texts texts;
  for (int i = 0; i < 40; ++i) {
    const std::string name = "w" + std::to_string(i);
    build(of(name + ".jsonl", {texts.emplace_back(name + " shared")}));
    EXPECT_LE(Snapshot(index_).commit().tiers.size(), 3);
  }
  expect_holds(index_, texts);
  EXPECT_EQ(count_terms(Snapshot(index_)), 41);
}

TEST_F(Building, TopFindsATermThatLeadsInNoTier) {
  const auto repeated = [](const std::string& stem, int terms, int times) {
    std::string text = "the";
    for (int i = 0; i < terms * times; ++i) text += ' ' + stem + std::to_string(i % terms);
    return text;
  };
  const Texts texts{repeated("old", 9000, 3) + " both0 both0",
                    repeated("new", 1100, 3) + " both0 both0"};
  build(of("a.jsonl", {texts[0]}));
  build(of("b.jsonl", {texts[1]}));
  const Snapshot index(index_);
  ASSERT_EQ(index.commit().tiers.size(), 2);
  EXPECT_EQ(vocabulary_of(index, 1 << 20, 1), "both0\t4\t2\n");
}

TEST_F(Building, MergesManyIndexesInTheOrderGiven) {
  Texts texts;
  std::vector<std::string> sources;
  for (int i = 0; i < 11; ++i) {
    const std::string name = std::to_string(i);
    const BuildOptions options =
        of(name + ".jsonl", {texts.emplace_back("w" + name + " shared")}, name);
    build(options);
    sources.push_back(options.index);
  }
  merge(sources, index_, {});
  expect_holds(index_, texts);
  expect_holds(sources[3], {texts[3]});
}

TEST_F(Building, MergeRefusesWhatCannotGoTogether) {
  BuildOptions options = of("a.jsonl", {"one"}, "a");
  build(options);
  options.index = scratch_.path("again");
  build(options);
  options = of("b.jsonl", {"two"}, "stemmed");
  options.analyzer.stemmer = "english";
  build(options);
  options = of("c.jsonl", {"three"}, "deduplicated");
  options.dedup = true;
  build(options);
  const auto merging = [&](const char* other) {
    return [=, this] { merge({{scratch_.path("a"), scratch_.path(other)}}, index_, {}); };
  };
  EXPECT_THAT(merging("again"), refusal("both hold " + scratch_.path("a.jsonl")));
  EXPECT_THAT(merging("stemmed"), refusal("--stem"));
  EXPECT_THAT(merging("deduplicated"), refusal("--dedup"));
  EXPECT_FALSE(std::filesystem::exists(index_));
}

void commit(IndexWriter& writer, const Addition& addition) {
  const TierWriter tiers(Cluster::alone(), 1, writer.staging());
  NewTier tier = tiers.write(writer.snapshot(), tiers.open(addition.terms));
  writer.commit({}, addition, std::move(tier), {}, 1);
}

TEST_F(Building, TotalsAre64Bit) {
  constexpr std::uint64_t kHalf = (std::uint64_t{1} << 31) + 2;
  IndexWriter writer(index_);
  writer.begin();
  for (const std::uint64_t count : {kHalf, kHalf + 1}) {
    TableWriter file(writer.staging().new_path());
    TermWriter terms(file, "", TermLayout::kTotals);
    terms.add(with_slack("word"), {count, count});
    terms.flush();
    Addition addition;
    addition.terms.push_back({file.finish().path, "", TermLayout::kTotals, 1});
    commit(writer, addition);
  }
  EXPECT_EQ(vocabulary_of(Snapshot(index_)), "word\t4294967301\t4294967301\n");
}

// A fault of the program, not of the disk: every checksum holds.
TEST_F(Building, VerifyRecomputesFromTheTokenStream) {
  const auto inverter = make_cpu_inverter(inverter_options({}));
  inverter->add({"x y y\nx\n", std::vector<std::uint32_t>{6, 8}});
  PackedSegment packed = inverter->finish();
  std::vector<std::uint8_t> postings(packed.postings.begin(), packed.postings.end());
  ++postings.back();  // y's frequency
  packed.postings = postings;

  IndexWriter writer(index_);
  SegmentWriter segment;
  segment.add_run({0, 0}, 2, 6);
  segment.names().add("", "", 0, 1);
  segment.names().add("", "", 6, 2);
  Addition addition;
  addition.add(segment.write(packed, writer.staging().new_path(), false), {});
  commit(writer, addition);
  EXPECT_THAT(verify(Snapshot(index_), {}),
              ElementsAre(HasSubstr(".sst: the postings differ from the token stream for 'y'")));
}

TEST(DeviceCheck, CatchesADeviceThatAnswersDifferently) {
  EXPECT_NO_THROW(check_against_cpu(make_cpu_inverter, {}));
  const auto wrong = [](InverterOptions options) {
    options.rules.lower_case = false;
    return make_cpu_inverter(std::move(options));
  };
  EXPECT_THROW(check_against_cpu(wrong, {}), DeviceError);
}

}  // namespace
}  // namespace gpuidx::test
