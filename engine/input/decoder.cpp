#include "engine/input/decoder.h"

#include <brotli/decode.h>
#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <new>
#include <type_traits>

namespace gpuidx {
namespace {

using namespace std::string_view_literals;

// The C libraries take their bytes in various types, and some not as const.
template <class Byte>
Byte* bytes_as(const char* bytes) {
  return reinterpret_cast<Byte*>(const_cast<char*>(bytes));
}

void leave(std::string_view& in, std::size_t unread, std::span<char>& out, std::size_t unwritten) {
  in.remove_prefix(in.size() - std::min(unread, in.size()));  // at an error ISA-L may report more
  out = out.last(unwritten);
}

// Runs a library whose state has zlib's four fields.
template <class State, class Run>
auto run_on(State& state, std::string_view& in, std::span<char>& out, Run run) {
  state.next_in = bytes_as<std::remove_pointer_t<decltype(state.next_in)>>(in.data());
  state.avail_in = in.size();
  state.next_out = bytes_as<std::remove_pointer_t<decltype(state.next_out)>>(out.data());
  state.avail_out = out.size();
  const auto result = run(&state);
  leave(in, state.avail_in, out, state.avail_out);
  return result;
}

class Inflater final : public Decoder {
 public:
  explicit Inflater(std::uint32_t wrapper) : wrapper_(wrapper) { isal_inflate_init(&state_); }

  void start() override {
    isal_inflate_reset(&state_);
    state_.crc_flag = wrapper_;
  }

  Status decode(std::string_view& in, std::span<char>& out) override {
    const std::span<char> room = out;
    const int result = run_on(state_, in, out, isal_inflate);
    if (result == ISAL_INCORRECT_CHECKSUM) return Status::kWrongChecksum;
    if (result != ISAL_DECOMP_OK) {
      // ISA-L counts the match that it failed on as written, though it is not.
      constexpr std::size_t kLongestStep = ISAL_DEF_MAX_MATCH + 3;
      out = room.last(std::min(room.size(), out.size() + kLongestStep));
      return Status::kCorrupt;
    }
    return state_.block_state == ISAL_BLOCK_FINISH ? Status::kMemberEnd : Status::kMore;
  }

 private:
  std::uint32_t wrapper_;
  inflate_state state_;
};

class ZstdDecoder final : public Decoder {
 public:
  ZstdDecoder() : context_(ZSTD_createDCtx()) {
    if (context_ == nullptr) throw std::bad_alloc();
    const int longest = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound;
    ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax, longest);
  }
  ~ZstdDecoder() override { ZSTD_freeDCtx(context_); }

  void start() override { ZSTD_DCtx_reset(context_, ZSTD_reset_session_only); }

  Status decode(std::string_view& in, std::span<char>& out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context_, &to, &from);
    leave(in, from.size - from.pos, out, to.size - to.pos);
    switch (ZSTD_getErrorCode(result)) {
      case ZSTD_error_no_error:
        return result == 0 ? Status::kMemberEnd : Status::kMore;
      case ZSTD_error_checksum_wrong:
        return Status::kWrongChecksum;
      case ZSTD_error_memory_allocation:
        throw std::bad_alloc();
      default:
        return Status::kCorrupt;
    }
  }

  std::uint64_t window_bytes() const override { return ZSTD_sizeof_DCtx(context_); }

 private:
  ZSTD_DCtx* context_;
};

class Bzip2Decoder final : public Decoder {
 public:
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&state_); }

  void start() override {
    BZ2_bzDecompressEnd(&state_);
    if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  Status decode(std::string_view& in, std::span<char>& out) override {
    const int result = run_on(state_, in, out, BZ2_bzDecompress);
    if (result == BZ_MEM_ERROR) throw std::bad_alloc();
    if (result == BZ_STREAM_END) return Status::kMemberEnd;
    return result == BZ_OK ? Status::kMore : Status::kCorrupt;
  }

 private:
  bz_stream state_{};
};

class XzDecoder final : public Decoder {
 public:
  ~XzDecoder() override { lzma_end(&state_); }

  void start() override {
    if (lzma_stream_decoder(&state_, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  }

  Status decode(std::string_view& in, std::span<char>& out) override {
    const lzma_ret result =
        run_on(state_, in, out, [](lzma_stream* state) { return lzma_code(state, LZMA_RUN); });
    if (result == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (result == LZMA_STREAM_END) return Status::kMemberEnd;
    return result == LZMA_OK || result == LZMA_BUF_ERROR ? Status::kMore : Status::kCorrupt;
  }

  std::uint64_t window_bytes() const override { return lzma_memusage(&state_); }

 private:
  lzma_stream state_{};
};

class BrotliDecoder final : public Decoder {
 public:
  ~BrotliDecoder() override { BrotliDecoderDestroyInstance(state_); }

  void start() override {
    BrotliDecoderDestroyInstance(state_);
    state_ = BrotliDecoderCreateInstance(nullptr, nullptr, nullptr);
    if (state_ == nullptr) throw std::bad_alloc();
  }

  Status decode(std::string_view& in, std::span<char>& out) override {
    const auto* from = bytes_as<const std::uint8_t>(in.data());
    auto* to = bytes_as<std::uint8_t>(out.data());
    std::size_t unread = in.size();
    std::size_t unwritten = out.size();
    const BrotliDecoderResult result =
        BrotliDecoderDecompressStream(state_, &unread, &from, &unwritten, &to, nullptr);
    leave(in, unread, out, unwritten);
    if (result == BROTLI_DECODER_RESULT_ERROR) return Status::kCorrupt;
    return result == BROTLI_DECODER_RESULT_SUCCESS ? Status::kMemberEnd : Status::kMore;
  }

 private:
  BrotliDecoderState* state_ = nullptr;
};

}  // namespace

std::string_view name_of(Compression compression) {
  constexpr std::array kNames{"gzip", "zstd", "bzip2", "xz", "zlib", "deflate", "brotli"};
  return kNames.at(static_cast<std::size_t>(compression));
}

std::optional<Compression> compression_of(std::string_view head) {
  if (head.starts_with("\x1F\x8B\x08")) return Compression::kGzip;
  if (head.starts_with("\x28\xB5\x2F\xFD")) return Compression::kZstd;
  if (head.starts_with("\xFD\x37zXZ\0"sv)) return Compression::kXz;
  if (head.size() < 4) return std::nullopt;
  const bool skippable_frame = (head[0] & 0xF0) == 0x50 && head.substr(1, 3) == "\x2A\x4D\x18";
  if (skippable_frame) return Compression::kZstd;
  // Text may begin with "BZh" too, so the mark of a block or of the end must follow.
  const std::string_view mark = head.substr(4, 6);
  if (head.starts_with("BZh") && head[3] >= '1' && head[3] <= '9' &&
      ("1AY&SY"sv.starts_with(mark) || "\x17rE8P\x90"sv.starts_with(mark))) {
    return Compression::kBzip2;
  }
  return std::nullopt;
}

std::unique_ptr<Decoder> make_decoder(Compression compression) {
  switch (compression) {
    case Compression::kGzip:
      return std::make_unique<Inflater>(ISAL_GZIP);
    case Compression::kZlib:
      return std::make_unique<Inflater>(ISAL_ZLIB);
    case Compression::kDeflate:
      return std::make_unique<Inflater>(ISAL_DEFLATE);
    case Compression::kZstd:
      return std::make_unique<ZstdDecoder>();
    case Compression::kBzip2:
      return std::make_unique<Bzip2Decoder>();
    case Compression::kXz:
      return std::make_unique<XzDecoder>();
    case Compression::kBrotli:
      break;
  }
  return std::make_unique<BrotliDecoder>();
}

}  // namespace gpuidx
