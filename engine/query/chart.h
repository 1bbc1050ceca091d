// Small plots, as SVG to put in a page. The page's style sheet gives them their colours.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace gpuidx {

struct Point {
  double x;
  double y;
};

struct Bar {
  std::string label;  // under its left edge
  std::string tip;
  double height;
};

struct AxisNames {
  std::string_view x;
  std::string_view y;
};

enum class Scale : bool { kLinear, kLogarithmic };

// There is at least one point or bar. Nothing is escaped, so no text may come from a corpus.
std::string line_chart(std::span<const Point> points, Scale scale, const AxisNames& names);
std::string bar_chart(std::span<const Bar> bars, const AxisNames& names);

// Such as 950, 1.5k or 20M.
std::string short_number(double number);

}  // namespace gpuidx
