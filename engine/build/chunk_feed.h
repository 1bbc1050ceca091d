#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "engine/build/build.h"
#include "engine/build/input_plan.h"
#include "engine/build/memory_plan.h"
#include "engine/error.h"
#include "engine/input/source.h"

namespace gpuidx {

// Input lost text, and the build was told to fail on that.
class DamagedInput : public FileError {
 public:
  using FileError::FileError;
};

// Throws DamagedInput if the options ask for that and the account, of part of `input`, has damage.
void refuse_damage(const BuildOptions& options, const InputRecord& input,
                   const InputAccount& account);

// Hands the inputs' chunks to the workers, and keeps the plan's records up to date. Each worker
// reads a file of its own while there are enough, and then they take turns at the same ones.
class ChunkFeed {
 public:
  using Clock = std::chrono::steady_clock;

  struct Ticket {
    InputRecord* input;
    std::uint64_t sequence;  // from 0 each round; in the order of documents if `in_order`
    double share_read;       // of all the input, with this chunk; 0 if its size is not known
    std::unique_lock<std::mutex> reserve{};  // owned if the chunk holds a large record
  };

  // With `in_order`, one input is open at a time.
  ChunkFeed(InputPlan& plan, const BuildOptions& options, const MemoryPlan& memory, bool in_order);

  // A round goes on with the inputs that are open, and then begins those at the places in `hand`.
  // It lasts until its deadline, until end_round(), or until they run out.
  void begin_round(std::vector<std::size_t> hand, Clock::time_point deadline);
  void end_round();

  // Fills `chunk`, or gives nothing once the round is over. Every round gives at least one.
  std::optional<Ticket> next(Chunk& chunk);

  // Each ticket must be settled with what became of its chunk.
  void settle(const Ticket& ticket, const InputAccount& account);

  // After a round: the places of the inputs that it had open, and what is left to read of them.
  const std::vector<std::size_t>& places() const { return places_; }
  std::uint64_t open_bytes() const;

  // Between rounds. Reports of progress are the sum of this feed's and the other ranks'.
  const BuildProgress& progress() const { return progress_; }
  void set_progress_elsewhere(const BuildProgress& progress) { elsewhere_ = progress; }

 private:
  struct OpenInput {
    InputRecord* record = nullptr;
    std::unique_ptr<Source> source;
    std::thread::id reader;  // the last
    bool busy = false;
    std::uint64_t stored_bytes = 0;
    std::unique_lock<std::mutex> reserve;
  };
  using OpenInputs = std::list<OpenInput>;

  bool exhausted() const { return open_.empty() && begun_ == hand_.size(); }
  double share_read() const;
  OpenInputs::iterator claim(std::unique_lock<std::mutex>& lock);
  bool read(OpenInput& input, Chunk& chunk);

  InputPlan& plan_;
  const BuildOptions& options_;
  const MemoryPlan& memory_;
  const std::size_t max_open_;
  std::mutex reserve_;

  std::mutex mutex_;  // guards all below, and the plan's records
  std::condition_variable changed_;
  OpenInputs open_;
  std::vector<std::size_t> hand_;
  std::size_t begun_ = 0;  // of the hand
  std::vector<std::size_t> places_;
  std::uint64_t sequence_ = 0;
  Clock::time_point deadline_;
  bool round_over_ = false;
  BuildProgress progress_;
  BuildProgress elsewhere_;
  Clock::time_point next_report_;
};

}  // namespace gpuidx
