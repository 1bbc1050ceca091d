#pragma once

#include <string>

#include "engine/cluster/cluster.h"

namespace gpuidx {

// The processes that an MPI launcher started. A process makes one of these, once.
class MpiCluster final : public Cluster {
 public:
  MpiCluster();
  MpiCluster(const MpiCluster&) = delete;
  MpiCluster& operator=(const MpiCluster&) = delete;
  ~MpiCluster() override;

  std::vector<std::string> all_gather(std::string_view bytes) override;
  std::string broadcast(std::string_view bytes) override;
  std::vector<std::string> all_to_all(std::span<const std::string> parcels) override;
  void sum(std::span<float> values) override;

  static std::string machine();

  // Ends every rank, and has the launcher exit with `status`.
  static void abort(int status);
};

}  // namespace gpuidx
