#include "tools/cli/progress_bar.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

#include "tools/cli/messages.h"

namespace gpuidx::cli {
namespace {

constexpr std::size_t kBarWidth = 20;
constexpr const char* kClearLine = "\r\x1B[K";

}  // namespace

std::string as_clock(double seconds) {
  const auto whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

void ProgressBar::show(std::uint64_t done, std::uint64_t total, std::string_view status) {
  winsize terminal{};
  if (is_silent() || ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0) return;
  std::string line = fmt::format("{}, {} so far", status, as_clock(seconds()));
  if (total != 0 && done != 0) {
    const double share = std::min(1.0, static_cast<double>(done) / static_cast<double>(total));
    const std::string filled(static_cast<std::size_t>(share * kBarWidth), '#');
    line = fmt::format("[{:.<{}}] {:3.0f}%  {}, {} left", filled, kBarWidth, 100 * share, status,
                       as_clock(seconds_left(done, total)));
  }
  if (terminal.ws_col != 0 && line.size() >= terminal.ws_col) line.resize(terminal.ws_col - 1);
  std::fputs((kClearLine + line).c_str(), stderr);
  shown_ = true;
}

void ProgressBar::clear() {
  if (shown_) std::fputs(kClearLine, stderr);
  shown_ = false;
}

double ProgressBar::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

double ProgressBar::seconds_left(std::uint64_t done, std::uint64_t total) const {
  return seconds() * static_cast<double>(total - std::min(done, total)) / static_cast<double>(done);
}

}  // namespace gpuidx::cli
