#pragma once

#include <functional>

#include "engine/cluster/cluster.h"

namespace gpuidx::test {

// Runs the job on a thread for each rank of a cluster on one machine. When a rank throws, the
// others end at their next collective, and its exception is thrown here. So is a std::logic_error
// if the ranks do not call the same collectives.
void run_on_ranks(unsigned ranks, const std::function<void(Cluster&)>& job);

}  // namespace gpuidx::test
