#include "engine/cluster/cluster.h"

namespace gpuidx {
namespace {

class LoneRank final : public Cluster {
 public:
  LoneRank() : Cluster({}) {}

  std::vector<std::string> all_gather(std::string_view bytes) override {
    return {std::string(bytes)};
  }
  std::string broadcast(std::string_view bytes) override { return std::string(bytes); }
  void sum(std::span<float> /*values*/) override {}
};

}  // namespace

Cluster& Cluster::alone() {
  static LoneRank cluster;
  return cluster;
}

}  // namespace gpuidx
