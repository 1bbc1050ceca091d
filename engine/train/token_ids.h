#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "engine/build/build.h"
#include "engine/export.h"
#include "engine/train/vocabulary.h"

namespace gpuidx {

// What has no id here is left out of the stream.
struct TokenIdOptions {
  std::optional<std::int32_t> unknown;       // for a token that is not in the vocabulary
  std::optional<std::int32_t> line_end;      // after each line of the text that has a token
  std::optional<std::int32_t> document_end;  // after each document
  Shard shard;                               // of the documents
};

// An index's text as the ids of a vocabulary's words, in the order of the documents. It is unpacked
// a little ahead of what is asked for. One thread at a time may read it.
class GPUIDX_API TokenIds {
 public:
  // Throws FileError if the index has counts only.
  TokenIds(const Snapshot& index, Vocabulary vocabulary, const TokenIdOptions& options,
           std::uint64_t memory, unsigned threads = 1);
  TokenIds(TokenIds&&) noexcept;
  ~TokenIds();

  // Fills `ids`, or at the end of the text as many of them as it returns. Once it has thrown, it
  // always will.
  std::size_t read(std::span<std::int32_t> ids);

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace gpuidx
