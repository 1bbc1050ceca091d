#pragma once

#include <cstddef>
#include <cstdint>

namespace gpuidx {

// How a build keeps within its memory. Each worker has a share, which bounds its segments. What is
// left goes to the decoders and to a reserve, for one worker at a time to add to its share when it
// meets a large record.
struct MemoryPlan {
  unsigned workers;
  std::uint32_t max_entries;  // of a segment; likewise the next two
  std::uint32_t max_spellings;
  std::size_t max_document_bytes;  // as document_bytes() counts them
  std::uint32_t spelling_ceiling;  // with the reserve
  std::size_t large_record_bytes;  // the most that a share alone can take
  std::size_t max_record_bytes;    // with the reserve
  std::uint64_t window_bytes;      // for all the open inputs' decoders together
  std::size_t max_text_hashes;     // between commits, for --dedup

  // Throws UsageError if `bytes` are too few for the list of inputs and one worker.
  static MemoryPlan make(std::uint64_t bytes, unsigned threads, std::uint64_t inputs, bool dedup);

  // A job of a few segments is quicker with smaller ones, since it touches less fresh memory.
  void fit_to(std::uint64_t input_bytes);

  // What a segment's documents take apart from their text, given the size of their names.
  static std::size_t document_bytes(std::uint64_t documents, std::size_t name_bytes);
};

}  // namespace gpuidx
