// The formats in which a line is a record. A slice is a run of lines that ends before a line end.

#include <fmt/core.h>

#include <algorithm>

#include "engine/input/framer.h"
#include "engine/input/lines.h"
#include "engine/input/text_cut.h"

namespace gpuidx {
namespace {

class LineFramer : public StreamFramer {
 public:
  using StreamFramer::StreamFramer;

  Step next(Chunk::State& chunk, Accountant& accountant, Demand demand) final {
    const std::size_t most = window().small_record_bytes();
    const std::size_t size = whole_lines(std::min({demand.bytes, demand.distance, most}), most);
    if (size > 0) {
      const std::uint64_t count = count_line_ends(window().bytes().substr(0, size));
      take_lines(chunk, size);
      line_ += count;
      return Step::kRecords;
    }
    window().fill(2);
    const std::size_t line_end = line_end_size(window().bytes());
    window().drop(line_end);
    if (line_end > 0) {
      ++line_;
      continued_ = false;
    }
    return window().fill(1) ? next_alone(chunk, accountant) : Step::kStopped;
  }

 protected:
  // The line at the front of the window is long, or the last.
  virtual Step next_alone(Chunk::State& chunk, Accountant& accountant) = 0;

  virtual void take_lines(Chunk::State& chunk, std::size_t size) {
    take(chunk, size, line_, continued_);
    continued_ = false;
  }

  void continue_line() { continued_ = true; }
  std::string place() const { return fmt::format("line {}", line_); }

 private:
  // The size of a run of lines near `goal` and under `most`; 0 if there is none.
  std::size_t whole_lines(std::size_t goal, std::size_t most) {
    window().fill(goal + 1);
    const std::string_view bytes = window().bytes().substr(0, most);
    std::size_t end = find_line_end(bytes, goal);
    if (end == kNowhere) end = find_last_line_end(bytes);
    if (end == kNowhere) return 0;
    return end > 0 && bytes.substr(end - 1, 2) == "\r\n" ? end - 1 : end;
  }

  std::uint64_t line_ = 1;  // the one that the front of the window is in, or ends
  bool continued_ = false;
};

class PlainLineFramer final : public LineFramer {
 public:
  using LineFramer::LineFramer;

 private:
  Step next_alone(Chunk::State& chunk, Accountant& /*accountant*/) override {
    LongRecord record(window(), 2 * kTextCutBytes);
    std::size_t searched = 0;
    std::size_t end = kNowhere;
    while (end == kNowhere && searched <= kTextCutBytes && window().fill(searched + 1)) {
      end = find_line_end(window().bytes(), searched);
      searched = std::min(end, window().size());
      record.reach(std::min(searched, kTextCutBytes));
    }
    end = searched > kTextCutBytes ? find_text_cut(window(), 0) : searched;
    const bool last = end == window().size();
    if (last && window().fault() != nullptr) return stop_inside(window().offset(), place());
    take_lines(chunk, end);
    continue_line();
    return last ? Step::kOpenEnded : Step::kRecords;
  }
};

class JsonLineFramer final : public LineFramer {
 public:
  JsonLineFramer(ByteStream& stream, Progress& progress, const ReadOptions& options,
                 const ReadLimits& limits)
      : LineFramer(stream, progress, limits), survey_(options), start_(progress.offset()) {}

  bool finish(Accountant& accountant) override {
    if (LineFramer::finish(accountant)) return true;
    if (has_objects_) survey_.report(accountant, start_);
    return false;
  }

 private:
  Step next_alone(Chunk::State& chunk, Accountant& accountant) override {
    const std::uint64_t offset = window().offset();
    LongRecord record(window(), window().limits().record_bytes);
    std::uint64_t size = 0;
    bool last = true;
    for (std::string_view more; last && !(more = record.from(size)).empty();) {
      const std::size_t end = find_line_end(more);
      last = end == kNowhere;
      record.reach(size += std::min(end, more.size()));
    }
    if (!record.end_at(size)) {
      if (last && window().fault() != nullptr) return stop_inside(offset, place());
      refuse(size, offset, place(), accountant);
    } else if (const std::string_view line = window().bytes().substr(0, size);
               last && !(trim(line).ends_with('}') && chunk.json_parser().inspect(line, nullptr))) {
      return stop_in_last_line(line, offset);
    } else {
      take_lines(chunk, size);
    }
    return last ? Step::kOpenEnded : Step::kRecords;
  }

  // It stays past the position, to be read again if the rest of it arrives.
  Step stop_in_last_line(std::string_view line, std::uint64_t offset) {
    if (trim_front(line).empty() || line == "\x1A") return Step::kStopped;
    if (window().fault() != nullptr) return stop_inside(offset, place());
    return stop_with(
        reason::kMalformed, offset,
        fmt::format("{} is not a whole JSON object; the file may be cut short at byte {}", place(),
                    window().stream_offset() + window().size()));
  }

  // Only a whole file can be said to lack a field, so lines are parsed here too until it shows.
  // That is nearly always in the first.
  void take_lines(Chunk::State& chunk, std::size_t size) override {
    if (!survey_.has_all()) {
      for_each_line(window().bytes().substr(0, size), [&](std::string_view line, std::uint64_t) {
        if (!survey_.has_all() && chunk.json_parser().inspect(line, &survey_)) has_objects_ = true;
      });
    }
    LineFramer::take_lines(chunk, size);
  }

  FieldSurvey survey_;
  std::uint64_t start_;
  bool has_objects_ = false;
};

}  // namespace

std::unique_ptr<Framer> make_line_framer(Format format, ByteStream& stream, Progress& progress,
                                         const ReadOptions& options, const ReadLimits& limits) {
  if (format == Format::kLines) return std::make_unique<PlainLineFramer>(stream, progress, limits);
  return std::make_unique<JsonLineFramer>(stream, progress, options, limits);
}

}  // namespace gpuidx
