#include "engine/input/document_feed.h"

#include <fmt/core.h>

#include <condition_variable>
#include <deque>
#include <limits>
#include <mutex>
#include <utility>
#include <vector>

#include "engine/error.h"
#include "engine/input/chunk_state.h"
#include "engine/input/progress.h"
#include "engine/input/refusal.h"
#include "kernels/common/waiting.h"

namespace gpuidx {
namespace {

constexpr std::size_t kParcelBytes = std::size_t{256} << 10;
constexpr std::size_t kQueuedBytes = std::size_t{2} << 20;
constexpr std::uint64_t kRecordsSurveyed = 10'000;

}  // namespace

// Some documents, back to back. Their bytes are the input that offsets and hashes refer to.
class Parcel {
 public:
  Parcel() { strings_.bytes.reserve(kParcelBytes + kParcelBytes / 4); }

  void add(const Document& document) {
    strings_.bytes.push_back('\n');  // so that an empty document has an offset of its own
    for (const auto part :
         {document.text, document.id, document.url, document.languages, document.label}) {
      strings_.push_back(part);
    }
  }

  Document operator[](std::size_t i) const {
    const std::size_t first = i * kParts;
    return {strings_[first].substr(1), strings_[first + 1], strings_[first + 2],
            strings_[first + 3], strings_[first + 4]};
  }

  std::size_t size() const { return strings_.size() / kParts; }
  std::size_t offset(std::size_t i) const { return strings_.offsets[i * kParts]; }
  std::string_view bytes() const { return strings_.bytes; }
  std::size_t memory() const { return bytes().size() + strings_.size() * sizeof(std::uint32_t); }

 private:
  static constexpr std::size_t kParts = 5;

  StringList strings_;
};

class ParcelQueue {
 public:
  enum class Stage : std::uint8_t { kUnopened, kOpen, kFinished, kAbandoned };

  void advance_to(Stage stage) {
    const std::lock_guard lock(mutex_);
    stage_ = std::max(stage_, stage);
    changed_.notify_all();
  }

  // Waits until the queue is open and has room.
  void wait_for_room() {
    const auto is_ready = [this] {
      const bool has_room = stage_ != Stage::kUnopened && bytes_ < kQueuedBytes;
      return has_room || stage_ == Stage::kAbandoned;
    };
    for (;;) {
      check_watch();
      std::unique_lock lock(mutex_);
      if (!changed_.wait_for(lock, kWaitBetweenChecks, is_ready)) continue;
      if (stage_ == Stage::kAbandoned) throw Interrupted();
      return;
    }
  }

  void push(std::shared_ptr<const Parcel> parcel) {
    const std::lock_guard lock(mutex_);
    bytes_ += parcel->memory();
    parcels_.push_back(std::move(parcel));
    changed_.notify_all();
  }

  // Null at the end.
  std::shared_ptr<const Parcel> pop() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !parcels_.empty() || stage_ > Stage::kOpen; });
    if (stage_ == Stage::kAbandoned) throw Refusal("the documents broke off");
    if (parcels_.empty()) return nullptr;
    std::shared_ptr<const Parcel> parcel = std::move(parcels_.front());
    parcels_.pop_front();
    bytes_ -= parcel->memory();
    if (bytes_ < kQueuedBytes / 2) changed_.notify_all();
    return parcel;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<const Parcel>> parcels_;
  std::size_t bytes_ = 0;
  Stage stage_ = Stage::kUnopened;
};

namespace {

struct ParcelRows final : Rows {
  void parse(DocumentSink& sink) override {
    for (std::size_t i = first; i < end; ++i) {
      const std::uint64_t offset = place.offset + parcel->offset(i) - parcel->offset(first);
      sink.add({offset, place.number + i - first}, (*parcel)[i]);
    }
  }

  std::shared_ptr<const Parcel> parcel;
  std::size_t first = 0;
  std::size_t end = 0;
  RecordPlace place{};  // of the first
};

class FedSource final : public Source {
 public:
  // `tail` is set before the queue finishes.
  FedSource(const std::string& name, const ReadOptions& options, ReadLimits limits,
            ParcelQueue& queue, const InputAccount& tail)
      : name_(name), options_(options), limits_(std::move(limits)), queue_(queue), tail_(tail) {}

  void go_to(const InputPosition& resume) {
    while (progress_.offset() < resume.offset && take_rows(resume.offset) != nullptr) {
    }
    if (position() == resume) return;
    throw FileError(fmt::format(
        "{}: an interrupted build indexed other documents under this name; give the same ones to "
        "go on with it, or give these another name",
        name_));
  }

  bool read(Chunk& chunk) override {
    chunk.state().start(name_, options_, limits_);
    std::unique_ptr<ParcelRows> rows = take_rows(std::numeric_limits<std::uint64_t>::max());
    if (rows == nullptr) return false;
    if (progress_.offset() - rows->place.offset > limits_.large_bytes) {
      limits_.before_large_record();
    }
    chunk.state().runs.push_back({{}, 0, std::move(rows)});
    return true;
  }

  InputPosition position() const override { return {progress_.offset(), progress_.hash()}; }
  InputAccount tail() const override { return tail_; }
  std::uint64_t stored_bytes_read() const override { return progress_.offset(); }

 private:
  // A chunk's worth, that ends by the offset `stop` if it can. Null at the end.
  std::unique_ptr<ParcelRows> take_rows(std::uint64_t stop) try {
    if (parcel_ == nullptr || next_ == parcel_->size()) {
      parcel_ = queue_.pop();
      next_ = 0;
      if (parcel_ == nullptr) return nullptr;
    }
    auto rows = std::make_unique<ParcelRows>();
    rows->parcel = parcel_;
    rows->first = next_;
    rows->place = {progress_.offset(), number_};
    const std::size_t begin = parcel_->offset(next_++);
    const auto most = std::min<std::uint64_t>(2 * limits_.chunk_bytes, stop - progress_.offset());
    while (next_ < parcel_->size() && parcel_->offset(next_ + 1) - begin <= most) ++next_;
    rows->end = next_;
    const std::string_view bytes = parcel_->bytes().substr(begin, parcel_->offset(next_) - begin);
    if (bytes.size() > limits_.record_bytes) {
      throw MemoryShortage(fmt::format("document {}", number_), bytes.size());
    }
    progress_.pass(bytes);
    number_ += rows->end - rows->first;
    return rows;
  } catch (const Refusal& refusal) {
    throw FileError(fmt::format("{}: {}", name_, refusal.what()));
  }

  const std::string& name_;
  const ReadOptions& options_;
  ReadLimits limits_;
  ParcelQueue& queue_;
  const InputAccount& tail_;
  Progress progress_;
  std::shared_ptr<const Parcel> parcel_;
  std::size_t next_ = 0;
  std::uint64_t number_ = 1;
};

}  // namespace

struct DocumentFeed::State {
  void require_text_field() const {
    if (!has_records || survey.has_text()) return;
    InputAccount account;
    Accountant accountant(account, "");
    survey.report(accountant, 0);
    throw FileError(name + ": " + account.damage.front().message);
  }

  std::string name;
  ReadOptions options;
  std::vector<Field> fields = wanted_fields(options);
  FieldSurvey survey{options};
  FieldChoice choice{};
  bool has_records = false;
  std::uint64_t documents = 0;
  std::shared_ptr<Parcel> parcel = std::make_shared<Parcel>();
  ParcelQueue queue{};
  InputAccount tail{};
};

DocumentFeed::DocumentFeed(std::string name, const ReadOptions& options)
    : state_(new State{std::move(name), options}) {}

DocumentFeed::~DocumentFeed() = default;

const std::string& DocumentFeed::name() const { return state_->name; }

void DocumentFeed::add(const Document& document) {
  ++state_->documents;
  const std::size_t size = document.text.size() + document.id.size() + document.url.size() +
                           document.languages.size() + document.label.size();
  if (size >= kMaxRecordBytes) {
    throw FileError(fmt::format("{}: document {} has {} bytes, over the limit of {} MiB", name(),
                                state_->documents, size, kMaxRecordBytes >> 20));
  }
  if (full()) flush();
  state_->parcel->add(document);
}

std::span<const Field> DocumentFeed::fields() const { return state_->fields; }

bool DocumentFeed::wants_keys() const { return !state_->survey.has_all(); }

void DocumentFeed::see_key(std::string_view path) { state_->survey.see(path); }

void DocumentFeed::add_record(std::span<const std::string_view> values) {
  State& state = *state_;
  state.has_records = true;
  if (state.documents >= kRecordsSurveyed) state.require_text_field();
  state.choice.clear();
  for (std::size_t i = 0; i < values.size(); ++i) {
    state.choice.offer(state.fields.at(i).role, values[i]);
  }
  add(state.choice.document());
}

bool DocumentFeed::full() const { return state_->parcel->memory() >= kParcelBytes; }

void DocumentFeed::flush() {
  if (state_->parcel->size() == 0) return;
  state_->queue.wait_for_room();
  state_->queue.push(std::exchange(state_->parcel, std::make_shared<Parcel>()));
}

void DocumentFeed::wait_until_open() { state_->queue.wait_for_room(); }

void DocumentFeed::finish() {
  state_->require_text_field();
  Accountant accountant(state_->tail, "");
  if (state_->has_records) state_->survey.report(accountant, 0);
  flush();
  state_->queue.advance_to(ParcelQueue::Stage::kFinished);
}

void DocumentFeed::abandon() { state_->queue.advance_to(ParcelQueue::Stage::kAbandoned); }

std::unique_ptr<Source> DocumentFeed::open(const ReadLimits& limits, const InputPosition& resume) {
  state_->queue.advance_to(ParcelQueue::Stage::kOpen);
  auto source = std::make_unique<FedSource>(state_->name, state_->options, limits, state_->queue,
                                            state_->tail);
  if (resume.offset > 0) source->go_to(resume);
  return source;
}

}  // namespace gpuidx
