#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "engine/cluster/mpi_cluster.h"
#include "tools/cli/messages.h"
#include "tools/cli/program.h"

namespace {

// Most failures strike every rank. The first has this long to tell its own and end the others.
constexpr std::chrono::seconds kFirstRanksTurn{2};

}  // namespace

int main(int argc, char** argv) {
  using namespace gpuidx::cli;
  gpuidx::MpiCluster cluster;
  set_silent(!cluster.is_first());
  const Ending ending = run_program(argc, argv, cluster);
  // The other ranks would wait for this one for ever.
  if (ending.is_early && cluster.size() > 1) cluster.abort(ending.status);
  if (ending.failure.empty()) return ending.status;

  if (cluster.is_first()) {
    warn(ending.failure);
  } else {
    std::this_thread::sleep_for(kFirstRanksTurn);
    set_silent(false);
    warn(fmt::format("rank {} on {}: {}", cluster.rank(), cluster.machine(), ending.failure));
  }
  if (cluster.size() > 1) cluster.abort(ending.status);
  return ending.status;
}
