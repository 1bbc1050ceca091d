#include "engine/build/chunk_feed.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/input/document_feed.h"

namespace gpuidx {
namespace {

constexpr std::chrono::milliseconds kReportPeriod{100};

// A machine that lacks a mount, or has a stale copy, would otherwise pass for damage to the files,
// or for their whole text.
void require_as_first_rank_saw(const InputRecord& record, unsigned rank) {
  std::string difference = "it differs from the file that the first rank saw";
  try {
    const std::vector<InputFile> here = list_inputs({&record.path, 1}, "");
    if (here.size() == 1 && here[0].size == record.size && here[0].modified == record.modified) {
      return;
    }
  } catch (const FileError&) {
    difference = "it is missing";
  }
  throw FileError(
      fmt::format("{}: on rank {} {}; the inputs must be on storage that all ranks share, and stay "
                  "as they are during the job",
                  record.name, rank, difference));
}

}  // namespace

ChunkFeed::ChunkFeed(InputPlan& plan, const BuildOptions& options, const MemoryPlan& memory,
                     bool in_order)
    : plan_(plan),
      options_(options),
      memory_(memory),
      max_open_(in_order ? 1 : std::min<std::size_t>(memory.workers, plan.to_read.size())),
      progress_{.total_bytes = plan.bytes_to_read().value_or(0)},
      next_report_(Clock::now() + kReportPeriod) {}

void ChunkFeed::begin_round(std::vector<std::size_t> hand, Clock::time_point deadline) {
  hand_ = std::move(hand);
  begun_ = 0;
  places_.clear();
  for (const OpenInput& input : open_) places_.push_back(input.record - plan_.records.data());
  deadline_ = deadline;
  round_over_ = false;
  sequence_ = 0;
}

void ChunkFeed::end_round() {
  const std::lock_guard lock(mutex_);
  round_over_ = true;
  changed_.notify_all();
}

std::optional<ChunkFeed::Ticket> ChunkFeed::next(Chunk& chunk) {
  std::unique_lock lock(mutex_);
  for (auto input = claim(lock); input != open_.end(); input = claim(lock)) {
    lock.unlock();
    const bool has_chunk = read(*input, chunk);
    const InputPosition position = input->source->position();
    const std::uint64_t stored_bytes = input->source->stored_bytes_read();
    lock.lock();

    InputRecord& record = *input->record;
    record.position = position;
    progress_.stored_bytes += stored_bytes - std::exchange(input->stored_bytes, stored_bytes);
    input->busy = false;
    if (has_chunk) {
      changed_.notify_one();
      return Ticket{&record, sequence_++, share_read(), std::move(input->reserve)};
    }
    record.tail = input->source->tail();
    record.finished = true;
    open_.erase(input);
    changed_.notify_all();
    refuse_damage(options_, record, record.tail);
  }
  return std::nullopt;
}

void ChunkFeed::settle(const Ticket& ticket, const InputAccount& account) {
  refuse_damage(options_, *ticket.input, account);
  const Clock::time_point now = Clock::now();
  if (now >= deadline_) end_round();
  const std::lock_guard lock(mutex_);
  ticket.input->account += account;
  progress_.documents += account.indexed;
  if (options_.on_progress && now >= next_report_) {
    next_report_ = now + kReportPeriod;
    options_.on_progress({progress_.stored_bytes + elsewhere_.stored_bytes, progress_.total_bytes,
                          progress_.documents + elsewhere_.documents});
  }
}

std::uint64_t ChunkFeed::open_bytes() const {
  std::uint64_t bytes = 0;
  for (const OpenInput& input : open_) {
    bytes += input.record->size - std::min(input.stored_bytes, input.record->size);
  }
  return bytes;
}

double ChunkFeed::share_read() const {
  if (progress_.total_bytes == 0) return 0;
  return static_cast<double>(progress_.stored_bytes + elsewhere_.stored_bytes) /
         static_cast<double>(progress_.total_bytes);
}

// Marks an input as busy, waiting for one if need be. Gives open_.end() once the round is over.
ChunkFeed::OpenInputs::iterator ChunkFeed::claim(std::unique_lock<std::mutex>& lock) {
  const std::thread::id me = std::this_thread::get_id();
  for (; !round_over_ && !exhausted(); changed_.wait(lock)) {
    auto input = std::ranges::find_if(
        open_, [me](const OpenInput& open) { return !open.busy && open.reader == me; });
    if (input == open_.end() && open_.size() < max_open_ && begun_ < hand_.size()) {
      input = open_.emplace(open_.end());
      input->record = &plan_.records[places_.emplace_back(hand_[begun_++])];
    }
    if (input == open_.end()) input = std::ranges::find(open_, false, &OpenInput::busy);
    if (input != open_.end()) {
      input->busy = true;
      input->reader = me;
      return input;
    }
  }
  return open_.end();
}

bool ChunkFeed::read(OpenInput& input, Chunk& chunk) {
  try {
    if (input.source == nullptr) {
      ReadLimits limits;
      limits.chunk_bytes = std::min(limits.chunk_bytes, memory_.large_record_bytes / 4);
      limits.record_bytes = memory_.max_record_bytes;
      limits.large_bytes = memory_.large_record_bytes;
      limits.window_bytes = memory_.window_bytes / max_open_;
      limits.before_large_record = [this, &input] {
        if (!input.reserve) input.reserve = std::unique_lock(reserve_);
      };
      const InputRecord& record = *input.record;
      const Cluster& cluster = *options_.resources.cluster;
      if (!cluster.is_first()) require_as_first_rank_saw(record, cluster.rank());
      const bool is_fed =
          options_.feed != nullptr && record.is_stream && record.path == options_.feed->name();
      input.source =
          is_fed ? options_.feed->open(limits, record.position)
                 : open_source(record.path, options_.read, limits, record.position, record.name);
    }
    return input.source->read(chunk);
  } catch (...) {
    input.reserve = {};  // another worker may be waiting for it
    throw;
  }
}

void refuse_damage(const BuildOptions& options, const InputRecord& input,
                   const InputAccount& account) {
  if (!options.fail_on_damage || account.damage.empty()) return;
  throw DamagedInput(fmt::format("{}: {}; mend the file, or go past it with --on-error skip",
                                 input.name, account.damage.front().message));
}

}  // namespace gpuidx
