// Streams of any length between ranks, in bounded memory. All of this is collective.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/cluster/cluster.h"

namespace gpuidx {

using ByteSink = std::function<void(std::string_view)>;
using ByteSource = std::function<void(const ByteSink&)>;

// Each rank sends what it likes and then closes, and meanwhile calls no other collective. Parcels
// go out whenever any is full, so the ranks keep roughly in step.
class Post {
 public:
  // Parcels are cut at multiples of this, so records that divide it arrive whole and aligned.
  static constexpr std::size_t kGrain = std::size_t{16} << 10;

  // `receive` gets each sender's bytes in order. No rank hears from more than `senders` ranks.
  Post(Cluster& cluster, unsigned senders, ByteSink receive);

  void send(unsigned rank, std::string_view bytes) {
    std::string& parcel = parcels_[rank];
    if (parcel.size() + bytes.size() >= parcel_bytes_) return send_and_deliver(parcel, bytes);
    parcel.append(bytes);
  }

  // Returns when all that any rank sent here has come.
  void close();

 private:
  void send_and_deliver(std::string& parcel, std::string_view bytes);
  bool deliver(bool is_closing);

  Cluster& cluster_;
  ByteSink receive_;
  std::size_t parcel_bytes_;
  std::vector<std::string> parcels_;
};

// Sends the source's bytes to one rank, which no other rank sends to, and takes those sent here.
void pass_on(Cluster& cluster, unsigned rank, const ByteSource& source, const ByteSink& receive);

// The first rank's `receive` gets the bytes of each rank's source, in the ranks' order.
void relay_to_first(Cluster& cluster, const ByteSource& source, const ByteSink& receive);

}  // namespace gpuidx
