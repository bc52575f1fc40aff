#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "monitor/formula.hpp"
#include "monitor/signal.hpp"

namespace isqs::monitoring {

/// What is known of a run, and what is supposed of the rest.
struct Outlook {
  enum class Future : std::uint8_t {
    kBest,
    kWorst,
    kNone,  ///< The run is over, and what has not come never does.
  };

  double now = 0;
  Future future = Future::kBest;
  bool with_now = true;    ///< Whether the values at `now` itself are known.
  double worst_until = 0;  ///< If later than `now`, the best future is the worst up to then.
};

/// Works out a formula's value from the signals of its atoms, as those come in.
///
/// It keeps only as much of them as its nested windows span. All that came before is summed up as a function of the
/// values that the carried nodes have where the signals now begin. That function is made of `min`, `max` and numbers,
/// so a table of it for true and false decides it (Goodstein, 1967).
class Judge {
 public:
  /// With `measures`, values are margins, and `kInTime` gives a time. Otherwise they are only true or false.
  Judge(std::shared_ptr<const Formula> formula, double start, bool measures);

  /// One for each atom. The caller adds to their ends.
  std::vector<Signal>& signals() { return signals_; }
  const std::vector<Signal>& signals() const { return signals_; }
  std::size_t knots() const;

  /// Of the whole formula, at the start.
  double value(const Outlook& outlook) const;
  /// Sums up what it can of the time before `now`, if the signals have grown enough to repay that.
  void forget(double now);

 private:
  /// Changes an operand of a temporal node before it is used.
  using Trim = std::function<void(const Formula::Node& node, Signal& operand)>;

  double evaluate(const std::vector<Signal>& atoms, const Trim& trim) const;
  Signal temporal(const Formula::Node& node, Signal kept, Signal goal, const Trim& trim) const;
  double recall(const std::vector<double>& carried) const;

  std::shared_ptr<const Formula> formula_;
  double start_;
  bool measures_;
  std::vector<Signal> signals_;
  double frontier_;
  std::vector<double> table_;  ///< By the set of carried nodes that help the property. Empty until it first forgets.
  std::size_t room_;
};

}  // namespace isqs::monitoring
