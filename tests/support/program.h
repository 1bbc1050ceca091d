#pragma once

#include <string>

#include "tests/support/scratch.h"

namespace gpuidx::test {

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

// Runs a line of bash in the folder, with the gpuidx under test first on the PATH.
Outcome shell(const Scratch& folder, const std::string& line);

// What such a line prints. Throws unless it succeeds.
std::string output_of(const Scratch& folder, const std::string& line);

}  // namespace gpuidx::test
