#pragma once

#include <string>
#include <utility>
#include <vector>

namespace gpuidx::test {

struct WordBreakCase {
  std::string line;  // as Unicode's file has it
  std::string text;
  std::vector<std::pair<std::size_t, std::size_t>> tokens;  // the segments with a letter or digit
};

// Every line of WordBreakTest.txt, or none if this machine lacks the file. The environment variable
// GPUIDX_WORD_BREAK_TEST names a copy elsewhere.
std::vector<WordBreakCase> word_break_cases();

}  // namespace gpuidx::test
