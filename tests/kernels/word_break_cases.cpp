#include "tests/kernels/word_break_cases.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace gpuidx::test {
namespace {

// A line is code points in hexadecimal, with ÷ at each boundary and × elsewhere.
WordBreakCase parse(const std::string& line) {
  WordBreakCase parsed{line, {}, {}};
  std::istringstream fields(line);
  std::size_t begin = 0;
  bool kept = false;
  for (std::string field; fields >> field;) {
    if (field == "÷") {
      if (kept) parsed.tokens.emplace_back(begin, parsed.text.size());
      begin = parsed.text.size();
      kept = false;
    } else if (field != "×") {
      const UChar32 c = std::stoi(field, nullptr, 16);
      icu::UnicodeString(c).toUTF8String(parsed.text);
      kept = kept || u_isUAlphabetic(c) != 0 || u_isdigit(c) != 0;
    }
  }
  return parsed;
}

}  // namespace

std::vector<WordBreakCase> word_break_cases() {
  const char* path = std::getenv("GPUIDX_WORD_BREAK_TEST");
  std::ifstream file(path != nullptr ? path : "/usr/share/unicode/auxiliary/WordBreakTest.txt");
  std::vector<WordBreakCase> cases;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("÷")) cases.push_back(parse(line.substr(0, line.find('#'))));
  }
  return cases;
}

}  // namespace gpuidx::test
