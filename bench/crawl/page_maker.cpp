#include "bench/crawl/page_maker.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "bench/crawl/language.h"

namespace gpuidx::bench {
namespace {

using Word = Language::Word;

// A line is a row of clauses, each made of three copies and no branch: a ready-made phrase of
// common words, a content word, and a separator. A content word is one of the page's topic words,
// which repeat, or the next in a queue of fresh tokens (rare words, numbers and URLs).
constexpr std::size_t kCommonWords = 4096;
constexpr std::size_t kPhrases = 4096;
constexpr std::size_t kTopicWords = 32;
constexpr std::size_t kFreshTokens = 512;
constexpr std::size_t kSeparators = 64;

constexpr std::uint64_t kFreshIn256 = 140;  // sets the number of distinct terms
constexpr std::size_t kNumberStride = 8;    // in the queue
constexpr std::size_t kUrlStride = 200;

// Page sizes are log-normal, with a mean of about 7 kB.
constexpr double kMedianPageBytes = 3500;
constexpr double kPageSigma = 1.15;
constexpr double kMaxPageBytes = 1 << 20;
constexpr std::size_t kMaxClauses = 24;
constexpr std::size_t kMaxLineBytes = 3 * sizeof(Word) * kMaxClauses;

constexpr std::array<std::string_view, 4> kDomains = {".example/", ".test/", ".invalid/",
                                                      ".example.com/"};

// Pareto's distribution with index 1/4, which is Zipf's law with exponent 5/4.
std::uint64_t rare_rank(Random& random) {
  const double fraction = std::max(random.fraction(), 0x1p-12);
  const double square = fraction * fraction;
  return static_cast<std::int64_t>(kCommonWords / (square * square));
}

// Zipf's law with exponent 1, flattened a little at the top.
std::size_t common_rank(Random& random) {
  constexpr double kShift = 1.5;
  return static_cast<std::size_t>(kShift *
                                  (std::pow(kCommonWords / kShift, random.fraction()) - 1));
}

std::uint64_t topic_rank(Random& random) {
  return static_cast<std::int64_t>(kCommonWords / std::max(random.fraction(), 0x1p-16));
}

std::size_t page_bytes(Random& random) {
  double normal = -6;
  for (int i = 0; i < 12; ++i) normal += random.fraction();
  return std::lround(std::min(kMedianPageBytes * std::exp(kPageSigma * normal), kMaxPageBytes));
}

// Most lines are menu entries and headings, but most text is in paragraphs.
std::size_t clauses_in_line(std::uint64_t bits) {
  const bool is_paragraph = (bits >> 32) % 4 == 0;
  return is_paragraph ? 1 + bits % kMaxClauses : 1;
}

char* append(std::string_view text, char* out) { return out + text.copy(out, text.size()); }

char* write_number(std::uint64_t bits, char* out) {
  const std::uint64_t value = bits >> 8;
  switch (bits % 8) {
    case 0:
      return fmt::format_to(out, FMT_COMPILE("{}.{}"), value % 100, value / 100 % 100);
    case 1:
      return fmt::format_to(out, FMT_COMPILE("{}"), value % 100000);
    case 2:
    case 3:
      return fmt::format_to(out, FMT_COMPILE("{}"), 1985 + value % 40);
    default:
      return fmt::format_to(out, FMT_COMPILE("{}"), value % 32);
  }
}

char* write_url(Random& random, char* out) {
  Word host;
  Word path;
  languages().front().spell(topic_rank(random), false, host);
  languages().front().spell(rare_rank(random), false, path);
  out = host.append_to(append("https://", out));
  return path.append_to(append(kDomains[random.next() % kDomains.size()], out));
}

}  // namespace

class PageMaker::Writer {
 public:
  explicit Writer(const Language& language)
      : language_(language), real_words_(split_at_bars(sketch().common_words)) {
    make_separators();
    Random random(0);
    for (Word& phrase : phrases_[0]) phrase = make_phrase(random, false);
    for (Word& phrase : phrases_[1]) phrase = make_phrase(random, true);
  }

  const Language::Sketch& sketch() const { return language_.sketch(); }

  // Writes whole lines until there are `bytes`.
  char* write_page(Random random, std::size_t bytes, char* out) {
    for (std::size_t i = 0; i < kTopicWords; ++i) {
      language_.spell(topic_rank(random), i % 4 == 0, content_words_[i]);
    }
    const char* const end = out + bytes;
    do {
      if (fresh_used_ + kMaxClauses > kFreshTokens) renew_fresh_tokens(Random(random.next()));
      out = write_line(Random(random.next()), out);
    } while (out < end);
    return out;
  }

 private:
  struct Separator {
    Piece<8> text;
    bool capital_follows = false;
  };

  void make_separators() {
    const auto add = [this](std::size_t count, std::string_view text, bool capital_follows) {
      separators_.insert(separators_.end(), count, {Piece<8>(text), capital_follows});
    };
    add(14, sketch().comma, false);
    add(16, sketch().full_stop, true);
    for (const std::string_view mark : split_at_bars("-|-|/|: |; | (|) | \"|\" | – ")) {
      add(1, mark, false);
    }
    for (const std::string_view mark : split_at_bars("? |! ")) add(1, mark, true);
    add(kSeparators - separators_.size(), sketch().space, false);
  }

  Word common_word(std::size_t rank, bool capital) const {
    Word word;
    if (rank < real_words_.size()) {
      word = Word(real_words_[rank]);
      char& initial = *word.data();
      if (capital && initial >= 'a' && initial <= 'z') initial += 'A' - 'a';
    } else {
      language_.spell(rank * 13, capital, word);  // spread, so that most have two syllables
    }
    return word;
  }

  Word make_phrase(Random& random, bool capital) const {
    const std::size_t max_size = sizeof(Word) - 1 - random.next() % 16;
    std::string phrase;
    while (true) {
      const Word word = common_word(common_rank(random), capital);
      if (phrase.size() + word.size() + sketch().space.size() > max_size) return Word(phrase);
      phrase.append(word.view()).append(sketch().space);
      capital = random.next() % 16 == 0;
    }
  }

  void renew_fresh_tokens(Random random) {
    Word* const fresh = &content_words_[kTopicWords];
    for (std::size_t i = 0; i < fresh_used_; ++i) {
      if (i % kNumberStride == 1) {
        fresh[i].end_at(write_number(random.next(), fresh[i].data()));
      } else {
        language_.spell(rare_rank(random), i % 4 == 0, fresh[i]);
      }
    }
    for (std::size_t i = 0; i < fresh_used_; i += kUrlStride) {
      std::array<char, 4 * sizeof(Word)> url{};
      fresh[i] = Word({url.data(), write_url(random, url.data())});
    }
    fresh_used_ = 0;
  }

  char* write_line(Random random, char* out) {
    const Separator* const separators = separators_.data();
    std::size_t next_fresh = kTopicWords + fresh_used_;
    bool capital = true;
    char* word_end = out;
    for (std::size_t left = clauses_in_line(random.next()); left > 0; --left) {
      const std::uint64_t bits = random.next();
      const std::size_t fresh = bits % 256 < kFreshIn256 ? 1 : 0;
      const std::size_t topic_word = (bits >> 8) % kTopicWords;
      const Word& phrase = phrases_[capital ? 1 : 0][(bits >> 16) % kPhrases];
      const Word& word = content_words_[topic_word + fresh * (next_fresh - topic_word)];
      const Separator& separator = separators[(bits >> 32) % kSeparators];
      next_fresh += fresh;
      capital = separator.capital_follows;
      word_end = word.append_to(phrase.append_to(out));
      out = separator.text.append_to(word_end);
    }
    fresh_used_ = next_fresh - kTopicWords;
    *word_end = '\n';
    return word_end + 1;
  }

  const Language& language_;
  std::vector<std::string_view> real_words_;  // the most common ones
  std::vector<Separator> separators_;
  std::array<std::array<Word, kPhrases>, 2> phrases_;  // in mid-sentence, and with a capital
  std::array<Word, kTopicWords + kFreshTokens> content_words_;
  std::size_t fresh_used_ = kFreshTokens;
};

PageMaker::PageMaker(std::uint64_t seed)
    : random_(Random(seed).next()),
      writers_(languages().begin(), languages().end()),
      text_(static_cast<std::size_t>(kMaxPageBytes) + kMaxLineBytes) {}

PageMaker::~PageMaker() = default;

PageMaker::Writer& PageMaker::pick_writer() {
  double fraction = random_.fraction();
  for (Writer& writer : writers_) {
    fraction -= writer.sketch().share;
    if (fraction <= 0) return writer;
  }
  return writers_.front();
}

const Page& PageMaker::next() {
  const std::uint64_t high = random_.next();
  const std::uint64_t low = random_.next();
  page_.id = fmt::format(FMT_COMPILE("<urn:uuid:{:08x}-{:04x}-4{:03x}-8{:03x}-{:012x}>"),
                         high >> 32, (high >> 16) & 0xFFFF, high & 0xFFF, low & 0xFFF, low >> 16);
  page_.url.assign(text_.data(), write_url(random_, text_.data()));

  Writer& writer = pick_writer();
  const std::size_t bytes = page_bytes(random_);
  page_.language = writer.sketch().code;
  page_.text = {text_.data(), writer.write_page(Random(random_.next()), bytes, text_.data())};
  return page_;
}

}  // namespace gpuidx::bench
