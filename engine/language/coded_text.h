#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/language/sentence_scorer.h"
#include "engine/language/text_score.h"
#include "engine/pass/term_coder.h"
#include "engine/train/vocabulary.h"

namespace gpuidx {

// For CodedText. The vocabulary must outlive it.
TermCoder make_word_coder(const AnalyzerSettings& analyzer, const Vocabulary& vocabulary,
                          std::size_t memory);

// Some documents as a language model's sentences. Moving it leaves the sentences where they are.
class CodedText {
 public:
  // `text` and `ends` are as in a DocumentBatch.
  CodedText(TermCoder& coder, std::string_view text, std::span<const std::uint32_t> ends);
  CodedText(CodedText&&) = default;

  std::size_t documents() const { return starts_.size() - 1; }
  std::span<const WordId> words() const { return words_; }
  std::span<Sentence> sentences() { return sentences_; }
  std::uint64_t bytes() const;

  // Once the sentences have been scored.
  TextScore score_of(std::size_t document) const;

 private:
  std::vector<WordId> words_;
  std::vector<Sentence> sentences_;
  std::vector<std::uint32_t> starts_{0};  // of each document's sentences, and then their end
};

}  // namespace gpuidx
