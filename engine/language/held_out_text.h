#pragma once

#include <cstdint>
#include <vector>

#include "engine/language/coded_text.h"
#include "engine/pass/document_pass.h"

namespace gpuidx {

// The validation text, read once and kept in memory.
class HeldOutText {
 public:
  // The caller holds `held_bytes`. Throws FileError if there are no words, and MemoryLimitError if
  // they take more than a quarter of the memory.
  HeldOutText(PassOptions options, const AnalyzerSettings& analyzer, const Vocabulary& vocabulary,
              std::uint64_t held_bytes);

  const PassSummary& reading() const { return reading_; }
  std::uint64_t bytes() const { return bytes_; }
  std::uint64_t fingerprint() const { return fingerprint_; }

  // Of the tokens.
  double unknown_share() const { return static_cast<double>(unknown_) / tokens_; }

  // What `score` would give for the whole of it.
  TextScore score(SentenceScorer& scorer);

 private:
  std::vector<CodedText> texts_;
  PassSummary reading_;
  std::uint64_t tokens_ = 0;
  std::uint64_t unknown_ = 0;
  std::uint64_t bytes_ = 0;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace gpuidx
