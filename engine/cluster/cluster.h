#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpuidx {

// The ranks that run one job together. Each is given the same options, and sees the same files.
//
// The virtual functions are collective: every rank calls them in the same order, from one thread at
// a time, and none returns before all have called it. When a rank fails, the whole job ends.
class Cluster {
 public:
  struct Place {
    unsigned rank = 0;
    unsigned size = 1;
    unsigned local_rank = 0;  // among the ranks on this machine
    unsigned local_size = 1;
    unsigned ranks_on_cores = 1;  // those of them that may run on any of this one's cores
  };

  // The cluster of one rank.
  static Cluster& alone();

  virtual ~Cluster() = default;

  const Place& place() const { return place_; }
  unsigned rank() const { return place_.rank; }
  unsigned size() const { return place_.size; }

  // The first rank does what only one may do: commit, write a result, speak to the user.
  bool is_first() const { return place_.rank == 0; }

  // Returns each rank's bytes, in the ranks' order.
  virtual std::vector<std::string> all_gather(std::string_view bytes) = 0;

  // Returns the first rank's bytes.
  virtual std::string broadcast(std::string_view bytes) = 0;

  // Takes a parcel for each rank, and returns the one that each rank had for this.
  virtual std::vector<std::string> all_to_all(std::span<const std::string> parcels) = 0;

  // Replaces each value by its sum over the ranks. All get the same bits.
  virtual void sum(std::span<float> values) = 0;

  void wait_for_all() { all_gather({}); }

 protected:
  explicit Cluster(const Place& place) : place_(place) {}

 private:
  Place place_;
};

}  // namespace gpuidx
