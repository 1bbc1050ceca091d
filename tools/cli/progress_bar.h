#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace gpuidx::cli {

// Such as "0:07" or "1:02:03".
std::string as_clock(double seconds);

// A line on standard error that is redrawn, if that is a terminal, and cleared at the end.
class ProgressBar {
 public:
  ~ProgressBar() { clear(); }

  // `total` is 0 if it is unknown. `status` follows the bar.
  void show(std::uint64_t done, std::uint64_t total, std::string_view status);
  void clear();

  // Since it was made.
  double seconds() const;
  double seconds_left(std::uint64_t done, std::uint64_t total) const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool shown_ = false;
};

}  // namespace gpuidx::cli
