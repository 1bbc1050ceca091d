#include "engine/pass/term_coder.h"

#include <algorithm>
#include <array>
#include <utility>

namespace gpuidx {
namespace {

// Its slots, as the table grows, its bytes and its code.
constexpr std::size_t kBytesPerCodedSpelling = 280;
constexpr std::size_t kMostCodedSpellings = std::size_t{1} << 20;

}  // namespace

TermCoder::TermCoder(const AnalyzerSettings& settings, CodeOf code_of, std::size_t memory)
    : analyzer_(settings),
      code_of_(std::move(code_of)),
      max_spellings_(std::min(memory / kBytesPerCodedSpelling, kMostCodedSpellings)),
      tokenizer_(analyzer_.rules()),
      table_(max_spellings_) {}

void TermCoder::code(std::string_view text, std::span<const std::uint32_t> ends) {
  codes_.reserve(text.size() + 1);
  size_ = 0;
  last_code_ = kEndOfLine;
  starts_.assign(1, 0);
  if (text.empty()) return;
  tokenizer_.tokenize(text, [&](const TokenGroup& tokens) {
    const StringList& known = table_.spellings();
    if (known.size() > max_spellings_ ||
        known.bytes.size() > max_spellings_ * kUsualSpellingBytes) {
      forget();
    }
    std::array<std::uint32_t, TokenGroup::kCapacity> spellings;
    table_.look_up(tokens, spellings.data());
    learn_new_spellings();
    // A document's last byte is a line feed, so some token ends exactly where it does.
    std::uint32_t done = 0;
    for (; !ends.empty() && ends.front() <= tokens.ends[tokens.size - 1]; ends = ends.subspan(1)) {
      const std::uint32_t first = done;
      while (tokens.ends[done++] < ends.front()) {
      }
      append({spellings.data() + first, done - first});
      starts_.push_back(size_);
    }
    append({spellings.data() + done, tokens.size - done});
  });
}

void TermCoder::forget() {
  table_.drain(code_of_spelling_);
  code_of_spelling_.clear();
}

void TermCoder::learn_new_spellings() {
  static_assert(kLineEnd == 0 && kGap == 1 && kFirstTerm == 2);
  if (code_of_spelling_.empty()) code_of_spelling_ = {kEndOfLine, code_of_("")};
  const StringList& spellings = table_.spellings();
  for (std::size_t i = code_of_spelling_.size() - kFirstTerm; i < spellings.size(); ++i) {
    code_of_spelling_.push_back(code_of_(analyzer_.term_of_spelling(spellings[i])));
  }
}

void TermCoder::append(std::span<const std::uint32_t> spellings) {
  const std::uint32_t* const code_of_spelling = code_of_spelling_.data();
  std::uint32_t* out = &codes_[size_];
  std::uint32_t last = last_code_;
  for (const std::uint32_t spelling : spellings) {
    const std::uint32_t code = code_of_spelling[spelling];
    const bool is_kept = (code != kLeftOut) & ((code & last) != kEndOfLine);
    *out = code;
    out += is_kept ? 1 : 0;
    last = is_kept ? code : last;
  }
  size_ = out - codes_.data();
  last_code_ = last;
}

}  // namespace gpuidx
