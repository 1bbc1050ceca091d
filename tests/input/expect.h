// What the tests of the readers have in common.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "engine/error.h"
#include "tests/input/reading.h"
#include "tests/input/samples.h"

namespace gpuidx::test {

using testing::HasSubstr;
using Texts = std::vector<std::string>;
using Counts = CountsByReason;

inline const Texts kOneTwo{"one", "two"};

// Reads a small file, which must give the same whatever the chunks and wherever it is resumed.
inline Reading read(const std::string& name, std::string_view bytes,
                    const ReadOptions& options = {}) {
  const Input input(name, bytes);
  check_consistency(input, options, 20);
  return input.read(options);
}

// The documents of a file that must read with no damage.
inline Texts texts_of(const std::string& name, std::string_view bytes,
                      const ReadOptions& options = {}) {
  const Reading reading = read(name, bytes, options);
  EXPECT_EQ(reading.damage(), "") << name;
  return reading.texts();
}

// The message of the FileError that `action` throws.
template <class Action>
std::string file_error_of(Action action) {
  try {
    action();
  } catch (const FileError& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace gpuidx::test
