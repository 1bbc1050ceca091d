#include "engine/cluster/post.h"

#include <algorithm>
#include <utility>

namespace gpuidx {
namespace {

// About what a rank receives at once.
constexpr std::size_t kDeliveryBytes = std::size_t{1} << 20;

}  // namespace

Post::Post(Cluster& cluster, unsigned senders, ByteSink receive)
    : cluster_(cluster),
      receive_(std::move(receive)),
      parcel_bytes_(std::max<std::size_t>(kDeliveryBytes / senders / kGrain, 1) * kGrain),
      parcels_(cluster.size()) {}

void Post::send_and_deliver(std::string& parcel, std::string_view bytes) {
  while (parcel.size() + bytes.size() >= parcel_bytes_) {
    const std::size_t room = parcel_bytes_ - parcel.size();
    parcel.reserve(parcel_bytes_);
    parcel.append(bytes.substr(0, room));
    bytes.remove_prefix(room);
    deliver(false);
  }
  parcel.append(bytes);
}

void Post::close() {
  while (!deliver(true)) {
  }
}

// Returns whether all are closing. That goes apart from the parcels, since an empty one is no
// message.
bool Post::deliver(bool is_closing) {
  for (const std::string& parcel : cluster_.all_to_all(parcels_)) {
    if (!parcel.empty()) receive_(parcel);
  }
  for (std::string& parcel : parcels_) parcel.clear();
  float still_sending = is_closing ? 0 : 1;
  cluster_.sum({&still_sending, 1});
  return still_sending == 0;
}

void pass_on(Cluster& cluster, unsigned rank, const ByteSource& source, const ByteSink& receive) {
  Post post(cluster, 1, std::cref(receive));
  source([&](std::string_view bytes) { post.send(rank, bytes); });
  post.close();
}

void relay_to_first(Cluster& cluster, const ByteSource& source, const ByteSink& receive) {
  if (cluster.is_first()) source(receive);
  const ByteSource nothing = [](const ByteSink&) {};
  for (unsigned sender = 1; sender < cluster.size(); ++sender) {
    pass_on(cluster, 0, sender == cluster.rank() ? source : nothing, receive);
  }
}

}  // namespace gpuidx
