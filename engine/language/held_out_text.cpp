#include "engine/language/held_out_text.h"

#include <algorithm>

#include "engine/error.h"
#include "kernels/common/permutation.h"

namespace gpuidx {

HeldOutText::HeldOutText(PassOptions options, const AnalyzerSettings& analyzer,
                         const Vocabulary& vocabulary, std::uint64_t held_bytes) {
  options.resources.threads = 1;
  const std::uint64_t most_bytes = options.resources.working_memory() / 4;
  const DocumentPass pass(options, held_bytes + most_bytes);
  const std::string& name = options.inputs.front();
  TermCoder coder = make_word_coder(analyzer, vocabulary, pass.coder_bytes());
  reading_ = pass.run([&](unsigned, const PassBatch& batch) -> DocumentPass::Deliver {
    return [&] {
      const CodedText& text = texts_.emplace_back(coder, batch.text, batch.ends);
      for (const WordId word : text.words()) fingerprint_ = mix_bits(fingerprint_ + word + 1);
      tokens_ += text.words().size();
      unknown_ += std::ranges::count(text.words(), kUnknownWord);
      bytes_ += text.bytes();
      if (bytes_ <= most_bytes) return;
      throw MemoryLimitError(name + ": too large for --valid; use a part of it, or more --memory");
    };
  });
  if (tokens_ == 0) {
    throw FileError(name + ": has no words to validate on");
  }
}

TextScore HeldOutText::score(SentenceScorer& scorer) {
  for (CodedText& text : texts_) scorer.add(text.sentences());
  scorer.finish();
  TextScore total;
  for (const CodedText& text : texts_) {
    for (std::size_t i = 0; i < text.documents(); ++i) total += text.score_of(i);
  }
  return total;
}

}  // namespace gpuidx
