#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/common/stream_codec.h"
#include "kernels/common/string_list.h"
#include "kernels/cpu/huge_array.h"
#include "kernels/cpu/tokenizer.h"

namespace gpuidx {

// Numbers distinct spellings from kFirstTerm, in order of first appearance, and counts them. A line
// end is kLineEnd, and a token too long to fold is kGap.
//
// Nine tokens in ten are found in one look at a cache of recent spellings. Behind that, the hash
// table holds only numbers, and the keys lie in an array by number, which is a third of the memory
// of a table with keys inside.
class SpellingTable {
 public:
  // Past `usual_size` spellings the table gives up some speed to save memory.
  explicit SpellingTable(std::size_t usual_size);

  // Writes each token's number to `numbers`.
  void look_up(const TokenGroup& tokens, std::uint32_t* numbers);

  // spellings()[i] has the number kFirstTerm + i.
  const StringList& spellings() const { return state_.spellings; }

  // Empties the table, leaving each number's count in `counts`.
  void drain(std::vector<std::uint32_t>& counts);

  // A spelling of under 32 bytes is its own key, padded with zeros. A longer one's key is a hash
  // and a mark that no UTF-8 holds, and its bytes are compared too.
  struct alignas(32) Key {
    std::array<std::uint64_t, 4> words;
  };

  // The start of a key, with a number in place of the rest. Its last byte is always zero.
  struct alignas(16) Recent {
    static constexpr std::size_t kBytes = 13;
    static constexpr int kNumberBits = 24;

    std::array<std::uint8_t, kBytes> bytes;
    std::uint32_t number : kNumberBits;
  };
  static constexpr std::uint32_t kRecents = 8192;  // they stay in the second-level cache

  // What the code for each instruction set works on.
  struct State {
    Key seed;  // random, so that no text can be made to collide
    std::size_t last_slot;
    HugeArray<std::uint32_t> slots;  // 0, or a number under some bits of its hash
    HugeArray<Key> keys;             // by number; likewise the next
    std::vector<std::uint32_t> counts;
    StringList spellings;
    std::vector<Recent> recents;  // by hash; then a place for what does not fit
  };

 private:
  std::size_t slot_count() const { return state_.last_slot + 1; }
  bool is_crowded() const;

  std::size_t usual_size_;
  State state_{};
};

}  // namespace gpuidx
