// What must hold for every input: cut anywhere, resumed anywhere, or garbled. And the real files.

#include <filesystem>
#include <random>

#include "tests/input/expect.h"

namespace gpuidx::test {
namespace {

std::vector<File> all_samples() {
  std::vector<File> samples = crawl_samples();
  for (File& sample : text_samples()) samples.push_back(std::move(sample));
  return samples;
}

TEST(AnyInput, ResumesFromEveryPosition) {
  for (const auto& [name, bytes] : all_samples()) {
    const Input input(name, bytes);
    EXPECT_NO_THROW(check_consistency(input, {}, 1000)) << name;
    EXPECT_EQ(input.read().damage(), "") << name;
    EXPECT_GT(input.read().account.indexed, 0) << name;
  }
}

// Only the end of a record or of a member can pass for the end of a file.
TEST(AnyInput, CutAtAnyByteKeepsWholeRecordsAndContinuesExactly) {
  for (const auto& [name, bytes] : all_samples()) {
    const Input whole(name, bytes);
    const Reading expected = whole.read();
    std::size_t silent_losses = 0;
    for (std::size_t size = 1; size < bytes.size(); ++size) {
      SCOPED_TRACE(name + " cut at " + std::to_string(size));
      const Reading cut = Input(name, bytes.substr(0, size)).read();
      ASSERT_LE(cut.documents.size(), expected.documents.size());
      ASSERT_TRUE(
          std::equal(cut.documents.begin(), cut.documents.end(), expected.documents.begin()));
      ASSERT_TRUE(whole.resume(cut, cut.stops.back()).same_result(expected));
      if (cut.account.damaged == 0 && cut.documents != expected.documents) ++silent_losses;
    }
    const bool is_plain = name.ends_with("jsonl") || name.ends_with("arc") || name.ends_with("wet");
    const std::size_t member_ends = name == "a.wet.gz" ? 3 : name == "a.jsonl.zst" ? 1 : 0;
    EXPECT_LE(silent_losses, is_plain ? 5 * (expected.account.read - 1) : member_ends) << name;
  }
}

TEST(AnyInput, GarbledKeepsItsPromises) {
  std::mt19937 random(1);
  for (const File& sample : all_samples()) {
    for (int round = 0; round < 150; ++round) {
      std::string bytes = sample.bytes;
      for (auto edits = 1 + random() % 3; edits > 0; --edits) {
        const std::size_t at = random() % bytes.size();
        const std::string piece = random() % 2 == 0
                                      ? std::string(1, static_cast<char>(random()))
                                      : bytes.substr(random() % bytes.size(), 1 + random() % 40);
        bytes.replace(at, random() % 4, piece);
      }
      const ReadOptions options{.format = round % 8 == 0 ? Format::kLines : Format::kAuto};
      ASSERT_NO_THROW(check_consistency(Input(sample.name, bytes), options, 3))
          << sample.name << ", round " << round;
    }
  }
}

TEST(Resuming, ContinuesAFileThatGrewAndRefusesOneThatChanged) {
  const ReadOptions lines{.format = Format::kLines};
  const Reading first = Input("a", "one\ntwo").read(lines);
  const auto resume = [&](std::string_view bytes) {
    return Input("a", bytes).resume(first, first.stops.back(), lines);
  };
  EXPECT_TRUE(first.stops.back().position.open_ended);
  EXPECT_EQ(resume("one\ntwo\r\nthree").documents.back(), (Doc{"three", "", "", 9, 3}));
  EXPECT_THAT(file_error_of([&] { resume("one\ntwofold"); }), HasSubstr("last document has grown"));
  for (const char* changed : {"One\ntwo", "one\ntw", ""}) {
    EXPECT_THAT(file_error_of([&] { resume(changed); }), HasSubstr("a: has changed"));
  }
}

#ifdef GPUIDX_HAS_ARROW
constexpr bool kHasArrow = true;
#else
constexpr bool kHasArrow = false;
#endif

class Parquet : public testing::Test {
 protected:
  void SetUp() override {
    if (kHasArrow) return;
    EXPECT_THAT(file_error_of([] { read("a", data_file("plain.parquet")); }),
                HasSubstr("get-arrow"));
    GTEST_SKIP() << "built without Arrow";
  }
};

TEST_F(Parquet, GivesTheSameRowsHoweverTheyAreStored) {
  std::vector<Doc> expected;
  for (const std::uint64_t row : {0, 1, 2, 5, 6, 7, 8, 9, 10, 11}) {
    expected.push_back({"row " + std::to_string(row) + " café", std::to_string((1ULL << 63) + row),
                        "http://a.test/" + std::to_string(row), row, row + 1});
  }
  for (const auto& [name, bytes] : parquet_samples()) {
    for (const std::string& stored : {bytes, gzip(bytes)}) {
      const Reading reading = read("a", stored);
      EXPECT_EQ(reading.documents, expected) << name;
      EXPECT_EQ(reading.account.skipped, (Counts{{"empty", 2}}));
    }
    EXPECT_EQ(texts_of("a", tar({{"1", bytes}, {"2", bytes}})).size(), 20);
    EXPECT_EQ(texts_of("a", bytes, {.text_field = "page.title", .languages = {"fr"}}).at(1),
              "title 3");
    EXPECT_THAT(read("a", bytes, {.text_field = "tags"}).damage(),
                HasSubstr("keys found: id, language, page.title, tags.list.element[], text, url"));
  }
}

TEST_F(Parquet, SpellsTruthValuesAndFractionsAsJsonDoes) {
  const auto ids_from = [](const std::string& column) {
    Texts ids;
    const Reading reading = read("a", data_file("scalars.parquet"), {.id_field = column});
    for (const Doc& document : reading.documents) ids.push_back(document.id);
    return ids;
  };
  EXPECT_EQ(ids_from("flag"), (Texts{"true", "false", "", "true"}));
  EXPECT_EQ(ids_from("single"), (Texts{"0.1", "", "", "-2.5"}));
  EXPECT_EQ(ids_from("double"), (Texts{"0.1", "", "", "-2.5"}));
}

TEST_F(Parquet, ACorruptPageCostsOnlyItsRows) {
  std::string bytes = data_file("plain.parquet");
  bytes[bytes.find("row 6")] = 'c';
  const Reading reading = read("a", bytes);
  EXPECT_EQ(reading.account.indexed, 7);
  EXPECT_EQ(reading.account.skipped, (Counts{{"empty", 1}, {"unreadable", 4}}));
  EXPECT_THAT(reading.damage(), HasSubstr("row 5, column 'text'"));
  const Reading sound = read("a", data_file("plain.parquet"));
  EXPECT_THAT(file_error_of([&] { Input("a", bytes).resume(sound, sound.stops.back()); }),
              HasSubstr("has changed"));
}

TEST_F(Parquet, CutOrGarbledKeepsItsPromises) {
  for (const auto& [name, bytes] : parquet_samples()) {
    for (std::size_t at = 1; at < bytes.size(); ++at) {
      const Reading cut = Input(name, bytes.substr(0, at)).read();
      ASSERT_EQ(cut.account.damaged, 1) << name << " cut at " << at;
      std::string garbled = bytes;
      garbled[at] ^= 1 << at % 7;
      ASSERT_NO_THROW(check_consistency(Input(name, garbled), {}, 1)) << name << " at " << at;
    }
  }
}

// The documents are those that warcio, pyarrow and Python's json find under the same rules. warcio
// stops at the wrong lengths in the cw09 and sparkwarc files, whose records were counted by header.
TEST(RealFiles, GiveTheDocumentsThatOtherReadersFind) {
  const std::filesystem::path folder = GPUIDX_TEST_DATA;
  if (!exists(folder / "crawl")) GTEST_SKIP() << folder << " is missing";
  struct Expected {
    std::string name;
    std::uint64_t records, documents, damaged;
  };
  for (const auto& [name, records, documents, damaged] : std::vector<Expected>{
           {"anserini-cw09.warc.gz", 2, 1, 0},
           {"aut-heritrix-2008.arc.gz", 300, 129, 0},
           {"aut-heritrix-2008.warc.gz", 822, 129, 0},
           {"c4-sample.json.gz", 1000, 1000, 0},
           {"cc-2014-35.warc", 13, 3, 0},
           {"cc-2014-35.warc.wet", 4, 3, 0},
           {"cc-2016-50-sparkwarc.wet.gz", 69, 68, 0},
           {"cc-2024-22-whirlwind.warc.gz", 4, 1, 0},
           {"cc-2024-22-whirlwind.warc.wat.gz", 2, 0, 0},
           {"cc-2024-22-whirlwind.warc.wet.gz", 2, 1, 0},
           {"cc-harwell-filter_test_1.wet.gz", 26, 25, 0},
           {"cc-harwell-unexpected-eof.wet.gz", 17, 15, 1},
           {"dolma-000.json.gz", 10, 10, 0},
           {"dolma-sample-0000.warc.gz", 48, 22, 0},
           {"dpk-gneissweb-test_01.parquet", 15, 15, 0},
           {"dpk-lang_id-03.parquet", 200, 200, 0},
           {"mrtydi-ar.jsonl.gz", 4, 4, 0},
           {"mrtydi-ja.jsonl.gz", 4, 4, 0},
           {"mrtydi-th.jsonl.gz", 4, 4, 0},
           {"oscar-2021.jsonl", 63, 63, 0},
           {"resiliparse-warcfile.warc.gz", 50, 16, 0},
           {"warcbench-fb.warc.gz", 10, 2, 0},
           {"warcio-chunked.warc", 3, 1, 0},
           {"warcio-example.warc.gz", 6, 1, 0},
           {"wget-IAH-urls.warc.gz", 36, 3, 0},
           {"../search/cacm.tar.gz", 3204, 3204, 0},
       }) {
    if (!kHasArrow && name.ends_with(".parquet")) continue;
    const std::string path = folder / "crawl" / name;
    const Reading reading = read_source(*open_source(path, {}, {}));
    EXPECT_EQ(reading.account.read, records) << name;
    EXPECT_EQ(reading.account.indexed, documents) << name;
    EXPECT_EQ(reading.account.damaged, damaged) << name;
    EXPECT_TRUE(read_source(*open_source(path, {}, chunks_of(1))).same_result(reading)) << name;
  }
}

}  // namespace
}  // namespace gpuidx::test
