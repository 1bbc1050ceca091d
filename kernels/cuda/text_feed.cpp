#include "kernels/cuda/text_feed.h"

#include <algorithm>
#include <cstring>

namespace gpuidx::GPUIDX_SIMT {
namespace {

// Gives the new part.
template <class T>
std::span<T> extend(PinnedArray<T>& array, std::size_t more) {
  const auto copy = [](std::span<T> from, std::span<T> to) { std::ranges::copy(from, to.begin()); };
  return array.resize(static_cast<std::uint32_t>(array.size() + more), copy).last(more);
}

}  // namespace

TextFeed::TextFeed(Stream& stream, const TokenRules& rules, const CudaTuning& tuning)
    : stream_(stream),
      upload_stream_(tuning.observer),
      chunk_bytes_(tuning.chunk_bytes),
      table_(stream, rules.lower_case, tuning) {
  upload_stream_.upload({rules.chars.pages, CharTable::kPageCount}, char_pages_);
  upload_stream_.upload({rules.chars.classes, rules.chars.class_count}, char_classes_);
  stream_.zeroed(starts_, 1);
  // Pinning is slow, so do it once for the usual chunk.
  for (Chunk& chunk : chunks_) {
    chunk.text.reset(chunk_bytes_);
    chunk.text.reset(0);
    chunk.ends.reset(chunk_bytes_ / 256);
    chunk.ends.reset(0);
  }
}

// A chunk is whole documents: as many as fit, or one that is too large for any.
void TextFeed::add(const TextBatch& batch) {
  std::uint32_t offset = 0;
  for (auto ends = batch.ends; !ends.empty();) {
    const std::uint32_t used = chunks_[gathering_].text.size();
    const std::uint32_t room = chunk_bytes_ - std::min(used, chunk_bytes_);
    auto count = std::ranges::upper_bound(ends, offset + room) - ends.begin();
    if (count == 0 && used > 0) {
      advance();
      continue;
    }
    count = std::max<std::ptrdiff_t>(count, 1);
    gather(batch.text, ends.first(count), offset);
    offset = ends[count - 1];
    ends = ends.subspan(count);
  }
  if (chunks_[gathering_].text.size() >= chunk_bytes_) advance();
}

EntryStream TextFeed::take(StringList& spellings) {
  advance();
  advance();
  table_.take(spellings);
  stream_.stage_done("download");
  const EntryStream result{entries_.span(), starts_.span()};
  stream_.resize(entries_, 0);
  stream_.resize(starts_, 1);
  return result;
}

void TextFeed::gather(std::string_view text, std::span<const std::uint32_t> ends,
                      std::uint32_t offset) {
  Chunk& chunk = chunks_[gathering_];
  const std::uint32_t shift = chunk.text.size() - offset;
  const std::uint32_t bytes = ends.back() - offset;
  std::memcpy(extend(chunk.text, bytes).data(), text.data() + offset, bytes);
  std::ranges::transform(ends, extend(chunk.ends, ends.size()).begin(),
                         [shift](std::uint32_t end) { return end + shift; });
}

void TextFeed::advance() {
  Chunk& gathered = chunks_[gathering_];
  gathering_ ^= 1;
  Chunk& uploaded = chunks_[gathering_];
  stream_.stage_done("gather (host)");
  upload_stream_.synchronize();
  table_.wait();  // for the last reader of `gathered`'s device memory
  if (gathered.text.size() > 0) upload(gathered);
  if (const auto tokens = std::exchange(uploaded.tokens, {})) look_up(uploaded, *tokens);
}

void TextFeed::upload(Chunk& chunk) {
  const CharTable chars{char_pages_.span().data(), char_classes_.span().data(),
                        char_classes_.size()};
  upload_stream_.upload(chunk.ends.span(), chunk.device_ends);
  const Tokens tokens = chunk.tokenizer.tokenize(upload_stream_, chars, chunk.text.span());
  upload_stream_.download(tokens.tile_starts.slice(tokens.tiles(), tokens.tiles() + 1),
                          chunk.entry_count);
  chunk.tokens = tokens;
}

void TextFeed::look_up(Chunk& chunk, const Tokens& tokens) {
  const std::uint32_t first_entry = entries_.size();
  const std::uint32_t entry_end = first_entry + chunk.entry_count.span()[0];
  const std::uint32_t first_end = starts_.size();
  const std::uint32_t last_end = first_end + chunk.ends.size();
  if (std::max(entry_end, last_end) > kMaxSegmentEntries) {
    throw DeviceError("a batch has too many tokens or documents for the GPU");
  }
  const auto entries = stream_.resize(entries_, entry_end).slice(first_entry, entry_end);
  const Numbers ends = stream_.resize(starts_, last_end).slice(first_end, last_end);
  table_.add(tokens, entries);
  offsets_to_entries(stream_, tokens, chunk.device_ends.span(), first_entry, ends);
  stream_.stage_done("spelling table");
  chunk.text.reset(0);
  chunk.ends.reset(0);
}

}  // namespace gpuidx::GPUIDX_SIMT
