#include "engine/pass/document_pass.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <utility>

#include "engine/error.h"
#include "engine/input/account.h"
#include "engine/input/document_feed.h"
#include "kernels/common/team.h"
#include "kernels/common/waiting.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kLeastPassShare = std::uint64_t{16} << 20;
constexpr std::uint64_t kAmplePassShare = std::uint64_t{48} << 20;  // to add another worker
// A second batch lets a worker go on while its first waits to be delivered.
constexpr std::size_t kBatchesPerWorker = 2;
// Of a worker's share: a record in each of its chunks and batches, parsed, tokenized and coded.
constexpr std::uint64_t kShareBytesPerRecordByte = 16;
constexpr std::chrono::milliseconds kProgressPeriod{100};

// A chunk on its way, or the end of a file.
struct PassSlot {
  Chunk chunk;
  PassBatch batch;
  std::optional<InputAccount> tail;  // at the end of a file
  std::uint64_t stored_bytes = 0;    // read so far, of all files
  DocumentPass::Deliver deliver;
};

// The pipeline's first stage.
class PassReader {
 public:
  PassReader(std::span<const InputFile> files, const PassOptions& options, const ReadLimits& limits)
      : unread_(files), options_(options), limits_(limits) {}

  bool read(PassSlot& slot) {
    if (unread_.empty()) return false;
    const InputFile& file = unread_.front();
    if (source_ == nullptr) {
      const bool is_fed = options_.feed != nullptr && unread_.size() == 1;
      source_ = is_fed ? options_.feed->open(limits_, {})
                       : open_source(file.path, options_.read, limits_, {}, file.name);
    }
    const bool has_chunk = source_->read(slot.chunk);
    slot.batch.input = file.name;
    slot.stored_bytes = bytes_of_earlier_files_ + source_->stored_bytes_read();
    slot.tail.reset();
    if (!has_chunk) {
      slot.tail = std::exchange(source_, nullptr)->tail();
      bytes_of_earlier_files_ = slot.stored_bytes;
      unread_ = unread_.subspan(1);
    }
    return true;
  }

 private:
  std::span<const InputFile> unread_;
  const PassOptions& options_;
  const ReadLimits& limits_;
  std::unique_ptr<Source> source_;
  std::uint64_t bytes_of_earlier_files_ = 0;
};

// The pipeline's last stage.
class PassLedger {
 public:
  PassLedger(std::span<const InputFile> files, const PassOptions& options) : options_(options) {
    summary_.files = files.size();
    if (std::ranges::any_of(files, &InputFile::is_stream)) return;
    for (const InputFile& file : files) progress_.total_bytes += file.size;
  }

  void settle(PassSlot& slot) {
    const InputAccount& account = slot.tail ? *slot.tail : slot.batch.account;
    if (options_.fail_on_damage && !account.damage.empty()) {
      throw FileError(fmt::format("{}: {}; mend the file, or go past it with --on-error skip",
                                  slot.batch.input, account.damage.front().message));
    }
    if (slot.deliver) std::exchange(slot.deliver, nullptr)();
    file_.account += account;
    if (slot.tail) return close_file(slot.batch.input);
    summary_.text_bytes += slot.batch.text.size() - slot.batch.size();
    progress_.documents += slot.batch.size();
    progress_.stored_bytes = slot.stored_bytes;
    if (const Clock::time_point now = Clock::now(); options_.on_progress && now >= next_report_) {
      next_report_ = now + kProgressPeriod;
      options_.on_progress(progress_);
    }
  }

  PassSummary take_summary() { return std::move(summary_); }

 private:
  using Clock = std::chrono::steady_clock;

  void close_file(std::string_view name) {
    file_.name = name;
    summary_.account += file_.account;
    if (file_.account.damaged > 0) summary_.damaged.push_back(file_);
    file_.account = {};
  }

  const PassOptions& options_;
  PassSummary summary_;
  InputRecord file_;
  PassProgress progress_;
  Clock::time_point next_report_ = Clock::now() + kProgressPeriod;
};

}  // namespace

std::string PassBatch::name_of(std::size_t document) const {
  if (!ids[document].empty()) return std::string(ids[document]);
  if (!urls[document].empty()) return std::string(urls[document]);
  const std::uint64_t number = places[document].number;
  return number == 0 ? std::string(input) : fmt::format("{}:{}", input, number);
}

DocumentPass::DocumentPass(PassOptions options, std::uint64_t held_bytes,
                           std::uint64_t worker_bytes)
    : options_(std::move(options)) {
  validate(options_.read);
  files_ = list_inputs(options_.inputs, "");
  if (const DocumentFeed* feed = options_.feed) {
    files_.push_back({.name = feed->name(), .path = feed->name(), .is_stream = true});
  }
  if (files_.empty()) throw FileError("the inputs hold no files, and so no documents");

  const std::uint64_t memory = options_.resources.working_memory();
  const std::uint64_t least = held_bytes + worker_bytes + kLeastPassShare;
  if (memory < least) {
    throw MemoryLimitError(fmt::format("this model needs at least --memory {}M",
                                       ((least + Resources::kBaseMemory) >> 20) + 1));
  }
  limits_.window_bytes = (memory - least) / 4;
  const std::uint64_t shared = memory - held_bytes - limits_.window_bytes;
  workers_ = std::clamp<std::uint64_t>(shared / (worker_bytes + kAmplePassShare), 1,
                                       options_.resources.thread_count());
  const std::uint64_t share = shared / workers_ - worker_bytes;
  coder_bytes_ = share / 3;
  limits_.record_bytes = std::max<std::uint64_t>(share / kShareBytesPerRecordByte, kTextCutBytes);
}

PassSummary DocumentPass::run(const Work& work) const {
  std::vector<PassSlot> slots(kBatchesPerWorker * workers_);
  PassReader reader(files_, options_, limits_);
  PassLedger ledger(files_, options_);
  const auto parse_and_work = [&](std::size_t place, unsigned worker) {
    PassSlot& slot = slots[place];
    if (slot.tail) return;
    slot.chunk.parse(slot.batch);
    if (slot.batch.size() > 0) slot.deliver = work(worker, slot.batch);
  };
  const bool has_pipe =
      options_.feed == nullptr && std::ranges::any_of(files_, &InputFile::is_stream);
  run_watching(has_pipe && workers_ > 1, [&] {
    Team(workers_).run_pipeline(
        slots.size(), {.read = [&](std::size_t place) { return reader.read(slots[place]); },
                       .work = parse_and_work,
                       .deliver = [&](std::size_t place) { ledger.settle(slots[place]); }});
  });

  PassSummary summary = ledger.take_summary();
  summary.threads = workers_;
  if (summary.account.indexed == 0) {
    throw FileError(fmt::format("{}: {}", files_.size() == 1 ? files_[0].name : "the inputs",
                                explain_no_documents(summary.account, options_.read)));
  }
  return summary;
}

}  // namespace gpuidx
