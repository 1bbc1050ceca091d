// The documents are taken in batches, and each batch is cut into pieces that the threads unpack.
#include "engine/train/token_ids.h"

#include <algorithm>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

#include "engine/error.h"
#include "engine/query/runs.h"
#include "engine/train/word_map.h"
#include "kernels/common/parallel.h"
#include "kernels/common/stream_reader.h"
#include "kernels/cpu/huge_array.h"

namespace gpuidx {
namespace {

constexpr std::size_t kPieceEntries = std::size_t{1} << 15;
constexpr std::size_t kPiecesPerThread = 8;

// Users may choose any other id, such as the -100 that PyTorch's losses ignore.
constexpr auto kOmittedId = static_cast<std::int32_t>(WordMap::kLeftOut);

}  // namespace

class TokenIds::Reader {
 public:
  Reader(const Snapshot& index, Vocabulary vocabulary, const TokenIdOptions& options,
         std::uint64_t memory, unsigned threads)
      : vocabulary_(std::move(vocabulary)),
        options_(options),
        threads_(threads),
        batch_memory_(memory / 4),
        walk_(index, memory - batch_memory_,
              [this](SegmentReader& segment) { return open(segment); }) {}

  // A batch that fails is lost, so nothing may follow it.
  std::size_t read(std::span<std::int32_t> ids) try {
    if (failure_) std::rethrow_exception(failure_);
    std::size_t filled = 0;
    while (filled < ids.size() && (next_piece_ < pieces_.size() || next_batch())) {
      std::span<const WordId>& unread = pieces_[next_piece_].unread;
      const std::size_t count = std::min(unread.size(), ids.size() - filled);
      std::copy_n(unread.data(), count, ids.data() + filled);
      unread = unread.subspan(count);
      filled += count;
      if (unread.empty()) ++next_piece_;
    }
    return filled;
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }

 private:
  // A segment's stream, for all the threads. The first to need its map makes it.
  struct SharedStream {
    explicit SharedStream(const SegmentReader& segment)
        : pages(segment.stream_pages()), terms(segment.terms()) {}

    std::uint64_t bytes() const { return (kFirstTerm + terms.size) * sizeof(WordId); }

    const Table pages;
    const TermTable terms;
    std::mutex mutex;
    std::optional<WordMap> map;
  };

  // Some documents of one segment.
  struct Piece {
    struct Document {
      std::uint64_t offset;
      PackedDocument sizes;
    };

    std::shared_ptr<SharedStream> stream;
    std::size_t place;  // in the batch
    std::vector<Document> documents{};
    std::span<const WordId> unread{};
  };

  SegmentVisitor open(SegmentReader& segment) {
    const auto stream = std::make_shared<SharedStream>(segment);
    return {stream->bytes(), [this, &segment, stream](const Run& run) {
              segment_ = &segment;
              stream_ = stream;
              next_ = run.first;
              end_ = run.first + run.documents;
            }};
  }

  // Moves to the shard's next document, which is then next_ - 1.
  bool next_document() {
    do {
      while (next_ == end_) {
        if (!walk_.visit_next()) return false;
      }
      ++next_;
    } while (documents_++ % options_.shard.parts != options_.shard.part);
    return true;
  }

  bool next_batch() {
    pieces_.clear();
    next_piece_ = 0;
    std::size_t entries = 0;
    std::uint64_t bytes = 0;
    while (pieces_.size() <= threads_ * kPiecesPerThread && bytes <= batch_memory_ &&
           next_document()) {
      if (pieces_.empty() || pieces_.back().stream != stream_) {
        pieces_.push_back({stream_, entries});
        bytes += stream_->bytes();
      } else if (entries - pieces_.back().place >= kPieceEntries) {
        pieces_.push_back({stream_, entries});
      }
      const PackedDocument& sizes = segment_->documents()[next_ - 1];
      pieces_.back().documents.push_back({segment_->stream_offset(next_ - 1), sizes});
      entries += sizes.entries + std::size_t{1};
      bytes += sizes.entries * sizeof(WordId) + 2 * sizeof(Piece::Document);
    }
    batch_.reserve(entries);
    run_in_parallel(pieces_.size(), threads_, [this](std::size_t i) { unpack(pieces_[i]); });
    return !pieces_.empty();
  }

  const WordMap& map_of(SharedStream& stream) const {
    const std::lock_guard lock(stream.mutex);
    if (stream.map) return *stream.map;
    return stream.map.emplace(vocabulary_, stream.terms,
                              MarkerIds{options_.unknown, options_.line_end});
  }

  void unpack(Piece& piece) const {
    const WordMap& map = map_of(*piece.stream);
    BlobReader blob(piece.stream->pages, Access::kScan);
    WordId* out = &batch_[piece.place];
    for (const auto& [offset, sizes] : piece.documents) {
      const std::span entries(out, sizes.entries);
      if (unpack_stream(blob.read(offset, sizes.stream_bytes), entries) >= map.size()) {
        throw MalformedData();
      }
      out += map.translate(entries, out).size();
      if (options_.document_end) *out++ = *options_.document_end;
    }
    piece.unread = {&batch_[piece.place], out};
  }

  Vocabulary vocabulary_;
  TokenIdOptions options_;
  unsigned threads_;
  std::uint64_t batch_memory_;
  RunWalk walk_;
  SegmentReader* segment_ = nullptr;  // of the present run, as are the next three
  std::shared_ptr<SharedStream> stream_;
  DocId next_ = 0;
  DocId end_ = 0;
  std::uint64_t documents_ = 0;
  HugeArray<WordId> batch_;
  std::vector<Piece> pieces_;
  std::size_t next_piece_ = 0;
  std::exception_ptr failure_;
};

TokenIds::TokenIds(const Snapshot& index, Vocabulary vocabulary, const TokenIdOptions& options,
                   std::uint64_t memory, unsigned threads) {
  require_segments(index, "read its tokens");
  if (options.shard.part >= options.shard.parts) {
    throw UsageError("a shard I of N needs an I from 0 to N - 1");
  }
  if (options.unknown == kOmittedId || options.line_end == kOmittedId) {
    throw UsageError("an id must be above -2147483648");
  }
  reader_ = std::make_unique<Reader>(index, std::move(vocabulary), options, memory, threads);
}

TokenIds::TokenIds(TokenIds&&) noexcept = default;
TokenIds::~TokenIds() = default;

std::size_t TokenIds::read(std::span<std::int32_t> ids) { return reader_->read(ids); }

}  // namespace gpuidx
