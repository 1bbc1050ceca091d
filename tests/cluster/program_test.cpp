// gpuidx-mpi as a program: what it prints, and how it ends.
#include "tests/support/program.h"

#include <gmock/gmock.h>

#include "tests/cluster/mpirun.h"

namespace gpuidx::test {
namespace {

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST(MpiProgram, RunsOtherCommandsOnce) {
  const Scratch folder;
  output_of(folder, "echo one two two | gpuidx build - -o index");
  EXPECT_EQ(output_of(folder, mpirun(3) + "freq index two"), "two\t2\t1\n");
  for (const std::string line : {"--version", "stats index --json", "verify index", "top index",
                                 "search index two", "export index --format tokens"}) {
    EXPECT_EQ(output_of(folder, mpirun(2) + line), output_of(folder, "gpuidx " + line)) << line;
  }
  EXPECT_EQ(output_of(folder, mpirun(2) + "merge index -o merged && gpuidx freq merged two"),
            "two\t2\t1\n");
}

TEST(MpiProgram, TellsWrongUsageOnce) {
  const Scratch folder;
  const Outcome outcome = shell(folder, mpirun(3) + "build --no-such-option -o index");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(occurrences(outcome.err, "gpuidx: "), 1) << outcome.err;
}

}  // namespace
}  // namespace gpuidx::test
