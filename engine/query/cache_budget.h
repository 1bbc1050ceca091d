// What the segments of an open index may keep in memory, and when that is worth it.
//
// No one knows how many queries are to come. So a segment does without a cache until that has cost
// as much time as making the cache would, which is never more than twice the best choice's time.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace gpuidx {

enum class Cache : std::uint8_t {
  kTerms,  // the dictionary and the packed postings
  kStream,
  kPositions,
};

inline constexpr std::array kCaches{Cache::kTerms, Cache::kPositions, Cache::kStream};

template <class T>
struct PerCache {
  auto&& operator[](this auto&& self, Cache cache) {
    return self.values[std::to_underlying(cache)];
  }

  std::array<T, kCaches.size()> values{};
};

// Times are in nanoseconds of one core, from profiles of bench/everything.py's searches.
inline constexpr std::uint64_t kTimePerSeek = 7'000;

// To make the cache for segments with so many tokens in all.
constexpr std::uint64_t time_to_make(Cache cache, std::uint64_t segments, std::uint64_t tokens) {
  constexpr std::uint64_t kTimePerSegment = 100'000;
  constexpr PerCache<std::uint64_t> kTimePerTenTokens{{5, 8, 160}};
  return segments * kTimePerSegment + tokens * kTimePerTenTokens[cache] / 10;
}

// The segments of one open index share this.
struct CacheBudget {
  const std::uint64_t limit;
  std::atomic<std::uint64_t> used = 0;
  PerCache<std::atomic<std::uint64_t>> time_lost{};    // for want of each
  PerCache<std::atomic<std::uint64_t>> tokens_with{};  // of the segments that have each

  bool is_exceeded() const { return used > limit; }
};

// What one holder has of the budget, until it is destroyed.
class Allowance {
 public:
  explicit Allowance(CacheBudget& budget) : budget_(budget) {}
  Allowance(Allowance&& other) noexcept
      : budget_(other.budget_), bytes_(std::exchange(other.bytes_, 0)) {}
  ~Allowance() { budget_.used -= bytes_; }

  std::uint64_t bytes() const { return bytes_; }

  void charge(std::uint64_t bytes) {
    bytes_ += bytes;
    budget_.used += bytes;
  }

  void refund(std::uint64_t bytes) {
    bytes_ -= bytes;
    budget_.used -= bytes;
  }

  // Some room is left to the unpacked postings, whose growth would otherwise evict whole segments.
  bool try_to_charge(std::uint64_t bytes) {
    bytes_ += bytes;
    const bool fits = (budget_.used += bytes) <= budget_.limit / 4 * 3;
    if (!fits) refund(bytes);
    return fits;
  }

  bool try_to_reach(std::uint64_t bytes) {
    return bytes <= bytes_ || try_to_charge(bytes - bytes_);
  }

 private:
  CacheBudget& budget_;
  std::uint64_t bytes_ = 0;
};

}  // namespace gpuidx
