// MPI's default is to end the job at any error, so no call's result needs a check.
#include "engine/cluster/mpi_cluster.h"

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <numeric>
#include <thread>
#include <utility>

namespace gpuidx {
namespace {

// MPI counts in ints, so larger things go in parts.
constexpr std::size_t kPartBytes = std::size_t{1} << 30;

constexpr std::chrono::microseconds kLongestSpin{200};
constexpr std::chrono::milliseconds kLongestNap{2};
constexpr int kWaitPerNap = 16;

Cluster::Place join_world() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  const auto ask = [](int (*question)(MPI_Comm, int*), MPI_Comm ranks) {
    int answer = 0;
    question(ranks, &answer);
    return static_cast<unsigned>(answer);
  };
  Cluster::Place place{.rank = ask(MPI_Comm_rank, MPI_COMM_WORLD),
                       .size = ask(MPI_Comm_size, MPI_COMM_WORLD),
                       .local_rank = ask(MPI_Comm_rank, machine),
                       .local_size = ask(MPI_Comm_size, machine)};

  cpu_set_t mine{};
  sched_getaffinity(0, sizeof mine, &mine);
  std::vector<cpu_set_t> cores(place.local_size);
  MPI_Allgather(&mine, sizeof mine, MPI_BYTE, cores.data(), sizeof mine, MPI_BYTE, machine);
  const auto overlaps = [&mine](cpu_set_t theirs) {
    CPU_AND(&theirs, &theirs, &mine);
    return CPU_COUNT(&theirs) > 0;
  };
  place.ranks_on_cores = std::max<unsigned>(std::ranges::count_if(cores, overlaps), 1);
  MPI_Comm_free(&machine);
  return place;
}

// MPI's own waits spin, on cores that the ranks still at work may be sharing. This one naps, for a
// small part of the time that it has already waited.
void nap_until_all_come() {
  using Clock = std::chrono::steady_clock;
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
  const Clock::time_point start = Clock::now();
  for (int all_came = 0; all_came == 0; MPI_Test(&barrier, &all_came, MPI_STATUS_IGNORE)) {
    const Clock::duration waited = Clock::now() - start;
    if (waited < kLongestSpin) continue;
    std::this_thread::sleep_for(std::min<Clock::duration>(waited / kWaitPerNap, kLongestNap));
  }
}

template <class Value, class Send>
void in_parts(std::span<Value> values, const Send& send) {
  constexpr std::size_t kPart = kPartBytes / sizeof(Value);
  for (std::size_t at = 0; at < values.size(); at += kPart) {
    send(values.data() + at, static_cast<int>(std::min(kPart, values.size() - at)));
  }
}

// `bytes` has the right size on every rank.
void send_to_all(std::string& bytes, unsigned sender) {
  in_parts(std::span(bytes), [sender](char* part, int size) {
    MPI_Bcast(part, size, MPI_BYTE, static_cast<int>(sender), MPI_COMM_WORLD);
  });
}

}  // namespace

MpiCluster::MpiCluster() : Cluster(join_world()) {}

MpiCluster::~MpiCluster() { MPI_Finalize(); }

std::vector<std::string> MpiCluster::all_gather(std::string_view bytes) {
  nap_until_all_come();
  const std::uint64_t my_size = bytes.size();
  std::vector<std::uint64_t> sizes(size());
  MPI_Allgather(&my_size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
  const std::uint64_t total = std::reduce(sizes.begin(), sizes.end());

  std::vector<std::string> parts(size());
  if (total > kPartBytes) {
    parts[rank()] = bytes;
    for (unsigned sender = 0; sender < size(); ++sender) {
      parts[sender].resize(sizes[sender]);
      send_to_all(parts[sender], sender);
    }
  } else if (total > 0) {
    const std::vector<int> counts(sizes.begin(), sizes.end());
    std::vector<int> starts(size());
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    std::string all(total, '\0');
    MPI_Allgatherv(bytes.data(), counts[rank()], MPI_BYTE, all.data(), counts.data(), starts.data(),
                   MPI_BYTE, MPI_COMM_WORLD);
    for (unsigned i = 0; i < size(); ++i) parts[i] = all.substr(starts[i], counts[i]);
  }
  return parts;
}

std::string MpiCluster::broadcast(std::string_view bytes) {
  nap_until_all_come();
  std::uint64_t sent_size = bytes.size();
  MPI_Bcast(&sent_size, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  std::string sent = is_first() ? std::string(bytes) : std::string(sent_size, '\0');
  send_to_all(sent, 0);
  return sent;
}

std::vector<std::string> MpiCluster::all_to_all(std::span<const std::string> parcels) {
  nap_until_all_come();
  std::vector<std::uint64_t> sizes;
  for (const std::string& parcel : parcels) sizes.push_back(parcel.size());
  MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);

  // MPI_Alltoallv would need the parcels copied end to end, and under 2 GiB in all.
  std::vector<std::string> received(size());
  std::vector<MPI_Request> transfers;
  for (int other = 0; std::cmp_less(other, size()); ++other) {
    received[other].resize(sizes[other]);
    in_parts(std::span(received[other]), [&](char* part, int size) {
      MPI_Irecv(part, size, MPI_BYTE, other, 0, MPI_COMM_WORLD, &transfers.emplace_back());
    });
    in_parts(std::span(parcels[other]), [&](const char* part, int size) {
      MPI_Isend(part, size, MPI_BYTE, other, 0, MPI_COMM_WORLD, &transfers.emplace_back());
    });
  }
  MPI_Waitall(static_cast<int>(transfers.size()), transfers.data(), MPI_STATUSES_IGNORE);
  return received;
}

void MpiCluster::sum(std::span<float> values) {
  nap_until_all_come();
  in_parts(values, [](float* part, int size) {
    MPI_Allreduce(MPI_IN_PLACE, part, size, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  });
}

std::string MpiCluster::machine() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int size = 0;
  MPI_Get_processor_name(name.data(), &size);
  return {name.data(), static_cast<std::size_t>(size)};
}

void MpiCluster::abort(int status) { MPI_Abort(MPI_COMM_WORLD, status); }

}  // namespace gpuidx
