// `gpuidx eval`: files of tests, and the figures that vectors earn on them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/vectors/test_sets.h"
#include "engine/vectors/word_vectors.h"

namespace gpuidx {

struct VectorTestOptions {
  std::vector<std::string> pairs;  // paths, as are the next
  std::vector<std::string> analogies;
  bool keep_case = false;
  bool sections = false;  // also score each section of the analogies
};

struct TestFigure {
  std::string test;
  std::string measure;
  double value;
  std::uint64_t used;
  std::uint64_t total;
};

class VectorTests {
 public:
  // gensim judges by this many of the first vectors.
  static constexpr std::uint64_t kUsualWords = 300'000;

  // Reads the files. Throws UsageError if there are none.
  explicit VectorTests(VectorTestOptions options);

  // The vectors are normalized. Throws FileError for a test of which they have too few words.
  std::vector<TestFigure> judge(const WordVectors& vectors, unsigned threads) const;

 private:
  VectorTestOptions options_;
  std::vector<std::vector<RatedPair>> pairs_;
  std::vector<std::vector<AnalogySection>> analogies_;
};

}  // namespace gpuidx
