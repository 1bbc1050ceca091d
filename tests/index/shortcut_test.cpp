// An index of many segments, whose totals are read through a second database.
#include "storage/shortcut.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "engine/build/tier_writer.h"
#include "engine/job/analyzer_options.h"
#include "engine/query/verify.h"
#include "engine/text/lexicon_builder.h"
#include "storage/index_error.h"
#include "tests/index/model.h"
#include "tests/support/scratch.h"

namespace gpuidx::test {
namespace {

// Each text is a segment, and all are one input.
void write_a_segment_each(const std::string& folder, const Texts& texts) {
  const IndexSettings settings{resolve(AnalyzerOptions{})};
  const auto inverter = make_cpu_inverter(inverter_options(settings.analyzer));
  IndexWriter writer(folder);
  writer.begin();
  Addition addition;
  for (std::uint64_t i = 0; i < texts.size(); ++i) {
    const std::string text = texts[i] + '\n';
    inverter->add({text, std::vector{static_cast<std::uint32_t>(text.size())}});
    SegmentWriter segment;
    segment.add_run({0, i}, 1, texts[i].size());
    segment.names().add("", "", i, i + 1);
    addition.add(segment.write(inverter->finish(), writer.staging().new_path(), false), settings);
  }
  std::vector<InputRecord> inputs(1);
  inputs[0].finished = true;
  inputs[0].account.read = inputs[0].account.indexed = texts.size();
  const TierWriter tiers(Cluster::alone(), 1, writer.staging());
  NewTier tier = tiers.write(writer.snapshot(), tiers.open(addition.terms));
  writer.commit(settings, addition, std::move(tier), inputs, 1);
  writer.end();
}

TEST(Shortcut, FollowsTheIndexAndOutlivesItsReaders) {
  namespace fs = std::filesystem;
  const Scratch scratch;
  const std::string folder = scratch.path("index");
  std::mt19937 random(5);
  const Texts first = random_texts(random, kSegmentsThatRepayShortcut, 8);
  Texts all = first;
  const auto append = [&](const std::string& text) {
    build(build_options({scratch.write(text + ".jsonl", as_jsonl({text}))}, folder));
    all.push_back(text);
  };
  write_a_segment_each(folder, first);
  {
    const Snapshot early(folder);
    append("second");
    EXPECT_TRUE(fs::exists(shortcut_folder(folder, 1)));
    EXPECT_EQ(vocabulary_of(early), vocabulary_of(first));
    EXPECT_EQ(tokens_of(early), tokens_of(first));
  }
  append("third");
  EXPECT_FALSE(fs::exists(shortcut_folder(folder, 1)));
  EXPECT_FALSE(fs::exists(shortcut_folder(folder, 2)));
  EXPECT_THAT(verify(Snapshot(folder), {}), testing::IsEmpty());

  // The totals do not open the main database, and a loss there shows when the segments do.
  fs::rename(folder + "/CURRENT", scratch.path("CURRENT"));
  EXPECT_EQ(vocabulary_of(Snapshot(folder)), vocabulary_of(all));
  EXPECT_THROW(tokens_of(Snapshot(folder)), IndexError);
  fs::rename(scratch.path("CURRENT"), folder + "/CURRENT");

  // A broken one is passed over, and the next build mends it.
  fs::resize_file(shortcut_folder(folder, 3) / "CURRENT", 3);
  EXPECT_EQ(open_shortcut(folder, 3), nullptr);
  EXPECT_EQ(vocabulary_of(Snapshot(folder)), vocabulary_of(all));
  build(build_options({scratch.path("third.jsonl")}, folder));
  EXPECT_NE(open_shortcut(folder, 3), nullptr);

  fs::remove_all(shortcut_folder(folder, 3));
  expect_holds(folder, all);
}

}  // namespace
}  // namespace gpuidx::test
