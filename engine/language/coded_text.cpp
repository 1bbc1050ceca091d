#include "engine/language/coded_text.h"

#include <algorithm>

#include "engine/language/language_model.h"

namespace gpuidx {

TermCoder make_word_coder(const AnalyzerSettings& analyzer, const Vocabulary& vocabulary,
                          std::size_t memory) {
  return {analyzer, [&vocabulary](std::string_view term) { return word_for(vocabulary, term); },
          memory};
}

CodedText::CodedText(TermCoder& coder, std::string_view text, std::span<const std::uint32_t> ends) {
  coder.code(text, ends);
  std::size_t size = 0;
  std::size_t lines = 0;
  for (std::size_t document = 0; document < ends.size(); ++document) {
    size += coder.codes_of(document).size();
    lines += std::ranges::count(coder.codes_of(document), TermCoder::kEndOfLine);
  }
  words_.resize(size);
  sentences_.reserve(lines);

  WordId* next = words_.data();
  for (std::size_t document = 0; document < ends.size(); ++document) {
    const WordId* first = next;
    for (const std::uint32_t code : coder.codes_of(document)) {
      *next++ = code == TermCoder::kEndOfLine ? kSentenceEnd : code;
      if (code != TermCoder::kEndOfLine) continue;
      sentences_.push_back({{first, next}});
      first = next;
    }
    starts_.push_back(sentences_.size());
  }
}

// The scorer keeps two pointers to each sentence.
std::uint64_t CodedText::bytes() const {
  return sizeof(WordId) * words_.size() + sizeof(std::uint32_t) * starts_.capacity() +
         (sizeof(Sentence) + 2 * sizeof(void*)) * sentences_.capacity();
}

TextScore CodedText::score_of(std::size_t document) const {
  TextScore score;
  for (std::uint32_t i = starts_[document]; i < starts_[document + 1]; ++i) {
    const Sentence& sentence = sentences_[i];
    const std::uint64_t unknown = std::ranges::count(sentence.words, kUnknownWord);
    score += {sentence.words.size(), 1, unknown,
              -sentence.loss - unknown * std::log(TextScore::kUnknownSpellings)};
  }
  return score;
}

}  // namespace gpuidx
