// Whatever goes wrong and whenever, an index is at a commit, and a build can go on from there.
#include <gmock/gmock.h>

#include <atomic>
#include <filesystem>
#include <latch>
#include <thread>

#include "engine/build/merge.h"
#include "engine/query/verify.h"
#include "storage/background_sync.h"
#include "storage/index_error.h"
#include "storage/index_writer.h"
#include "storage/rocks.h"
#include "tests/index/faulty_file_system.h"
#include "tests/index/model.h"
#include "tests/support/scratch.h"

namespace gpuidx::test {
namespace {

namespace fs = std::filesystem;
using Fault = FaultyFileSystem::Fault;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class Durability : public testing::Test {
 protected:
  // Writes a new input, and adds its documents to `texts`.
  std::string add_file(Texts& texts, std::size_t count, std::size_t most_words) {
    const Texts more = random_texts(random_, count, most_words);
    texts.insert(texts.end(), more.begin(), more.end());
    return scratch_.write("in/" + std::to_string(1000 + files_++) + ".jsonl", as_jsonl(more));
  }

  // Runs `work` with a fault at operation `number`. Returns whether there were that many.
  template <class Work>
  bool strikes(std::uint64_t number, Fault fault, const std::string& index, Work work) {
    disk_.arm(number, fault);
    bool failed = false;
    try {
      work();
    } catch (const IndexError&) {
      failed = true;
    }
    const bool struck = disk_.recover(index);
    EXPECT_TRUE(struck || !failed);
    const Snapshot left(index);
    EXPECT_EQ(left.complete(), !failed);
    EXPECT_THAT(verify(left, {.threads = 1}), IsEmpty());
    return struck;
  }

  // One step of the random test: new files, by a build or by a merge of shards, perhaps killed.
  void grow(Texts& texts, bool by_merge) {
    std::vector<std::string> files;
    for (unsigned left = 1 + random_() % 3; left > 0; --left) {
      files.push_back(add_file(texts, 1 + random_() % (random_() % 4 == 0 ? 3000 : 30), 80));
    }
    std::vector<std::string> shards;
    const std::uint64_t parts = by_merge ? 2 : 1;
    for (std::uint64_t part = 0; part < parts; ++part) {
      shards.push_back(by_merge ? files[0] + std::to_string(part) : index_);
      BuildOptions options = build_options(files, shards.back());
      options.shard = {part, parts};
      options.resources.threads = 1 + random_() % 4;
      options.commit_seconds = random_() % 2 == 0 ? 0 : 30;
      while (strikes(random_() % 200, Fault::kPowerLoss, options.index, [&] { build(options); })) {
      }
    }
    if (!by_merge) return;
    while (
        strikes(random_() % 120, Fault::kPowerLoss, index_, [&] { merge(shards, index_, {}); }) &&
        !Snapshot(index_).complete()) {
    }
    for (const std::string& shard : shards) EXPECT_THAT(verify(Snapshot(shard), {}), IsEmpty());
  }

  Scratch scratch_;
  FaultyFileSystem disk_;
  std::mt19937 random_{7};
  const std::string index_ = scratch_.path("index");
  int files_ = 0;
};

TEST_F(Durability, RandomBuildsKillsAndMergesMatchTheModel) {
  Texts texts;
  for (int step = 0; step < 16 && !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    grow(texts, random_() % 3 == 0);
    expect_holds(index_, texts);
  }
}

TEST_F(Durability, SurvivesAFaultAtEveryOperation) {
  Texts texts;
  BuildOptions options = build_options({add_file(texts, 3, 20), add_file(texts, 3, 20)}, index_);
  options.commit_seconds = 0;
  for (const Fault fault : {Fault::kOneError, Fault::kPowerLoss}) {
    std::uint64_t number = 0;
    for (bool struck = true; struck && !HasFailure(); ++number) {
      SCOPED_TRACE(testing::Message() << "fault " << static_cast<int>(fault) << " at " << number);
      fs::remove_all(index_);
      struck = strikes(number, fault, index_, [&] { build(options); });
      EXPECT_TRUE(tokens_of(texts).starts_with(tokens_of(Snapshot(index_))));
      build(options);
      expect_holds(index_, texts);
    }
    EXPECT_GT(number, 50);
  }
}

// Linux reports a failed write to one sync alone, so a later one that passes proves nothing.
TEST_F(Durability, NoTableIsCommittedAfterItsSyncFailed) {
  Texts texts;
  const BuildOptions options = build_options({add_file(texts, 3, 20)}, index_);
  std::uint64_t number = 0;
  while (strikes(number, Fault::kTableSyncError, index_, [&] { build(options); })) {
    ASSERT_EQ(Snapshot(index_).commit().number, 0) << "at sync " << number;
    ++number;
  }
  EXPECT_GE(number, 3);
  expect_holds(index_, texts);
}

TEST_F(Durability, AFlippedByteIsCaughtAndNeverBelieved) {
  Texts texts;
  build(build_options({add_file(texts, 100, 80)}, index_));
  build(build_options({add_file(texts, 2, 10)}, index_));
  for (const fs::directory_entry& entry : fs::directory_iterator(index_)) {
    const fs::path& file = entry.path();
    const std::string name = file.filename();
    if (name == "LOCK" || name == "IDENTITY" || name.starts_with("OPTIONS")) continue;  // no data
    const std::string sound = read_file(file);
    for (std::size_t at = 0; at < sound.size();
         at += sound.size() - at > 60 ? sound.size() / 23 + 1 : 1) {
      SCOPED_TRACE(name + " at " + std::to_string(at));
      std::string flipped = sound;
      flipped[at] ^= 1 << at % 8;
      scratch_.write(file.string(), flipped);
      try {
        const Snapshot index(index_);
        EXPECT_THAT(verify(index, {.threads = 1}), testing::Contains(HasSubstr(name)));
        EXPECT_TRUE(vocabulary_of(index) == vocabulary_of(texts));
        EXPECT_TRUE(tokens_of(index) == tokens_of(texts));
      } catch (const IndexError& error) {
        EXPECT_THAT(error.what(), HasSubstr(index_));
      }
    }
    scratch_.write(file.string(), sound);
  }
  expect_holds(index_, texts);
}

TEST_F(Durability, ReadersBesideABuildSeeWholeCommits) {
  Texts texts;
  build(build_options({add_file(texts, 5, 20)}, index_));
  const Texts first = texts;
  std::optional<Snapshot> early(index_);
  for (int file = 0; file < 25; ++file) add_file(texts, 5, 20);
  BuildOptions options = build_options({scratch_.path("in")}, index_);
  options.commit_seconds = 0;

  std::atomic<bool> built = false;
  const std::jthread writer([&] {
    build(options);
    built = true;
  });
  while (!built) {
    const Snapshot index(index_);
    const Texts seen(texts.begin(), texts.begin() + index.commit().size.documents);
    EXPECT_EQ(vocabulary_of(index), vocabulary_of(seen));
    EXPECT_EQ(tokens_of(index), tokens_of(seen));
  }
  EXPECT_EQ(vocabulary_of(*early), vocabulary_of(first));  // from a tier that is long outdated

  early.reset();
  build(build_options({add_file(texts, 1, 5)}, index_));
  expect_holds(index_, texts);
}

TEST_F(Durability, RefusesASecondWriter) {
  Texts texts;
  const IndexWriter first(index_);
  EXPECT_THAT([&] { build(build_options({add_file(texts, 1, 5)}, index_)); },
              ThrowsMessage<IndexError>(HasSubstr("another build or merge is writing")));
}

TEST_F(Durability, RefusesANewerFormat) {
  scratch_.write("index/GPUIDX", "gpuidx index, format 2, and who knows what else\n");
  const auto refusal = ThrowsMessage<IndexError>(HasSubstr("format 2, newer than this gpuidx"));
  EXPECT_THAT([&] { Snapshot{index_}; }, refusal);
  EXPECT_THAT([&] { IndexWriter{index_}; }, refusal);
}

// Every sync waits to be let go, and then fails.
struct StalledDisk final : rocksdb::FileSystemWrapper {
  StalledDisk() : FileSystemWrapper(Default()) {}
  const char* Name() const override { return "Stalled"; }

  rocksdb::IOStatus ReopenWritableFile(const std::string& /*path*/,
                                       const rocksdb::FileOptions& /*options*/,
                                       std::unique_ptr<rocksdb::FSWritableFile>* /*result*/,
                                       rocksdb::IODebugContext* /*debug*/) override {
    let_go.wait();
    return rocksdb::IOStatus::IOError("planted fault");
  }

  std::latch let_go{1};
};

TEST_F(Durability, ABacklogOfSyncsTakesOneThreadAndGivesItsFirstFailure) {
  const auto threads = [] {
    return std::ranges::distance(fs::directory_iterator("/proc/self/task"));
  };
  const auto stalled = std::make_shared<StalledDisk>();
  use_file_system(stalled);
  const auto before = threads();
  BackgroundSync sync;
  sync.add({"first.sst", ""});
  for (int i = 0; i < 100; ++i) sync.add({"later.sst", ""});
  EXPECT_LT(threads(), before + 10);
  stalled->let_go.count_down();
  EXPECT_THAT([&] { sync.wait(); }, ThrowsMessage<IndexError>(HasSubstr("first.sst")));
}

}  // namespace
}  // namespace gpuidx::test
