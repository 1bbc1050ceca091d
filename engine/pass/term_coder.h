#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/text/analyzer.h"
#include "kernels/cpu/huge_array.h"
#include "kernels/cpu/spelling_table.h"
#include "kernels/cpu/tokenizer.h"

namespace gpuidx {

// Analyzes documents into the numbers that a model gives their terms. It folds, stems and looks up
// a spelling only when it first meets it. One thread at a time may use it.
class TermCoder {
 public:
  static constexpr std::uint32_t kEndOfLine = ~0U;    // closes each line that has any other code
  static constexpr std::uint32_t kLeftOut = ~0U - 1;  // for CodeOf to drop a term's tokens

  // Asked about stop words too, about a token too long to be a term as "", and perhaps again about
  // a term that it has seen.
  using CodeOf = std::function<std::uint32_t(std::string_view term)>;

  // The spellings that it remembers take about `memory` bytes at most. Beside them it takes up to
  // five bytes for each byte of the largest text.
  TermCoder(const AnalyzerSettings& settings, CodeOf code_of, std::size_t memory);

  // `text` and `ends` are as in a DocumentBatch: each document ends in a line feed.
  void code(std::string_view text, std::span<const std::uint32_t> ends);

  // Of the last text.
  std::span<const std::uint32_t> codes_of(std::size_t document) const {
    return {&codes_[starts_[document]], &codes_[starts_[document + 1]]};
  }

  // Makes it ask again about every term.
  void forget();

 private:
  void learn_new_spellings();
  void append(std::span<const std::uint32_t> spellings);

  Analyzer analyzer_;
  CodeOf code_of_;
  std::size_t max_spellings_;
  SimdTokenizer tokenizer_;
  SpellingTable table_;
  std::vector<std::uint32_t> code_of_spelling_;
  HugeArray<std::uint32_t> codes_;
  std::uint32_t size_ = 0;
  std::uint32_t last_code_ = kEndOfLine;
  std::vector<std::uint32_t> starts_;
};

}  // namespace gpuidx
