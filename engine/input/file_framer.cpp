// The formats in which a file is a document.

#include <fmt/core.h>

#include "engine/input/framer.h"
#include "engine/input/text_cut.h"

namespace gpuidx {
namespace {

// A long text becomes several documents, numbered from 1.
class TextFramer final : public StreamFramer {
 public:
  using StreamFramer::StreamFramer;

  Step next(Chunk::State& chunk, Accountant& /*accountant*/, Demand /*demand*/) override {
    if (!window().fill(1)) return Step::kStopped;
    LongRecord record(window(), 2 * kTextCutBytes);
    if (window().fill(window().small_record_bytes() + 1)) record.reach(kTextCutBytes);
    const std::size_t size =
        window().fill(kTextCutBytes + 1) ? find_text_cut(window(), 0) : window().size();
    const bool last = size == window().size();
    if (last && window().fault() != nullptr) {
      return stop_inside(window().offset(),
                         parts_ == 0 ? "the text" : fmt::format("part {}", parts_ + 1));
    }
    ++parts_;
    take(chunk, size, last && parts_ == 1 ? 0 : parts_, parts_ > 1);
    return last ? Step::kOpenEnded : Step::kRecords;
  }

 private:
  std::uint64_t parts_ = 0;
};

class HtmlFramer final : public StreamFramer {
 public:
  using StreamFramer::StreamFramer;

  Step next(Chunk::State& chunk, Accountant& accountant, Demand /*demand*/) override {
    const std::uint64_t offset = window().offset();
    LongRecord record(window(), window().limits().record_bytes);
    std::uint64_t size = 0;
    while (const std::size_t more = record.from(size).size()) record.reach(size += more);
    if (size == 0) return Step::kStopped;
    if (window().fault() != nullptr) return stop_inside(offset, "the page");
    if (record.end_at(size)) {
      take(chunk, size, 0);
    } else {
      refuse(size, offset, "the page", accountant);
    }
    return Step::kOpenEnded;
  }
};

}  // namespace

std::unique_ptr<Framer> make_file_framer(Format format, ByteStream& stream, Progress& progress,
                                         const ReadLimits& limits) {
  if (format == Format::kHtml) return std::make_unique<HtmlFramer>(stream, progress, limits);
  return std::make_unique<TextFramer>(stream, progress, limits);
}

}  // namespace gpuidx
