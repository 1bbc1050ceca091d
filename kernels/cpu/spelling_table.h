#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "kernels/common/stream_codec.h"
#include "kernels/common/string_list.h"
#include "kernels/cpu/huge_array.h"
#include "kernels/cpu/tokenizer.h"

namespace gpuidx {

// Numbers distinct spellings from kFirstTerm, in order of first appearance, and counts them. A line
// end is kLineEnd, and a token too long to fold is kGap.
class SpellingTable {
 public:
  // Past `usual_size` spellings the table gives up some speed to save memory.
  explicit SpellingTable(std::size_t usual_size);

  // Writes each token's number to `numbers`.
  void look_up(const TokenGroup& tokens, std::uint32_t* numbers);

  // spellings()[i] has the number kFirstTerm + i.
  const StringList& spellings() const { return spellings_; }

  // Empties the table, leaving each number's count in `counts`.
  void drain(std::vector<std::uint32_t>& counts);

 private:
  // A spelling of up to 24 bytes is its own key, padded with zeros. A longer one's key is a hash
  // and a mark that no UTF-8 holds, and its bytes are compared too.
  using Key = std::array<std::uint64_t, 3>;

  struct alignas(32) Slot {
    Key key;  // key[0] is 0 only in an empty slot
    std::uint32_t number;
    std::uint32_t count;
  };

  struct Hasher {
    std::array<std::uint64_t, 2> seed;  // random, so that no text can be made to collide
    std::size_t last_slot;

    std::size_t home_of(const Key& key) const;
  };

  std::size_t slot_count() const { return hasher_.last_slot + 1; }
  Key long_key(std::string_view spelling) const;
  Slot& find_slowly(const Key& key, std::size_t home, std::string_view spelling);
  void place(const Slot& slot);
  void place_markers();
  bool is_crowded() const;
  void grow();

  std::size_t usual_size_;
  Hasher hasher_;
  HugeArray<Slot> slots_;
  StringList spellings_;
};

}  // namespace gpuidx
