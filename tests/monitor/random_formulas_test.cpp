// Random formulas, against an evaluator that tries every time in every window.

#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <map>
#include <random>

#include "bench.hpp"
#include "monitor/judge.hpp"
#include "monitor/status.hpp"

namespace isqs {
namespace {

using monitoring::kFalse;
using monitoring::kTrue;
using Future = monitoring::Outlook::Future;
using Values = std::vector<double>;

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  int below(int count) { return static_cast<int>(engine_() % static_cast<unsigned>(count)); }

  std::string formula(int depth, const std::function<std::string()>& atom) {
    if (depth == 0 || below(8) == 0) return atom();
    const int opens = below(3) == 0 ? below(3) : 0;
    const std::string window = below(3) == 0 ? "" : fmt::format("[{}..{} s]", opens, opens + below(4));
    const std::string first = formula(depth - 1, atom);
    switch (below(9)) {
      case 0:
        return fmt::format("(not {})", first);
      case 1:
      case 2:
        return fmt::format("({} {} {})", first, std::array{"and", "or", "implies"}[below(3)], formula(depth - 1, atom));
      case 3:
      case 4:
        return fmt::format("({} until{} {})", first, window, formula(depth - 1, atom));
      default:
        return fmt::format("({}{} {})", below(2) == 0 ? "always" : "eventually", window, first);
    }
  }

 private:
  std::mt19937 engine_;
};

/// Time is a row of cells, of which those up to `now` are known.
struct BruteForce {
  int cells_per_second = 0;
  int now = 0;
  Future future = Future::kBest;
  bool odd_cells_are_spans = false;
  std::function<double(const Expression& atom, int cell)> atom;

  /// One cell past `now` stands for all that follow.
  Values of(const Expression& formula, bool positive) const {
    Values values(now + 2);
    if (!has_temporal(formula)) {
      for (int cell = 0; cell <= now; ++cell) values[cell] = atom(formula, cell);
      values.back() = positive == (future == Future::kBest) ? kTrue : kFalse;
      return values;
    }
    const bool negates = formula.op == Operator::kNot || formula.op == Operator::kImplies;
    Values first = of(*formula.operands[0], positive != negates);
    if (negates || formula.op == Operator::kAlways) first = negated(first);
    if (formula.op == Operator::kNot) return first;
    if (formula.op == Operator::kAlways) return negated(until(formula, Values(now + 2, kTrue), first));
    if (formula.op == Operator::kEventually) return until(formula, Values(now + 2, kTrue), first);
    const Values second = of(*formula.operands[1], positive);
    if (formula.op == Operator::kUntil) return until(formula, first, second);
    for (int i = 0; i <= now + 1; ++i)
      values[i] = formula.op == Operator::kAnd ? std::min(first[i], second[i]) : std::max(first[i], second[i]);
    return values;
  }

  static Values negated(Values values) {
    for (double& value : values) value = -value;
    return values;
  }

  Values until(const Expression& formula, const Values& kept, const Values& goal) const {
    const auto end = [&](int from_last) {
      return static_cast<int>(formula.operands[formula.operands.size() - from_last]->number) * cells_per_second;
    };
    const int opens = has_window(formula) ? end(2) : 0;
    const int closes = has_window(formula) ? end(1) : now + 1;
    Values values(now + 2, kFalse);
    for (int from = 0; from <= now + 1; ++from) {
      double so_far = kTrue;
      for (int cell = from; cell <= std::min(from + closes, std::max(now + 1, from + opens)); ++cell) {
        const int at = std::min(cell, now + 1);
        if (at > now && future == Future::kNone) break;
        if (odd_cells_are_spans && from % 2 == 1 && opens > 0 && cell == from + opens)
          so_far = std::min(so_far, kept[at]);
        const double reached = cell >= from + opens ? goal[at] : kFalse;
        values[from] = std::max(values[from], std::min(so_far, reached));
        so_far = std::min(so_far, std::max(kept[at], reached));
      }
    }
    return values;
  }
};

std::shared_ptr<const Property> checked(Bench& bench, const std::string& formula) {
  const auto property = check_formula(bench.simulation().program(), {"formula", formula}, {});
  // A few have too many operators.
  REQUIRE((property || property.error().message.find("Split it") != std::string::npos));
  return property ? *property : nullptr;
}

TEST_CASE("a judge that forgets agrees exactly with brute force, on signals that jump") {
  constexpr int kSeconds = 60;
  Bench bench("input p = false");
  for (unsigned seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    const std::string text = dice.formula(4, [] { return "p"; });
    CAPTURE(text);
    const auto property = checked(bench, text);
    if (!property) continue;
    monitoring::Formula formula =
        monitoring::formula_of(*property->formula, false, [](const Expression& end) { return end.number; });
    for (auto& node : formula.nodes) {
      for (double* time : {&node.opens, &node.closes, &node.offset}) *time = std::round(*time);
    }
    std::map<const Expression*, Values> cells;
    for (const auto& atom : formula.atoms) {
      Values& values = cells[atom.condition];
      for (int cell = 0; cell <= 2 * kSeconds + 1; ++cell)
        values.push_back(cell > 0 && dice.below(3) == 0 ? values.back() : dice.below(200) - 100);
    }

    monitoring::Judge judge(std::make_shared<const monitoring::Formula>(formula), 0, true);
    for (int now = 0; now <= kSeconds; ++now) {
      for (std::size_t i = 0; i < formula.atoms.size(); ++i) {
        const Values& values = cells[formula.atoms[i].condition];
        const std::size_t cell = 2 * static_cast<std::size_t>(now);
        monitoring::push(judge.signals()[i],
                         {1.0 * now, values[now == 0 ? 0 : cell - 1], values[cell], values[cell + 1]});
      }
      judge.forget(now);
      if (now > 4 && now % 20 != 0) continue;
      for (const Future future : {Future::kBest, Future::kWorst, Future::kNone}) {
        const BruteForce brute{2, 2 * now, future, true,
                               [&](const Expression& atom, int cell) { return cells[&atom][cell]; }};
        CAPTURE(now);
        REQUIRE(judge.value({1.0 * now, future}) == brute.of(*property->formula, true).front());
      }
    }
  }
}

/// The margin of a condition on x = cos t and y = t / 4 - 1.
double margin_at(const Expression& condition, double time) {
  const auto operand = [&](int index) { return margin_at(*condition.operands[index], time); };
  if (condition.op == Operator::kNot) return -operand(0);
  if (condition.op == Operator::kAnd) return std::min(operand(0), operand(1));
  if (condition.op == Operator::kOr) return std::max(operand(0), operand(1));
  if (condition.op == Operator::kImplies) return std::max(-operand(0), operand(1));
  const double value = condition.operands[0]->name == "x" ? std::cos(time) : time / 4 - 1;
  return (condition.op == Operator::kLess ? -1 : 1) * (value - condition.operands[1]->number);
}

TEST_CASE("a monitor agrees with brute force on the closed form of a continuous solution") {
  constexpr int kCellsPerSecond = 40;
  constexpr double kEnd = 9.5;
  constexpr double kCoarseness = 2.0 / kCellsPerSecond;
  int violations = 0;
  int margins = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    Dice dice(seed);
    const std::string text = dice.formula(3, [&] {
      return fmt::format("({} {} {})", "xy"[dice.below(2)], "<>"[dice.below(2)], (dice.below(2400) - 1200) / 1000.0);
    });
    CAPTURE(text);
    Bench bench("var x: Real = 1; var v: Real = 0; var y: Real = -1\n der(x) = v; der(v) = -x; der(y) = 0.25");
    const auto property = checked(bench, text);
    if (!property) continue;
    REQUIRE(bench.simulation().monitor({property}));
    bench.run(fmt::format("wait {} s", kEnd));
    const PropertyStatus status = bench.simulation().properties().front();

    const auto expected = [&](double now, Future future) {
      const auto atom = [](const Expression& one, int cell) { return margin_at(one, 1.0 * cell / kCellsPerSecond); };
      const BruteForce brute{kCellsPerSecond, static_cast<int>(now * kCellsPerSecond), future, false, atom};
      return brute.of(*property->formula, true).front();
    };
    const double best = expected(kEnd, Future::kBest);
    const double margin = best == kTrue ? expected(kEnd, Future::kNone) : best;
    REQUIRE(status.margin.has_value() == std::isfinite(margin));
    if (status.margin) CHECK(std::fabs(*status.margin - margin) < kCoarseness);
    margins += status.margin ? 1 : 0;
    if (status.state != PropertyStatus::State::kViolated) {
      CHECK(best > -kCoarseness);
      continue;
    }
    ++violations;
    CHECK(bench.count(EventKind::kViolation) == 1);
    CHECK(expected(status.time + kCoarseness, Future::kBest) < kCoarseness);
    if (status.time > kCoarseness) CHECK(expected(status.time - kCoarseness, Future::kBest) > -kCoarseness);
  }
  CHECK(violations > 30);
  CHECK(margins > 120);
}

}  // namespace
}  // namespace isqs
