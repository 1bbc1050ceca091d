#pragma once

#include <string>

#include "engine/cluster/cluster.h"
#include "tools/cli/arguments.h"

namespace gpuidx::cli {

struct Ending {
  ExitStatus status;
  std::string failure{};  // for the user; empty if the command came to its end
  bool is_early = false;  // its output was closed, which is no failure
};

// Does this rank's part of what the command line asks.
Ending run_program(int argc, char** argv, Cluster& cluster);

}  // namespace gpuidx::cli
