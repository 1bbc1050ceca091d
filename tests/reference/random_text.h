#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace gpuidx::reference {

// Seeded text that is hard to tokenize: every Word_Break class in every order, invalid UTF-8, and
// stretches long enough to cross any lane, window or tile.
class RandomText {
 public:
  explicit RandomText(std::uint32_t seed) : random_(seed) {}

  // At least `bytes` long.
  std::string text(std::size_t bytes);

  // Documents from empty to tens of kilobytes, at least `bytes` in all.
  std::vector<std::string> documents(std::size_t bytes);

  // A word of a vocabulary with a long tail.
  std::string word();

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::size_t skewed_below(unsigned bits) { return below(std::size_t{1} << below(bits + 1)); }
  std::string any_character();

  std::mt19937 random_;
};

}  // namespace gpuidx::reference
