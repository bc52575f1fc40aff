#include "debrief/charts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "debrief/clock_time.hpp"
#include "formats/markup.hpp"

namespace isqs::debrief {
namespace {

/// Maps a range of values onto one of lengths.
struct Scale {
  double low;
  double high;
  double from;
  double to;

  double operator()(double value) const { return from + (to - from) * (value - low) / (high - low); }
};

/// The least of 1, 2 and 5 times a power of ten that is at least `least`.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

double time_step(double least) {
  constexpr std::array<double, 16> kSteps = {0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600};
  const auto* step = std::ranges::lower_bound(kSteps, least);
  return step != kSteps.end() ? *step : 3600 * round_step(least / 3600);
}

std::string time_axis(const Scale& x, double top, double bottom, int most_ticks) {
  const double step = time_step(x.high / most_ticks);
  std::string svg;
  for (int tick = 0; tick * step <= x.high; ++tick) {
    svg += fmt::format(R"(<path class="grid" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}" class="tick">{4}</text>)",
                       x(tick * step), top, bottom, bottom + 15, clock_time(tick * step));
  }
  return svg;
}

std::string hazard_bands(const Account& account, const Scale& x, double top, double height, std::string_view style) {
  std::string svg;
  for (const Incident& incident : account.incidents) {
    const double width = std::max(3.0, x(incident.end.value_or(x.high)) - x(incident.start));
    svg += fmt::format(R"(<rect class="{}" x="{:.1f}" y="{}" width="{:.1f}" height="{}"><title>{}</title></rect>)",
                       style, x(incident.start), top, width, height, escaped(incident.name));
  }
  return svg;
}

std::string frame(double width, double height, std::string_view label, const std::string& content) {
  return fmt::format(R"(<svg class="chart" viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>)", width, height,
                     escaped(label), content);
}

}  // namespace

std::string overview_chart(const Account& account) {
  const Scale x{0, account.session.time, 76, 836};
  std::string svg = time_axis(x, 4, 88, 10);
  svg += R"(<text y="22">Actions</text><text y="50">Goals</text><text y="78">Hazards</text>)";
  for (const Entry& entry : account.timeline) {
    const std::string title = fmt::format("<title>{} {}</title>", clock_time(entry.time), escaped(entry.text));
    if (entry.kind == Entry::Kind::kDeed) {
      svg += fmt::format(R"(<circle class="deed" cx="{:.1f}" cy="18" r="4">{}</circle>)", x(entry.time), title);
    } else if (entry.kind == Entry::Kind::kGoal) {
      svg += fmt::format(R"(<path class="goal" d="M{:.1f} 39l7 7-7 7-7-7z">{}</path>)", x(entry.time), title);
    }
  }
  return frame(860, 108, "Actions, goals and hazards over time", svg + hazard_bands(account, x, 67, 14, "spell"));
}

std::string curve_chart(const Curve& curve, const Account& account) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (const auto& [time, value] : curve.points) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (!(low < high) || !std::isfinite(high - low)) return {};
  const double step = round_step((high - low) / 4);
  // Rounding must not add a row to the grid.
  const double first = std::floor(low / step + 1e-3);
  const double last = std::ceil(high / step - 1e-3);
  const Scale x{0, account.session.time, 52, 400};
  const Scale y{first * step, last * step, 128, 8};

  std::string svg = hazard_bands(account, x, 8, 120, "band") + time_axis(x, 8, 128, 5);
  for (int row = 0; first + row <= last; ++row) {
    const double value = (first + row) * step;
    svg += fmt::format(R"(<path class="grid" d="M52 {:.1f}H400"/><text x="46" y="{:.1f}" class="level">{:g}</text>)",
                       y(value), y(value) + 4, value + 0.0);
  }
  std::string line;
  bool drawing = false;
  for (const auto& [time, value] : curve.points) {
    if (std::isfinite(value)) line += fmt::format("{}{:.1f} {:.1f}", drawing ? 'L' : 'M', x(time), y(value));
    drawing = std::isfinite(value);
  }
  return frame(420, 148, curve.variable, svg + fmt::format(R"(<path class="curve" d="{}"/>)", line));
}

}  // namespace isqs::debrief
