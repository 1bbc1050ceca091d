#pragma once

#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "kernels/cuda/phrase_scanner.h"

namespace gpuidx::test {

struct Scanner {
  std::string name;
  std::function<std::unique_ptr<PhraseScanner>(const PhraseAutomaton&)> make;
  std::string why_absent = {};  // if it is, its tests are skipped
};

inline std::ostream& operator<<(std::ostream& out, const Scanner& scanner) {
  return out << scanner.name;
}

// What the scanner suite runs on. Each program that links the suite defines it.
std::vector<Scanner> scanners();

// Makes a small stream cross the edges of batches and chunks, and blocks take many documents.
inline constexpr PhraseScanTuning kSmallScan{3000, 5, 3};

}  // namespace gpuidx::test
