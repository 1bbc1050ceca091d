#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace gpuidx::bench {

// A short string that is appended with one fixed-size copy, which may write past its end.
template <std::size_t kBytes>
class alignas(kBytes) Piece {
 public:
  Piece() = default;
  explicit Piece(std::string_view text) { end_at(data() + text.copy(data(), kBytes - 1)); }

  std::size_t size() const { return static_cast<std::uint8_t>(bytes_.back()); }
  std::string_view view() const { return {bytes_.data(), size()}; }
  char* data() { return bytes_.data(); }
  void end_at(const char* end) { bytes_.back() = static_cast<char>(end - data()); }

  char* append_to(char* out) const {
    char* const end = out + size();
    std::memcpy(out, bytes_.data(), kBytes);
    return end;
  }

 private:
  std::array<char, kBytes> bytes_{};  // the last is the size
};

// An invented language in a real script.
class Language {
 public:
  using Syllable = Piece<8>;  // of at most 6 bytes
  using Word = Piece<32>;

  // Each list has its entries between bars. A syllable is an onset and a vowel, and their number
  // must be a power of two.
  struct Sketch {
    std::string_view code;
    double share;  // of documents
    std::string_view onsets;
    std::string_view capital_onsets;
    std::string_view vowels;
    std::string_view common_words;
    std::string_view space;
    std::string_view comma;
    std::string_view full_stop;
  };

  explicit Language(const Sketch& sketch);

  const Sketch& sketch() const { return sketch_; }

  // Spells the rank's digits, up to five, as syllables. No branch depends on the rank.
  void spell(std::uint64_t rank, bool capital, Word& word) const;

 private:
  Sketch sketch_;
  std::array<std::vector<Syllable>, 2> syllables_;  // in lower case, and with a capital
  int syllable_bits_ = 0;
};

std::vector<std::string_view> split_at_bars(std::string_view list);

// Their shares add up to 1. The first is written in ASCII.
const std::vector<Language>& languages();

}  // namespace gpuidx::bench
