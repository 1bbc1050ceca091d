#include "engine/language/stream_feed.h"

#include <algorithm>

#include "kernels/common/permutation.h"

namespace gpuidx {
namespace {

// A longer sentence may be cut, and its pieces then start with no context, or with a stranger's.
constexpr std::uint32_t kFeedBlockEntries = 256;
constexpr std::uint32_t kRoundWindows = 48;

std::uint64_t round_entries(WindowSize size) {
  return std::max<std::uint64_t>(std::uint64_t{kRoundWindows} * size.rows(), kFeedBlockEntries);
}

}  // namespace

StreamFeed::StreamFeed(const Corpus& corpus, WordId unknown, WindowSize size, std::uint64_t seed)
    : corpus_(corpus),
      unknown_(unknown),
      size_(size),
      seed_(seed),
      blocks_(corpus.block_count(kFeedBlockEntries)),
      epoch_rounds_((corpus.size() + round_entries(size) - 1) / round_entries(size)),
      window_{size.streams, {}, {}} {}

std::uint64_t StreamFeed::bytes(WindowSize size) {
  return 4 * sizeof(WordId) * round_entries(size);
}

std::uint64_t StreamFeed::load(std::uint64_t round) {
  const Permutation order(blocks_, mix_bits(seed_) + round / epoch_rounds_);
  text_.clear();
  for (std::uint64_t turn = round % epoch_rounds_; turn < blocks_; turn += epoch_rounds_) {
    for (const WordId entry : corpus_.block(order[turn], kFeedBlockEntries, buffer_)) {
      const WordId word = entry == unknown_ ? kUnknownWord : kFirstWord + entry;
      text_.push_back(entry == kBoundary ? kSentenceEnd : word);
    }
  }
  piece_ = (text_.size() + size_.streams - 1) / size_.streams;
  return text_.size();
}

// A piece's steps are shared evenly among the windows, so that none is much noisier than the rest.
const TextWindow& StreamFeed::window(std::uint32_t number) {
  window_.inputs.clear();
  window_.targets.clear();
  const auto start_of = [&](std::uint64_t window) { return piece_ * window / windows(); };
  for (std::uint64_t step = start_of(number); step < start_of(number + 1); ++step) {
    for (std::uint64_t stream = 0; stream < size_.streams; ++stream) {
      const std::uint64_t at = (stream * piece_ + step) % text_.size();
      window_.inputs.push_back(at == 0 ? kSentenceEnd : text_[at - 1]);
      window_.targets.push_back(text_[at]);
    }
  }
  return window_;
}

}  // namespace gpuidx
