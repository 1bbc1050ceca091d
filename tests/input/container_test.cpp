// Compression, archives, limits and lists of files.

#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "engine/input/input_list.h"
#include "engine/input/read_list.h"
#include "tests/input/expect.h"
#include "tests/support/scratch.h"

namespace gpuidx::test {
namespace {

namespace fs = std::filesystem;

const std::string kOne = "{\"text\":\"one\"}\n";
const std::string kTwo = "{\"text\":\"two\"}\n";

std::string flip(std::string bytes, std::size_t at) {
  bytes.at(at) ^= 1;
  return bytes;
}

// Expands to a MiB more than the largest record.
std::string bomb() { return repeat(gzip(std::string(1 << 20, 'a')), (kMaxRecordBytes >> 20) + 1); }

TEST(Containers, EveryFormatAndCompressionGivesTheSameDocuments) {
  const std::vector<std::pair<File, Format>> files{
      {{"a", kOne + kTwo}, Format::kAuto},
      {{"a", wet("one") + wet("two")}, Format::kAuto},
      {{"a", warc("response", http("<p>one")) + warc("response", http("<p>two"))}, Format::kAuto},
      {{"a", arc({{"http://a/", http("one")}, {"http://b/", http("two")}})}, Format::kAuto},
      {{"a", tar({{"1.txt", "one"}, {"2.HTML", "<p>two"}})}, Format::kAuto},
      {{"a", "one\ntwo\n"}, Format::kLines}};
  const std::vector<std::function<std::string(std::string_view)>> packers{
      gzip, bzip2, xz, [](auto bytes) { return zstd(bytes); },
      [](auto bytes) { return std::string(bytes); }};
  for (const auto& [file, format] : files) {
    for (const auto& pack : packers) {
      const std::string& bytes = file.bytes;
      const std::string in_members = pack(bytes.substr(0, 5)) + pack("") + pack(bytes.substr(5));
      for (const std::string& packed : {pack(bytes), in_members, tar({{"m", pack(bytes)}})}) {
        EXPECT_EQ(texts_of("wrong.gz", packed, {.format = format}), kOneTwo);
      }
    }
  }
}

TEST(Containers, AGzipHeaderMayFallAnywhere) {
  using namespace std::string_literals;
  const std::string plain = gzip(kOne);
  const std::string member =
      "\x1F\x8B\x08\x0C"s + plain.substr(4, 6) + "\4\0sl\0\0name\0"s + plain.substr(10);
  EXPECT_EQ(Input("a", repeat(member, 70'000)).read().account.indexed, 70'000);
}

TEST(Containers, AFailedChecksumIsNeverSilent) {
  for (const std::string& packed : {gzip(kOne), zstd(kOne), gzip(tar({{"a", kOne}})),
                                    gzip(tar({{"a", kOne}}) + std::string(300'000, 0))}) {
    const std::size_t checksum = packed.size() - (packed[0] == '\x1F' ? 8 : 4);
    EXPECT_THAT(read("a", flip(packed, checksum)).damage(), HasSubstr("fails its checksum"));
  }
  EXPECT_THAT(read("a", gzip(kOne) + "trailing rubbish").damage(), HasSubstr("is corrupt"));
  EXPECT_EQ(texts_of("a", gzip(kOne + kTwo) + std::string(100, 0)), kOneTwo);
}

TEST(Containers, ACorruptMemberCostsOnlyItself) {
  const std::string bad = gzip(wet("garbled"));
  for (const std::size_t at : {std::size_t{0}, bad.size() - 8}) {
    const Reading reading = read("a.wet.gz", gzip(wet("one")) + flip(bad, at) + gzip(wet("two")));
    EXPECT_EQ(reading.texts(), kOneTwo);
    EXPECT_EQ(reading.account.damaged, 1);
  }
  const Reading reading =
      read("a.tar", tar({{"1", kOne}, {"bad.gz", bad.substr(0, 60)}, {"2", kTwo}}));
  EXPECT_EQ(reading.texts(), kOneTwo);
  EXPECT_THAT(reading.damage(), testing::StartsWith("bad.gz: "));
}

TEST(Containers, MembersOfArchivesAreKnownByPath) {
  const Reading reading =
      read("a.tgz",
           gzip(tar({{"./d/", ""},
                     {"./d/caf\xE9.txt", "one"},
                     {"i.png", "\x89PNG"},
                     {"e", ""},
                     {"in.tar", tar({{"b.jsonl", "{\"text\":\"x\",\"id\":\"own\"}\n" + kTwo}})}})));
  ASSERT_EQ(reading.documents.size(), 3);
  EXPECT_EQ(reading.documents[0].id, "a.tgz/d/caf%E9.txt");
  EXPECT_EQ(reading.documents[1].id, "own");
  EXPECT_EQ(reading.documents[2].id, "a.tgz/in.tar/b.jsonl:2");
  EXPECT_EQ(reading.account.skipped, (Counts{{"binary", 1}, {"empty", 1}}));
}

TEST(Limits, NestingIsRefusedPastEightLevels) {
  std::string bytes = kOne;
  for (int level = 0; level < 4; ++level) bytes = gzip(tar({{"a", bytes}}));
  EXPECT_EQ(texts_of("a", bytes), Texts{"one"});
  EXPECT_THAT(read("a", gzip(bytes)).damage(), HasSubstr("limit of 8 levels"));
}

TEST(Limits, ARecordPastTheLimitIsSkippedAndNamed) {
  const std::string huge = bomb();
  const std::string head = wet("", "", kMaxRecordBytes + (1 << 20));
  ReadLimits limits;
  limits.record_bytes = 1 << 20;
  const std::string coded = "Content-Type: text/html\r\nContent-Encoding: gzip\r\n";
  const Texts files{
      gzip(kOne + "{\"text\":\"") + huge + gzip("\"}\n" + kTwo),
      gzip(wet("one") + head.substr(0, head.size() - 4)) + huge + gzip("\r\n\r\n" + wet("two")),
      wet("one") + warc("response", http(huge, coded)) + wet("two")};
  for (const std::string& bytes : files) {
    limits.record_bytes = std::max(limits.record_bytes, bytes.size());
    const Reading reading = Input("a", bytes).read({}, limits);
    EXPECT_EQ(reading.texts(), kOneTwo);
    EXPECT_EQ(reading.account.skipped, (Counts{{"too_large", 1}}));
    EXPECT_THAT(reading.damage(), HasSubstr("limit of 256 MiB"));
  }
}

TEST(Limits, ALargeRecordIsAnnouncedOrRefusedForMemory) {
  const std::string text(3 << 20, 'a');
  for (const std::string& bytes : {"{\"text\":\"" + text + "\"}\n", wet(text), "<html>" + text}) {
    int announced = 0;
    ReadLimits limits;
    limits.large_bytes = 2 << 20;
    limits.before_large_record = [&] { ++announced; };
    EXPECT_TRUE(Input("big", bytes).read({}, limits).texts() == Texts{text});
    EXPECT_EQ(announced, 1);
    limits.record_bytes = 2 << 20;
    EXPECT_THAT(file_error_of([&] { Input("big", bytes).read({}, limits); }),
                testing::MatchesRegex("big: .* takes 4 MiB.*raise --memory"));
  }
}

TEST(Limits, ALargeVideoIsNeverHeld) {
  ReadLimits limits;
  limits.record_bytes = 2 << 20;
  const std::string video =
      warc("response", http(std::string(5 << 20, 'v'), "Content-Type: video/mp4\r\n"));
  const Reading reading = Input("a.warc", wet("one") + video + wet("two")).read({}, limits);
  EXPECT_EQ(reading.texts(), kOneTwo);
  EXPECT_EQ(reading.account.skipped, (Counts{{"not_text", 1}}));
}

TEST(Limits, ALongWindowCountsOnlyAsItFills) {
  ReadLimits limits;
  limits.window_bytes = 1 << 20;
  EXPECT_EQ(Input("a", zstd(kOne + kTwo, 31)).read({}, limits).texts(), kOneTwo);
  const Input large("a", zstd(repeat(kOne, 100'000), 24));
  EXPECT_THAT(file_error_of([&] { large.read({}, limits); }), HasSubstr("zstd window"));
}

class Folder : public testing::Test, protected Scratch {};

TEST_F(Folder, IsListedInOrderWithEachFileOnce) {
  for (const char* name : {"b", "a/z", "a/y", "index/x", ".git/HEAD"}) write(name, "12");
  fs::create_symlink(path("b"), path("c"));
  fs::create_symlink(path(""), path("a/loop"));
  fs::create_symlink(path("gone"), path("dangling"));
  ASSERT_EQ(mkfifo(path("pipe").c_str(), 0600), 0);
  Texts names;
  for (const InputFile& file : list_inputs(Texts{path("a/z"), path(""), "-"}, path("index"))) {
    names.push_back(file.name);
  }
  EXPECT_EQ(names, (Texts{path("a/z"), path("a/y"), path("b"), path("dangling"), "-"}));
  EXPECT_EQ(list_inputs(Texts{path("c")}, "").at(0).size, 2);
  EXPECT_THAT(file_error_of([&] { list_inputs(Texts{path("gone")}, ""); }),
              HasSubstr("gone: No such"));
}

TEST_F(Folder, AVanishedFileIsDamage) {
  for (const InputPosition& resume : {InputPosition{}, InputPosition{5, {1, 2}, false}}) {
    const Reading reading = read_source(*open_source(path("gone.jsonl.gz"), {}, {}, resume));
    EXPECT_EQ(reading.account.skipped, (Counts{{"unreadable", 1}}));
    EXPECT_THAT(reading.damage(), HasSubstr("No such file"));
    EXPECT_EQ(reading.stops.back().position, resume);
  }
}

TEST_F(Folder, APipeIsReadAByteAtATime) {
  ASSERT_EQ(mkfifo(path("pipe").c_str(), 0600), 0);
  EXPECT_TRUE(list_inputs(Texts{path("pipe")}, "").at(0).is_stream);
  const std::jthread writer([&] {
    std::ofstream pipe(path("pipe"), std::ios::binary);
    for (const char c : gzip(kOne + kTwo)) pipe << c << std::flush;
  });
  EXPECT_EQ(read_source(*open_source(path("pipe"), {}, {})).texts(), kOneTwo);
}

TEST_F(Folder, ListsAreReadHoweverTheyWereSaved) {
  for (const std::string& bytes :
       Texts{"one\n\ntwo\n", gzip("\uFEFFone\r\n\r\ntwo"), utf16(u"\uFEFFone\r\rtwo\r")}) {
    EXPECT_EQ(read_list(write("list", bytes)), (Texts{"one", "", "two"}));
  }
  EXPECT_THAT(file_error_of([&] { read_list(write("list", gzip("one").substr(0, 12))); }),
              HasSubstr("list: the gzip data is cut short"));
}

}  // namespace
}  // namespace gpuidx::test
