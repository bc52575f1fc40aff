#pragma once

#include <string_view>

namespace isqs::debrief {

inline constexpr std::string_view kPageStyle = R"css(
:root { --ink: #17212e; --soft: #566377; --line: #dde3ec; --good: #126b3c; --bad: #b3261e; --accent: #1d5fc2 }
* { box-sizing: border-box }
body { margin: 0; background: #f3f5f9; color: var(--ink); font: 15px/1.5 Inter, system-ui, sans-serif;
       overflow-wrap: anywhere }
main { max-width: 960px; margin: 0 auto; padding: 32px 20px }
h1 { margin: 0; font-size: 28px; line-height: 1.2 }
h2 { margin: 0 0 12px; font-size: 18px }
h3 { margin: 0; font-size: 16px }
p { margin: 6px 0 }
code { font: 0.9em ui-monospace, monospace; background: #eef1f6; border-radius: 4px; padding: 1px 4px;
       white-space: pre-wrap }
section, .tile { background: #fff; border: 1px solid var(--line); border-radius: 10px }
section { margin-top: 16px; padding: 20px 24px }
.soft, footer, th { color: var(--soft) }
footer { margin-top: 20px; font-size: 13px }
.good { color: var(--good) }
.bad { color: var(--bad) }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 12px; margin-top: 20px }
.tile { padding: 12px 16px }
.tile span { color: var(--soft); font-size: 13px }
.tile b { display: block; font-size: 21px; white-space: nowrap }
.reason { margin-top: 12px; font-size: 17px }
table { width: 100%; border-collapse: collapse }
th { font-size: 13px; font-weight: 500; text-align: left }
th, td { padding: 6px 14px 6px 0; border-bottom: 1px solid var(--line); vertical-align: top }
tr:last-child td { border-bottom: 0 }
.narrow, .number { width: 1%; white-space: nowrap; overflow-wrap: normal; font-variant-numeric: tabular-nums }
.number { text-align: right }
.who { width: 16% }
article { margin-top: 16px; padding-left: 16px; border-left: 4px solid var(--bad) }
article ul { margin: 2px 0; padding-left: 20px }
.culprit { font-weight: 600 }
summary { cursor: pointer; color: var(--accent) }
figure { margin: 0; break-inside: avoid }
figure > svg { display: block; width: 100%; height: auto; max-height: 520px }
figcaption { font-size: 13px; font-weight: 600 }
.curves { display: grid; grid-template-columns: repeat(auto-fit, minmax(320px, 1fr)); gap: 16px 24px }
.chart text { fill: var(--soft); font-size: 12px }
.chart .tick { text-anchor: middle }
.chart .level { text-anchor: end }
.chart .grid { stroke: var(--line) }
.chart .deed { fill: var(--accent); stroke: #fff }
.chart .goal { fill: var(--good); stroke: #fff }
.chart .spell { fill: var(--bad); fill-opacity: 0.75 }
.chart .band { fill: var(--bad); fill-opacity: 0.12 }
.chart .curve { fill: none; stroke: var(--accent); stroke-width: 1.8; stroke-linejoin: round }
@media print { body { background: #fff } main { padding: 0 } tr { break-inside: avoid } }
)css";

}  // namespace isqs::debrief
