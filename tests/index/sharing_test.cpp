// How a build's work is divided: files among ranks, and terms among groups and ranges.
#include <gmock/gmock.h>

#include "engine/build/file_dealer.h"
#include "engine/build/tier_writer.h"
#include "storage/merged_terms.h"
#include "tests/index/model.h"
#include "tests/support/scratch.h"

namespace gpuidx::test {
namespace {

using testing::ElementsAre;

InputPlan plan_of_megabytes(const std::vector<std::uint64_t>& sizes) {
  InputPlan plan;
  for (const std::uint64_t size : sizes) {
    plan.to_read.push_back(plan.records.size());
    plan.records.emplace_back().size = size << 20;
  }
  return plan;
}

TEST(FileDealer, BalancesBytesAndGivesPipesToTheFirstRank) {
  InputPlan plan = plan_of_megabytes({1, 3, 10, 2, 4, 0});
  plan.records[5].is_stream = true;
  const FileDealer dealer(plan, 2);
  EXPECT_THAT(dealer.hand_of(0), ElementsAre(2, 5));
  EXPECT_THAT(dealer.hand_of(1), ElementsAre(0, 1, 3, 4));
}

TEST(FileDealer, RelievesASlowRank) {
  const InputPlan plan = plan_of_megabytes({10, 10, 4, 4});
  FileDealer dealer(plan, 2);
  EXPECT_THAT(dealer.hand_of(0), ElementsAre(0, 2));
  dealer.note(0, std::vector<std::size_t>{0}, 9 << 20);
  dealer.note(1, std::vector<std::size_t>{1}, 0);
  EXPECT_THAT(dealer.hand_of(0), ElementsAre());
  EXPECT_THAT(dealer.hand_of(1), ElementsAre(2, 3));
}

TEST(TierWriter, SumsMoreFilesThanItMayOpen) {
  const Scratch folder;
  Staging staging(folder.path());
  std::vector<TermFile> kinds;
  for (const char* term : {"a", "b", "c"}) {
    TableWriter file(staging.new_path());
    TermWriter terms(file, "", TermLayout::kTotals);
    terms.add(with_slack(term), {3, 2});
    terms.add(with_slack("shared"), {1, 1});
    terms.flush();
    kinds.push_back({file.finish().path, "", TermLayout::kTotals, 2});
  }
  for (const std::uint64_t thirds : {43, 700}) {
    std::vector<TermFile> files;
    while (files.size() < 3 * thirds) files.push_back(kinds[files.size() % 3]);
    const std::vector<TermTable> tables = TierWriter(Cluster::alone(), 2, staging).open(files);
    EXPECT_LE(tables.size(), TierWriter::kMostOpenTables);
    MergedTerms sum(tables, Access::kLookUp);
    EXPECT_EQ(sum.look_up("b"), (TermCounts{3 * thirds, 2 * thirds}));
    EXPECT_EQ(sum.look_up("shared"), (TermCounts{3 * thirds, 3 * thirds}));
  }
}

}  // namespace
}  // namespace gpuidx::test
