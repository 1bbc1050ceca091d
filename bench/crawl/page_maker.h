#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpuidx::bench {

// SplitMix64. The standard engines are too slow here, and the standard distributions differ from
// one library to the next.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  // Uniform in (0, 1].
  double fraction() { return static_cast<double>((next() >> 11) + 1) * 0x1p-53; }

 private:
  std::uint64_t state_;
};

struct Page {
  std::string id;
  std::string url;
  std::string_view language;
  std::string_view text;
};

// An endless sequence of pages that look like a crawl's to an indexer. Word frequencies follow
// Zipf's law, and the vocabulary grows as the 0.8th power of the text.
class PageMaker {
 public:
  explicit PageMaker(std::uint64_t seed);
  ~PageMaker();

  // The page lasts until the next call.
  const Page& next();

 private:
  class Writer;

  Writer& pick_writer();

  Random random_;
  std::vector<Writer> writers_;  // one a language
  std::vector<char> text_;
  Page page_;
};

}  // namespace gpuidx::bench
