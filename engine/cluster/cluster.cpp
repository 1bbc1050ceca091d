#include "engine/cluster/cluster.h"

#include "engine/export.h"

namespace gpuidx {
namespace {

class LoneRank final : public Cluster {
 public:
  LoneRank() : Cluster({}) {}

  std::vector<std::string> all_gather(std::string_view bytes) override {
    return {std::string(bytes)};
  }
  std::string broadcast(std::string_view bytes) override { return std::string(bytes); }
  std::vector<std::string> all_to_all(std::span<const std::string> parcels) override {
    return {parcels.front()};
  }
  void sum(std::span<float> /*values*/) override {}
};

}  // namespace

// Every Resources begins with it, also in programs that use the shared library.
GPUIDX_API Cluster& Cluster::alone() {
  static LoneRank cluster;
  return cluster;
}

}  // namespace gpuidx
