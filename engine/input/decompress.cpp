#include "engine/input/decompress.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/input/refusal.h"

namespace gpuidx {
namespace {

constexpr std::size_t kInputBytes = std::size_t{64} << 10;
// ISA-L 2.30 misreads a gzip header that reaches it in two pieces.
constexpr std::size_t kHeaderBytes = std::size_t{8} << 10;

class DecompressedStream final : public ByteStream {
 public:
  DecompressedStream(ByteStream& source, Compression compression, std::uint64_t window_bytes)
      : source_(source),
        compression_(compression),
        window_bytes_(window_bytes),
        decoder_(make_decoder(compression)) {}

  std::size_t read(std::span<char> out) override {
    std::span<char> room = out;
    std::span<char> room_before_member = out;
    while (!room.empty() && !ended_ && !fault_) {
      if (!in_member_) {
        start_member();
        room_before_member = room;
        continue;
      }
      const Decoder::Status status = decode(room);
      if (status == Decoder::Status::kMore) continue;
      in_member_ = false;
      if (status == Decoder::Status::kMemberEnd) {
        after_damage_ = false;
        continue;
      }
      // Where each record is a member, a garbled one is held back. A first member may be the whole
      // file, and most of that is likely to be sound.
      if (member_offset_ > 0) room = room_before_member;
      skip_damage(status == Decoder::Status::kCorrupt ? "is corrupt" : "fails its checksum");
    }
    if (room.size() < room_before_member.size()) after_damage_ = false;
    return out.size() - room.size();
  }

  const StreamFault* fault() const override { return fault_ ? &*fault_ : nullptr; }
  void cross_gap() override { fault_.reset(); }

 private:
  std::uint64_t offset() const { return bytes_read_ - input_.size(); }

  // Reads on unless `count` bytes are at hand. Returns whether any are.
  bool top_up(std::size_t count) {
    if (input_.size() < count && !source_ended_) {
      const std::size_t kept = input_.size();
      buffer_.replace_front(buffer_.size() - kept, {});
      buffer_.resize(kept + kInputBytes);
      const std::size_t added = source_.read({buffer_.data() + kept, kInputBytes});
      buffer_.resize(kept + added);
      input_ = buffer_.view();
      bytes_read_ += added;
      source_ended_ = added < kInputBytes;
    }
    return !input_.empty();
  }

  void start_member() {
    while (top_up(kHeaderBytes) && input_.front() == '\0') input_.remove_prefix(1);  // padding
    if (input_.empty()) return stop("");
    member_offset_ = offset();
    member_bytes_ = 0;
    if (input_.size() >= kCompressionMagicBytes && compression_of(input_) != compression_) {
      return skip_damage("is corrupt");
    }
    decoder_->start();
    in_member_ = true;
  }

  Decoder::Status decode(std::span<char>& room) {
    const bool has_input = top_up(1);
    const std::size_t before = room.size();
    const Decoder::Status status = decoder_->decode(input_, room);
    member_bytes_ += before - room.size();
    if (member_bytes_ > window_bytes_ && decoder_->window_bytes() > window_bytes_) {
      throw MemoryShortage(fmt::format("its {} window", name_of(compression_)),
                           decoder_->window_bytes());
    }
    if (status == Decoder::Status::kMore && !has_input && room.size() == before) {
      stop(fmt::format("the {} data is cut short at byte {}", name_of(compression_), offset()));
    }
    return status;
  }

  void skip_damage(std::string_view cause) {
    std::string message = fmt::format("the {} data between bytes {} and {} {}",
                                      name_of(compression_), member_offset_, offset(), cause);
    if (offset() == member_offset_) input_.remove_prefix(1);
    while (top_up(kCompressionMagicBytes) && compression_of(input_) != compression_) {
      input_.remove_prefix(1);
    }
    if (input_.empty()) return stop(message);
    // What only looked like the start of a member belongs to the gap already reported.
    if (!after_damage_) fault_ = {StreamFault::Kind::kLoss, std::move(message)};
    after_damage_ = true;
  }

  // The source has run out. Its own fault, if it has one, is the cause of ours.
  void stop(const std::string& message) {
    ended_ = true;
    if (!message.empty()) fault_ = {StreamFault::Kind::kBroken, message};
    if (source_.fault() != nullptr) fault_ = *source_.fault();
    if (fault_ && fault_->kind == StreamFault::Kind::kLoss)
      fault_->kind = StreamFault::Kind::kBroken;
  }

  ByteStream& source_;
  Compression compression_;
  std::uint64_t window_bytes_;
  std::unique_ptr<Decoder> decoder_;
  Buffer buffer_;
  std::string_view input_;  // the end of buffer_, not yet decoded
  std::uint64_t bytes_read_ = 0;
  std::uint64_t member_offset_ = 0;
  std::uint64_t member_bytes_ = 0;  // decoded so far
  bool source_ended_ = false;
  bool in_member_ = false;
  bool after_damage_ = false;
  bool ended_ = false;
  std::optional<StreamFault> fault_;
};

}  // namespace

std::unique_ptr<ByteStream> decompress(ByteStream& source, Compression compression,
                                       std::uint64_t window_bytes) {
  return std::make_unique<DecompressedStream>(source, compression, window_bytes);
}

}  // namespace gpuidx
