#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>

#include "engine/input/account.h"
#include "engine/input/buffer.h"
#include "engine/input/crawl_record.h"
#include "engine/input/decoder.h"
#include "engine/input/source.h"

namespace gpuidx {

// Undoes the chunking and compression of HTTP bodies. Crawlers often do so themselves and leave the
// headers as they were, so a header is believed only where the bytes agree.
class HttpBodyDecoder {
 public:
  enum class Status : std::uint8_t { kDecoded, kCorrupt, kTooLarge };

  explicit HttpBodyDecoder(const ReadLimits& limits) : limits_(limits) {}

  // Counts repairs. Throws MemoryShortage for a body that only the memory limit rules out.
  Status decode(const CrawlRecord& record, Accountant& accountant);
  std::string_view body() const { return body_; }

  // Gives back the room, and the turn, that a large body took.
  void release();

 private:
  void undo_chunking(bool truncated, Accountant& accountant);
  Status undo(std::string_view coding, Accountant& accountant);
  Decoder::Status expand(Compression compression, std::uint64_t& size);
  void adopt_next();

  const ReadLimits& limits_;
  std::string_view body_;
  Buffer current_;  // holds the body, once it has been changed
  Buffer next_;
  std::array<std::unique_ptr<Decoder>, 7> decoders_;  // by Compression
  std::unique_lock<std::mutex> large_turn_;
};

}  // namespace gpuidx
