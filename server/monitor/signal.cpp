#include "monitor/signal.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

namespace isqs::monitoring {
namespace {

constexpr double kRounding = 32 * std::numeric_limits<double>::epsilon();

/// For a time before the knot `next`, and after the one before that.
Knot between(const Signal& signal, std::size_t next, double time) {
  if (next == 0) return plain_knot(time, signal.front().before);
  const Knot& left = signal[next - 1];
  if (next == signal.size() || !std::isfinite(signal[next].before - left.after)) return plain_knot(time, left.after);
  const double share = (time - left.time) / (signal[next].time - left.time);
  return plain_knot(time, left.after + share * (signal[next].before - left.after));
}

std::size_t first_from(const Signal& signal, double time) {
  return std::ranges::lower_bound(signal, time, {}, &Knot::time) - signal.begin();
}

/// Calls `visit` with the time and both signals' values, wherever either has a knot.
template <class Visit>
void for_each_pair(const Signal& a, const Signal& b, double reach, const Visit& visit) {
  for (std::size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    const double first = i < a.size() ? a[i].time : kTrue;
    const double second = j < b.size() ? b[j].time : kTrue;
    if (std::fabs(first - second) <= kRounding * (std::fabs(std::min(first, second)) + reach)) {
      visit(std::min(first, second), a[i++], b[j++]);
    } else if (first < second) {
      visit(first, a[i++], between(b, j, first));
    } else {
      visit(second, between(a, i, second), b[j++]);
    }
  }
}

template <class Pick>
Signal combined(const Signal& a, const Signal& b, double reach, const Pick& pick) {
  Signal result;
  result.reserve(a.size() + b.size());
  double last_time = 0;
  double last_value = 0;
  double last_gap = 0;
  for_each_pair(a, b, reach, [&](double time, const Knot& x, const Knot& y) {
    const double gap = x.before - y.before;
    if (std::isfinite(gap - last_gap) && ((gap < 0 && last_gap > 0) || (gap > 0 && last_gap < 0))) {
      const double share = last_gap / (last_gap - gap);
      const double crossing = last_time + share * (time - last_time);
      if (crossing > last_time && crossing < time)
        push(result, plain_knot(crossing, last_value + share * (x.before - last_value)));
    }
    Knot knot{time, pick(x.before, y.before), pick(x.at, y.at), pick(x.after, y.after)};
    knot.later.resize(std::max(x.later.size(), y.later.size()));
    for (std::size_t n = 1; n < knot.steps(); ++n) knot.later[n - 1] = pick(x.step(n), y.step(n));
    push(result, std::move(knot));
    last_time = time;
    last_value = x.after;
    last_gap = x.after - y.after;
  });
  return result;
}

double highest_step(const Knot& knot) {
  return knot.later.empty() ? knot.at : std::max(knot.at, std::ranges::max(knot.later));
}

/// Moves a signal back in time. Seen from before, an instant has the one value that `value_of` gives.
template <class Value>
Signal shifted(const Signal& signal, double by, const Value& value_of) {
  Signal result;
  result.reserve(signal.size());
  for (const Knot& knot : signal) push(result, {knot.time - by, knot.before, value_of(knot), knot.after});
  return result;
}

/// Gives each step of an instant the highest value from there on, and just after.
Signal looking_on(Signal signal) {
  for (Knot& knot : signal) {
    double highest = knot.after;
    for (auto step = knot.later.rbegin(); step != knot.later.rend(); ++step) *step = highest = std::max(highest, *step);
    knot.at = std::max(highest, knot.at);
  }
  return signal;
}

/// The highest of the knots that lie strictly inside the window, by Lemire's running maximum.
Signal highest_inside(const Signal& signal, double opens, double closes) {
  Signal result;
  std::deque<std::pair<std::size_t, double>> peaks;
  const auto highest = [&] { return peaks.empty() ? kFalse : peaks.front().second; };
  for (std::size_t entered = 0, left = 0; left < signal.size();) {
    const double entry = entered < signal.size() ? signal[entered].time - closes : kTrue;
    Knot knot{.time = std::min(entry, signal[left].time - opens), .before = highest()};
    const auto let_go = [&] {
      while (left < entered && signal[left].time - opens <= knot.time) ++left;
      while (!peaks.empty() && peaks.front().first < left) peaks.pop_front();
    };
    let_go();
    knot.at = highest();
    for (; entered < signal.size() && signal[entered].time - closes <= knot.time; ++entered) {
      const double peak = std::max({signal[entered].before, highest_step(signal[entered]), signal[entered].after});
      while (!peaks.empty() && peaks.back().second <= peak) peaks.pop_back();
      peaks.emplace_back(entered, peak);
    }
    // A window can be shorter than rounding.
    let_go();
    knot.after = highest();
    push(result, std::move(knot));
  }
  return result;
}

}  // namespace

double Knot::step(std::size_t index) const { return index == 0 ? at : index < steps() ? later[index - 1] : last(); }

void push(Signal& signal, Knot knot) {
  while (!knot.later.empty() && knot.last() == knot.step(knot.steps() - 2)) knot.later.pop_back();
  if (!signal.empty() && knot.time <= signal.back().time) {
    // Rounding has made two times one.
    Knot& last = signal.back();
    for (std::size_t n = 0; n < knot.steps(); ++n) last.later.push_back(knot.step(n));
    last.after = knot.after;
    return;
  }
  if (signal.size() > 1 && signal.back().is_flat() && signal.back().at == knot.before &&
      signal[signal.size() - 2].after == knot.before) {
    signal.pop_back();
  }
  signal.push_back(std::move(knot));
}

Knot sample(const Signal& signal, double time) {
  const std::size_t next = first_from(signal, time);
  return next < signal.size() && signal[next].time == time ? signal[next] : between(signal, next, time);
}

void cut_after(Signal& signal, double time) {
  Knot last = sample(signal, time);
  last.after = last.last();
  signal.resize(first_from(signal, time));
  push(signal, std::move(last));
}

void cut_before(Signal& signal, double time) {
  Knot first = sample(signal, time);
  const auto kept = std::ranges::upper_bound(signal, time, {}, &Knot::time);
  signal.insert(signal.erase(signal.begin(), kept), std::move(first));
}

void coarsen(Signal& signal) {
  constexpr std::size_t kGroup = 4;
  Signal kept{signal.front()};
  for (auto from = signal.begin() + 1; from != signal.end();) {
    const auto limit = from + std::min<std::ptrdiff_t>(kGroup, signal.end() - 1 - from);
    const auto to = std::find_if(from, limit, [](const Knot& knot) { return !knot.is_flat(); });
    if (to == from) {
      kept.push_back(*from++);
      continue;
    }
    const auto [lowest, highest] = std::ranges::minmax_element(from, to, {}, &Knot::at);
    kept.push_back(*std::min(lowest, highest));
    if (lowest != highest) kept.push_back(*std::max(lowest, highest));
    from = to;
  }
  signal = std::move(kept);
}

Signal negated(Signal signal) {
  for (Knot& knot : signal) {
    for (double* value : {&knot.before, &knot.at, &knot.after}) *value = -*value;
    for (double& value : knot.later) value = -value;
  }
  return signal;
}

Signal lower(const Signal& a, const Signal& b, double reach) {
  return combined(a, b, reach, [](double x, double y) { return std::min(x, y); });
}

Signal upper(const Signal& a, const Signal& b, double reach) {
  return combined(a, b, reach, [](double x, double y) { return std::max(x, y); });
}

Signal highest_within(const Signal& signal, double opens, double closes, bool with_end) {
  if (opens == closes) return closes == 0 ? signal : shifted(signal, closes, highest_step);
  const Signal start = looking_on(opens == 0 ? signal : shifted(signal, opens, highest_step));
  const Signal end = shifted(signal, closes, [&](const Knot& knot) {
    return with_end ? std::max(knot.before, highest_step(knot)) : knot.before;
  });
  return upper(upper(start, end, closes), highest_inside(signal, opens, closes), closes);
}

// Between two knots the result is a constant, clamped to lie between the goal and what is kept (Donzé, Ferrère and
// Maler, 2013). The goal counts as kept, so that `x <= 1 until x > 1` holds although no time is the first with x > 1.
Signal until(const Signal& kept, const Signal& goal, double reach) {
  const Signal either = upper(kept, goal, reach);
  std::vector<std::pair<Knot, Knot>> pairs;
  Signal constants;
  for_each_pair(either, goal, reach, [&](double time, const Knot& high, const Knot& low) {
    pairs.emplace_back(high, low);
    constants.push_back({.time = time});
  });
  double constant = kFalse;
  for (std::size_t i = pairs.size(); i-- > 0;) {
    const auto& [high, low] = pairs[i];
    Knot& knot = constants[i];
    knot.after = constant;
    double value = std::max(low.after, std::min(high.after, constant));
    knot.later.resize(std::max(high.later.size(), low.later.size()));
    for (std::size_t n = knot.steps(); n-- > 0;) {
      value = std::max(low.step(n), std::min(high.step(n), value));
      (n == 0 ? knot.at : knot.later[n - 1]) = value;
    }
    knot.before = constant = std::max(low.before, std::min(high.before, value));
  }
  return lower(either, upper(goal, constants, reach), reach);
}

Signal time_to_spare(const Signal& signal, double opens, double closes) {
  const double length = closes - opens;
  Signal spare = signal;
  double next = kTrue;
  for (auto knot = spare.rbegin(); knot != spare.rend(); ++knot) {
    const auto replace = [&](double& value) {
      if (value > 0) next = knot->time;
      value = length - (next - knot->time);
    };
    replace(knot->after);
    std::for_each(knot->later.rbegin(), knot->later.rend(), replace);
    replace(knot->at);
    replace(knot->before);
  }
  return upper(highest_within(spare, opens, opens), {plain_knot(0, -length)});
}

}  // namespace isqs::monitoring
