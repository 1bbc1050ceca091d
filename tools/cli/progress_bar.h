#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace gpuidx::cli {

// A line on standard error that is redrawn, if that is a terminal, and cleared at the end.
class ProgressBar {
 public:
  ~ProgressBar() { clear(); }

  // `total` is 0 if it is unknown. `status` follows the bar.
  void show(std::uint64_t done, std::uint64_t total, std::string_view status);
  void clear();

  // Since it was made.
  double seconds() const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool shown_ = false;
};

}  // namespace gpuidx::cli
