// The job that a device does for a build: documents in, a packed segment out.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "kernels/common/packed_segment.h"
#include "kernels/common/string_list.h"
#include "kernels/common/word_rules.h"

namespace gpuidx {

// A device could not be used, or failed.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct TokenRules {
  CharTable chars;  // in host memory, for the life of the process
  bool whitespace;  // `chars` is the whitespace tokenizer's table
  bool lower_case;  // spellings have ASCII letters in lower case
};

// Documents back to back, under 2 GiB in all. Each one's last byte is a line feed.
struct TextBatch {
  std::string_view text;
  std::span<const std::uint32_t> ends;  // one past each document's last byte
};

// What the host makes of a segment's spellings.
struct Lexicon {
  static constexpr std::uint32_t kDropped = ~0U;

  StringList terms;                    // distinct, in order of their bytes, then kStringSlack
  std::vector<std::uint8_t> is_stop;   // for each term
  std::vector<std::uint32_t> term_of;  // for each spelling, its place in `terms`, or kDropped
};

// Takes distinct spellings in any order. The result lasts until the next call.
using FoldSpellings = std::function<const Lexicon&(const StringList& spellings)>;

// A segment is also full when its spellings take max_spellings times this.
inline constexpr std::uint32_t kUsualSpellingBytes = 16;

struct InverterOptions {
  TokenRules rules;
  FoldSpellings fold;
  // A segment is full at either limit. A device with too little memory lowers them.
  std::uint32_t max_entries = 1U << 24;
  std::uint32_t max_spellings = 1U << 20;
  // Past this many spellings in a segment, add() may throw rather than take more host memory.
  std::uint32_t spelling_ceiling = kMaxTermId / 2;
  // Leaves the postings and the stream empty, with 0 for their sizes.
  bool counts_only = false;
};

// Gathers documents into one segment after another. Each thread of a build has its own.
class Inverter {
 public:
  virtual ~Inverter() = default;

  // Whether to finish the segment before adding more. It is advice: add() takes any batch.
  virtual bool full() const = 0;

  // The batch's memory is free again on return, though a device may still be at work.
  virtual void add(const TextBatch& batch) = 0;

  // Packs all that was added since the last call. The view lasts until the next add() or finish().
  virtual PackedSegment finish() = 0;
};

std::unique_ptr<Inverter> make_cpu_inverter(InverterOptions options);

}  // namespace gpuidx
