#pragma once

#include <string_view>

namespace gpuidx {

inline constexpr std::string_view kReportStyle = R"css(
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1b2330; --faint: #5d6878;
  --rule: #e1e5eb; --mark: #2563c9; --tint: #e3edfc; --alert: #a4400b }
@media (prefers-color-scheme: dark) {
  :root { --page: #12161c; --card: #1b212a; --ink: #e6eaf0; --faint: #9aa6b6; --rule: #2d3642;
    --mark: #6aa5ff; --tint: #233653; --alert: #ffab70 }
}
* { box-sizing: border-box }
body { max-width: 1240px; margin: 0 auto; padding: 24px 20px; background: var(--page);
  color: var(--ink); font: 14px/1.45 system-ui, sans-serif }
h1 { margin: 0; font-size: 24px; overflow-wrap: anywhere }
h2 { margin: 0; font-size: 15px }
p { margin: 2px 0 10px; color: var(--faint); font-size: 13px; overflow-wrap: anywhere }
p.alert { color: var(--alert) }
dl, main { display: grid; gap: 14px; margin: 14px 0 0 }
dl { grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)) }
main { grid-template-columns: repeat(auto-fit, minmax(min(320px, 100%), 1fr)) }
dl div, section { min-width: 0; padding: 12px 16px; background: var(--card);
  border: 1px solid var(--rule); border-radius: 8px; break-inside: avoid }
section { display: flex; flex-direction: column }
dt { color: var(--faint); font-size: 13px }
dd { margin: 0; font-size: 20px; font-weight: 600 }
svg { width: 100%; margin-top: auto }
svg text { fill: var(--faint); font-size: 11px; text-anchor: middle }
svg .left { text-anchor: end }
svg .grid { stroke: var(--rule) }
svg .axis { stroke: var(--faint) }
svg .line { fill: none; stroke: var(--mark); stroke-width: 2; stroke-linejoin: round;
  stroke-linecap: round }
svg rect { fill: var(--mark) }
table { width: 100%; border-spacing: 0 2px; font-size: 13px; font-variant-numeric: tabular-nums }
th { color: var(--faint); font-weight: 400 }
th, td { padding: 1px 0 1px 14px; text-align: right; white-space: nowrap }
th:first-child, td:first-child { width: 100%; padding: 1px 6px; text-align: left;
  white-space: normal; overflow-wrap: anywhere }
td:first-child { background: linear-gradient(90deg, var(--tint) var(--share), transparent 0);
  border-radius: 3px }
table + p { margin-top: 10px }
)css";

}  // namespace gpuidx
