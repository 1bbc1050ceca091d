// The decoded input, which offsets and hashes refer to, is the bytes that the framers see. In an
// archive each member's path comes before them, and one byte more after them. That byte also
// follows a gap. So whatever is accounted for moves the position on.

#include "engine/input/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "engine/error.h"
#include "engine/input/chunk_state.h"
#include "engine/input/part.h"
#include "engine/input/refusal.h"

namespace gpuidx {
namespace {

constexpr std::uint64_t kNoStop = std::numeric_limits<std::uint64_t>::max();

class FileSource final : public Source {
 public:
  FileSource(const std::string& path, const std::string& name, const ReadOptions& options,
             const ReadLimits& limits)
      : name_(name.empty() ? path : name), file_(path), context_{options, limits, {}} {
    context_.limits.record_bytes = std::min(limits.record_bytes, kMaxRecordBytes);
  }

  // Frames the input again, without parsing it, up to `resume`.
  void go_to(const InputPosition& resume) {
    Chunk passed;
    while (position_.offset < resume.offset && fill(passed.state(), resume.offset)) {
    }
    if (position_.offset == resume.offset && position_.hash == resume.hash) return;
    if (ended_ && file_.fault() != nullptr) {
      tail_ = {};
      Accountant(tail_, "").lose(reason::kUnreadable, resume.offset, file_.fault()->message);
      position_ = resume;
      return;
    }
    throw FileError(
        fmt::format("{}: {}; restore the file, or build a new index", name_,
                    resume.open_ended && position_.offset > resume.offset
                        ? "has changed since it was indexed, or its last document has grown"
                        : "has changed since it was indexed"));
  }

  bool read(Chunk& chunk) override { return fill(chunk.state(), kNoStop); }
  InputPosition position() const override { return position_; }
  InputAccount tail() const override { return tail_; }

  std::uint64_t stored_bytes_read() const override {
    return std::max(file_.bytes_read(), framer_bytes_read_);
  }

 private:
  bool fill(Chunk::State& chunk, std::uint64_t stop) try {
    chunk.start(name_, context_.options, context_.limits);
    const std::size_t goal = std::max<std::size_t>(context_.limits.chunk_bytes, 1);
    const std::uint64_t start = position_.offset;
    bool full = false;
    while (!ended_ && !full && position_.offset < stop) {
      step(chunk, {goal, stop - context_.progress.offset()});
      full = position_.offset - start > goal / 2 || (!chunk.runs.empty() && chunk.runs.back().rows);
    }
    return position_.offset > start;
  } catch (const Refusal& refusal) {
    throw FileError(fmt::format("{}: {}", name_, refusal.what()));
  }

  void step(Chunk::State& chunk, Demand demand) {
    if (parts_.empty()) parts_.push_back(std::make_unique<Part>(file_, name_, "", 0, context_));
    Part& part = *parts_.back();
    if (part.archive() != nullptr && enter_member(part)) return;
    if (Framer* framer = part.framer()) {
      Accountant accountant(chunk.account, part.origin().member);
      const Framer::Step step = framer->next(chunk, accountant, demand);
      if (parts_.size() == 1) framer_bytes_read_ = framer->stored_bytes_read();
      if (step != Framer::Step::kStopped) {
        chunk.runs.push_back({part.origin(), chunk.slices.size(), std::move(chunk.rows)});
        return mark_position(step == Framer::Step::kOpenEnded && parts_.size() == 1);
      }
    }
    finish_part(chunk);
  }

  bool enter_member(const Part& part) {
    const std::optional<std::string> name = part.archive()->next_member();
    if (!name) return false;
    const std::string& outer = part.origin().member;
    std::string member = outer.empty() ? *name : fmt::format("{}/{}", outer, *name);
    context_.progress.pass(member);
    parts_.push_back(
        std::make_unique<Part>(*part.archive(), *name, std::move(member), part.depth(), context_));
    return true;
  }

  // Damage with something to read after it goes into the chunk, and any other into the tail.
  void finish_part(Chunk::State& chunk) {
    InputAccount rest;
    Accountant accountant(rest, parts_.back()->origin().member);
    const bool goes_on = parts_.back()->finish(accountant);
    if (!goes_on) {
      TarReader* archive = parts_.size() > 1 ? parts_.end()[-2]->archive() : nullptr;
      if (archive != nullptr) archive->skip_member();
      if (archive == nullptr || archive_fault() != nullptr) return end(rest, accountant);
      parts_.pop_back();
    }
    chunk.account += rest;
    context_.progress.pass("\n");
    mark_position(false);
  }

  // Of the archives around the last part.
  const StreamFault* archive_fault() const {
    for (std::size_t i = 0; i + 1 < parts_.size(); ++i) {
      if (parts_[i]->archive()->fault() != nullptr) return parts_[i]->archive()->fault();
    }
    return nullptr;
  }

  void end(const InputAccount& rest, Accountant& accountant) {
    if (const StreamFault* fault = archive_fault(); fault != nullptr && rest.damaged == 0) {
      accountant.damage(context_.progress.offset(), fault->message);
    }
    tail_ = rest;
    ended_ = true;
    parts_.clear();
  }

  void mark_position(bool open_ended) {
    position_ = {context_.progress.offset(), context_.progress.hash(), open_ended};
  }

  std::string name_;
  FileStream file_;
  ReadContext context_;
  std::vector<std::unique_ptr<Part>> parts_;  // each but the last is an archive that holds the next
  InputPosition position_;
  InputAccount tail_;
  std::uint64_t framer_bytes_read_ = 0;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<Source> open_source(const std::string& path, const ReadOptions& options,
                                    const ReadLimits& limits, const InputPosition& resume,
                                    const std::string& name) {
  auto source = std::make_unique<FileSource>(path, name, options, limits);
  if (resume.offset > 0) source->go_to(resume);
  return source;
}

}  // namespace gpuidx
