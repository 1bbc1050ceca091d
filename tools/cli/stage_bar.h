#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tools/cli/progress_bar.h"

namespace gpuidx::cli {

// A progress bar that starts anew with each stage of a job, and is cleared when one is done.
class StageBar {
 public:
  void operator()(std::string_view stage, std::uint64_t done, std::uint64_t total) {
    if (stage != stage_) {
      stage_ = stage;
      bar_.emplace();
      shown_at_ = 0;
    }
    if (done == total) {
      bar_->clear();
    } else if (bar_->seconds() - shown_at_ >= kRedrawSeconds) {
      shown_at_ = bar_->seconds();
      bar_->show(done, total, stage);
    }
  }

 private:
  static constexpr double kRedrawSeconds = 0.1;

  std::string stage_;
  std::optional<ProgressBar> bar_;
  double shown_at_ = 0;
};

}  // namespace gpuidx::cli
