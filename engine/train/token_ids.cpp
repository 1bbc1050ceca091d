#include "engine/train/token_ids.h"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "engine/error.h"
#include "engine/query/runs.h"

namespace gpuidx {
namespace {

// Users may choose any other id, such as the -100 that PyTorch's losses ignore.
constexpr std::int32_t kOmittedId = std::numeric_limits<std::int32_t>::min();

}  // namespace

class TokenIds::Reader {
 public:
  Reader(const Snapshot& index, Vocabulary vocabulary, const TokenIdOptions& options,
         std::uint64_t memory)
      : vocabulary_(std::move(vocabulary)),
        options_(options),
        walk_(index, memory, [this](SegmentReader& segment) { return open(segment); }) {}

  std::size_t read(std::span<std::int32_t> ids) {
    std::size_t filled = 0;
    while (filled < ids.size() && (!unread_.empty() || next_document())) {
      const std::size_t count = std::min(unread_.size(), ids.size() - filled);
      std::copy_n(unread_.data(), count, ids.data() + filled);
      unread_ = unread_.subspan(count);
      filled += count;
    }
    return filled;
  }

 private:
  SegmentVisitor open(SegmentReader& segment) {
    std::vector<WordId> id_of =
        vocabulary_.map_segment(segment.terms(), options_.unknown.value_or(kOmittedId));
    id_of[kLineEnd] = options_.line_end.value_or(kOmittedId);
    const std::uint64_t bytes = id_of.size() * sizeof(WordId);
    return {bytes, [this, &segment, id_of = std::move(id_of)](const Run& run) {
              segment_ = &segment;
              id_of_ = id_of.data();
              next_ = run.first;
              end_ = run.first + run.documents;
            }};
  }

  bool next_document() {
    do {
      while (next_ == end_) {
        if (!walk_.visit_next()) return false;
      }
      ++next_;
    } while (documents_++ % options_.shard.parts != options_.shard.part);

    const std::span<const TermId> entries = segment_->entries(next_ - 1);
    if (document_.size() <= entries.size()) document_.resize(entries.size() + 1);
    std::int32_t* out = document_.data();
    for (const TermId entry : entries) {  // whether one is kept is too random to branch on
      *out = static_cast<std::int32_t>(id_of_[entry]);
      out += *out != kOmittedId;
    }
    if (options_.document_end) *out++ = *options_.document_end;
    unread_ = {document_.data(), out};
    return true;
  }

  Vocabulary vocabulary_;
  TokenIdOptions options_;
  RunWalk walk_;
  SegmentReader* segment_ = nullptr;  // of the present run, as are the next three
  const WordId* id_of_ = nullptr;
  DocId next_ = 0;
  DocId end_ = 0;
  std::uint64_t documents_ = 0;
  std::vector<std::int32_t> document_;
  std::span<const std::int32_t> unread_;
};

TokenIds::TokenIds(const Snapshot& index, Vocabulary vocabulary, const TokenIdOptions& options,
                   std::uint64_t memory) {
  require_segments(index, "read its tokens");
  if (options.shard.part >= options.shard.parts) {
    throw UsageError("a shard I of N needs an I from 0 to N - 1");
  }
  if (options.unknown == kOmittedId || options.line_end == kOmittedId) {
    throw UsageError("an id must be above -2147483648");
  }
  reader_ = std::make_unique<Reader>(index, std::move(vocabulary), options, memory);
}

TokenIds::TokenIds(TokenIds&&) noexcept = default;
TokenIds::~TokenIds() = default;

std::size_t TokenIds::read(std::span<std::int32_t> ids) { return reader_->read(ids); }

}  // namespace gpuidx
