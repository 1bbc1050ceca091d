#include "engine/query/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace gpuidx {
namespace {

constexpr double kWidth = 360;
constexpr double kHeight = 250;
constexpr double kLeft = 50;
constexpr double kRight = kWidth - 14;
constexpr double kTop = 10;
constexpr double kBottom = kHeight - 40;
constexpr double kMostIntervals = 6;
constexpr std::size_t kMostBarLabels = 8;

// From 0, or from 1 if logarithmic, to a round number that is at least `largest`.
class Axis {
 public:
  Axis(double largest, Scale scale, double from, double to) : scale_(scale), from_(from), to_(to) {
    const double span = std::max(measure(std::max(largest, 1.0)), 1.0);
    for (double power = 1; step_ == 0; power *= 10) {
      for (const double multiple : {5, 2, 1}) {
        if (span <= power * multiple * kMostIntervals) step_ = power * multiple;
      }
    }
    end_ = std::ceil(span / step_) * step_;
  }

  double place(double value) const { return from_ + (to_ - from_) * measure(value) / end_; }

  std::vector<double> ticks() const {
    std::vector<double> values;
    for (int i = 0; i * step_ <= end_; ++i) {
      values.push_back(scale_ == Scale::kLinear ? i * step_ : std::pow(10, i * step_));
    }
    return values;
  }

 private:
  double measure(double value) const {
    return scale_ == Scale::kLinear ? value : std::log10(value);
  }

  Scale scale_;
  double from_;
  double to_;
  double step_ = 0;
  double end_;
};

std::string label_below(double x, std::string_view label) {
  return fmt::format(
      R"(<path class="axis" d="M{0:.1f} {1}v4"/><text x="{0:.1f}" y="{2}">{3}</text>)", x, kBottom,
      kBottom + 17, label);
}

// Puts `marks` on a grid with the axes' names.
std::string framed(const Axis& y, const AxisNames& names, std::string_view marks) {
  std::string svg = fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{} by {}">)",
                                kWidth, kHeight, names.y, names.x);
  for (const double tick : y.ticks()) {
    svg += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", kLeft, y.place(tick), kRight);
    svg += fmt::format(R"(<text class="left" x="{}" y="{:.1f}">{}</text>)", kLeft - 6,
                       y.place(tick) + 4, short_number(tick));
  }
  svg += fmt::format(R"(<path class="axis" d="M{} {}H{}"/>)", kLeft, kBottom, kRight);
  svg +=
      fmt::format(R"(<text x="{}" y="{}">{}</text>)", (kLeft + kRight) / 2, kHeight - 4, names.x);
  svg += fmt::format(R"svg(<text transform="rotate(-90)" x="{}" y="10">{}</text>)svg",
                     -(kTop + kBottom) / 2, names.y);
  return svg.append(marks).append("</svg>\n");
}

}  // namespace

std::string line_chart(std::span<const Point> points, Scale scale, const AxisNames& names) {
  const Axis x(std::ranges::max(points, {}, &Point::x).x, scale, kLeft, kRight);
  const Axis y(std::ranges::max(points, {}, &Point::y).y, scale, kBottom, kTop);
  std::string marks;
  for (const double tick : x.ticks()) marks += label_below(x.place(tick), short_number(tick));

  // Points that would be drawn in the same place are left out.
  marks += R"(<polyline class="line" points=")";
  std::string previous;
  for (const Point& point : points) {
    std::string place = fmt::format("{:.1f},{:.1f} ", x.place(point.x), y.place(point.y));
    if (place != previous || &point == &points.back()) marks += place;
    previous = std::move(place);
  }
  return framed(y, names, marks + R"("/>)");
}

std::string bar_chart(std::span<const Bar> bars, const AxisNames& names) {
  const Axis y(std::ranges::max(bars, {}, &Bar::height).height, Scale::kLinear, kBottom, kTop);
  const double width = (kRight - kLeft) / static_cast<double>(bars.size());
  const std::size_t label_step = (bars.size() + kMostBarLabels - 1) / kMostBarLabels;
  std::string marks;
  for (std::size_t i = 0; i < bars.size(); ++i) {
    const double left = kLeft + width * static_cast<double>(i);
    const double height =
        bars[i].height == 0 ? 0 : std::max(kBottom - y.place(bars[i].height), 1.0);
    marks += fmt::format(
        R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"><title>{}</title></rect>)",
        left + 1, kBottom - height, width - 2, height, bars[i].tip);
    if (i % label_step == 0) marks += label_below(left, bars[i].label);
  }
  return framed(y, names, marks);
}

std::string short_number(double number) {
  std::size_t thousands = 0;
  constexpr std::string_view kSuffixes = "kMBT";
  for (; number >= 999.5 && thousands < kSuffixes.size(); ++thousands) number /= 1000;
  return fmt::format("{:.3g}{}", number, thousands == 0 ? "" : kSuffixes.substr(thousands - 1, 1));
}

}  // namespace gpuidx
