#pragma once

#include <cstddef>
#include <limits>
#include <vector>

// Functions of time that are linear between knots and may jump at them, and the operators of temporal logic on those.
// A value is a margin: above 0 where a formula holds. What is merely true or false is infinite.
namespace isqs::monitoring {

constexpr double kTrue = std::numeric_limits<double>::infinity();
constexpr double kFalse = -kTrue;

struct Knot {
  double time = 0;
  double before = 0;  ///< The limit from the left.
  double at = 0;
  double after = 0;
  std::vector<double> later;  ///< A world may settle several times in one instant. The last value stands for the rest.

  std::size_t steps() const { return later.size() + 1; }
  double step(std::size_t index) const;
  double last() const { return later.empty() ? at : later.back(); }
  bool is_flat() const { return before == at && at == after && later.empty(); }
};

inline Knot plain_knot(double time, double value) { return {time, value, value, value}; }

/// In order of time, and never empty. It is constant before its first knot and after its last.
using Signal = std::vector<Knot>;

/// Adds a knot at the end, and drops the one before if that says nothing.
void push(Signal& signal, Knot knot);
/// The signal at any time, as a knot.
Knot sample(const Signal& signal, double time);
/// Ends the signal with a knot at `time`, after which it keeps its value.
void cut_after(Signal& signal, double time);
void cut_before(Signal& signal, double time);
/// Halves the knots of a smooth stretch, and keeps its peaks.
void coarsen(Signal& signal);

Signal negated(Signal signal);
/// Times that were shifted by up to `reach` count as one if they differ by rounding.
Signal lower(const Signal& a, const Signal& b, double reach = 0);
Signal upper(const Signal& a, const Signal& b, double reach = 0);
/// At each time, the highest value from `opens` to `closes` later.
Signal highest_within(const Signal& signal, double opens, double closes, bool with_end = true);
/// The margin by which `goal` comes to hold at some time from now on, with `kept` holding up to then.
Signal until(const Signal& kept, const Signal& goal, double reach);
/// For a signal that is true or false: by how long it comes true before such a window closes. It looks no further than
/// the window's length past its end.
Signal time_to_spare(const Signal& signal, double opens, double closes);

}  // namespace isqs::monitoring
