#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace gpuidx {

// Items of a stream pass through three stages. Each lives in one of the caller's slots, which no
// other item takes until it has been delivered.
struct PipelineStages {
  std::function<bool(std::size_t slot)> read;  // one at a time; false at the end
  std::function<void(std::size_t slot, unsigned member)> work;
  std::function<void(std::size_t slot)> deliver;  // one at a time, in the order of reading
};

// Threads that stay together, the caller's among them. A short job starts on them far sooner than
// through run_in_parallel(). An exception stops a job, and is thrown to the caller.
class Team {
 public:
  explicit Team(unsigned size);
  ~Team();

  unsigned size() const { return size_; }

  // Calls job(i, member) for each i below `count`. A member takes runs of them, and one that is
  // done takes over from the others.
  void run(std::size_t count, const std::function<void(std::size_t, unsigned)>& job);

  void run_pipeline(std::size_t slots, const PipelineStages& stages);

 private:
  struct Threads;

  unsigned size_;
  std::unique_ptr<Threads> threads_;  // none for a team of one
};

}  // namespace gpuidx
