#include "tests/support/thread_cluster.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <stdexcept>
#include <thread>

namespace gpuidx::test {
namespace {

using Parcels = std::vector<std::string>;

// Where each rank leaves a parcel for each rank. A rank may come to the next meeting before others
// have left this one, so there are two tables that take turns.
class MeetingPlace {
 public:
  explicit MeetingPlace(unsigned ranks) : tables_(2, std::vector<Parcels>(ranks)) {}

  Parcels meet(std::string_view purpose, unsigned rank, Parcels parcels) {
    std::unique_lock lock(mutex_);
    if (waiting_ > 0 && purpose != purpose_) throw std::logic_error("ranks are out of step");
    purpose_ = purpose;
    const unsigned meeting = meetings_;
    std::vector<Parcels>& table = tables_[meeting % 2];
    table[rank] = std::move(parcels);
    if (++waiting_ == table.size()) {
      waiting_ = 0;
      ++meetings_;
      changed_.notify_all();
    }
    changed_.wait(lock, [&] { return meetings_ != meeting || failure_; });
    if (meetings_ == meeting) throw std::runtime_error("another rank failed");
    Parcels received;
    for (Parcels& sent : table) received.push_back(std::move(sent.at(rank)));
    return received;
  }

  void fail(const std::exception_ptr& failure) {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = failure;
    changed_.notify_all();
  }

  void throw_any_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::vector<Parcels>> tables_;
  std::string_view purpose_;
  unsigned meetings_ = 0;
  unsigned waiting_ = 0;
  std::exception_ptr failure_;
};

class ThreadRank final : public Cluster {
 public:
  ThreadRank(MeetingPlace& meeting, unsigned rank, unsigned ranks)
      : Cluster({rank, ranks, rank, ranks}), meeting_(meeting) {}

  Parcels all_gather(std::string_view bytes) override { return tell_all("all_gather", bytes); }

  std::string broadcast(std::string_view bytes) override {
    return tell_all("broadcast", is_first() ? bytes : "").front();
  }

  Parcels all_to_all(std::span<const std::string> parcels) override {
    return meeting_.meet("all_to_all", rank(), {parcels.begin(), parcels.end()});
  }

  void sum(std::span<float> values) override {
    const Parcels parts =
        tell_all("sum", {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    std::ranges::fill(values, 0);
    for (const std::string& part : parts) {
      if (part.size() != values.size_bytes()) throw std::logic_error("ranks sum different sizes");
      const auto* term = reinterpret_cast<const float*>(part.data());
      for (float& value : values) value += *term++;
    }
  }

  Parcels tell_all(std::string_view purpose, std::string_view bytes) {
    return meeting_.meet(purpose, rank(), Parcels(size(), std::string(bytes)));
  }

 private:
  MeetingPlace& meeting_;
};

}  // namespace

void run_on_ranks(unsigned ranks, const std::function<void(Cluster&)>& job) {
  MeetingPlace meeting(ranks);
  std::vector<std::thread> threads;
  for (unsigned rank = 0; rank < ranks; ++rank) {
    threads.emplace_back([&, rank] {
      try {
        ThreadRank cluster(meeting, rank, ranks);
        job(cluster);
        cluster.tell_all("end", "");
      } catch (...) {
        meeting.fail(std::current_exception());
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  meeting.throw_any_failure();
}

}  // namespace gpuidx::test
