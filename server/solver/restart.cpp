#include "solver/restart.hpp"

#include <algorithm>
#include <cmath>

#include "solver/newton.hpp"
#include "solver/start.hpp"

namespace isqs {
namespace {

constexpr int kGuesses = 6;

struct Attempt {
  std::variant<Restart, Fault> outcome;
  bool singular = false;  ///< It ended at a point where the system Jacobian is singular.
  Surge surge;

  bool succeeded() const { return outcome.index() == 0; }
};

std::optional<Attempt> find_contradiction(Instant& instant, const Structure& structure, Vantage vantage) {
  if (structure.set_aside.empty()) return std::nullopt;
  const Equations& equations = *structure.equations;
  const std::vector<double> residuals = instant.residuals(equations);
  const std::vector<double> allowed = equations.sensitivity(instant.jacobian(equations), instant.allowances());
  int output = equations.first_extra();
  std::optional<Attempt> failed;
  SparseVector misses;
  for (const SetAside& aside : structure.set_aside) {
    if (!std::isfinite(residuals[output])) return Attempt{Fault{.kind = Fault::Kind::kUndefined, .rows = {aside.row}}};
    if (std::fabs(residuals[output]) > kSetAsideMargin * allowed[output]) {
      misses[aside.row] = residuals[output];
      if (!failed) failed = Attempt{Fault{.kind = Fault::Kind::kContradiction, .rows = aside.company}};
    }
    ++output;
  }
  if (failed && instant.ports && !instant.system->watches.empty()) {
    std::vector<double> jacobian =
        vantage == Vantage::kExact ? instant.jacobian(*instant.plain) : instant.nearby_jacobian(*instant.plain, false);
    std::ranges::replace_if(jacobian, [](double value) { return !std::isfinite(value); }, 1.0);
    failed->surge = find_runaway(instant, jacobian, misses);
  }
  return failed;
}

std::optional<Fault> meet_constraints(Instant& instant, Restart& result, Subsystem& highest, Surge& surge) {
  const Structure& structure = result.structure;
  if (std::ranges::all_of(structure.offsets.rows, [](int offset) { return offset == 0; })) return std::nullopt;
  if (std::ranges::any_of(instant.unknowns, &Unknown::gives_way)) {
    give_way(instant, structure, [&](int place) {
      return !instant.is_state(place) || instant.unknowns[place % instant.columns()].gives_way;
    });
  }
  return jump(instant, structure, highest, result.jumps, surge);
}

Attempt attempt(Instant& instant, Vantage vantage, const std::shared_ptr<const Pattern>& reusable) {
  std::variant<Structure, Fault> analysis = analyse(instant, vantage, reusable);
  if (Fault* fault = std::get_if<Fault>(&analysis)) {
    return vantage == Vantage::kAround ? attempt(instant, Vantage::kStates, reusable) : Attempt{std::move(*fault)};
  }
  Restart result{.structure = std::move(std::get<Structure>(analysis))};
  const Structure& structure = result.structure;
  const Equations& equations = *structure.equations;
  instant.fit(equations);
  Subsystem highest = Subsystem::highest(equations, structure.offsets, structure.pattern);
  Surge surge;
  if (auto fault = meet_constraints(instant, result, highest, surge)) return {std::move(*fault), true};

  const Convergence convergence = solve(instant, equations, highest);
  if (!instant.system->initial_rows.empty()) {
    // The rows need have no solution for start values that the initial rows are about to replace.
    if (auto fault = meet_initial_rows(instant, structure)) return {std::move(*fault)};
    surge = {};
  } else if (convergence == Convergence::kFailed || convergence == Convergence::kSingular) {
    // Rounding may stall Newton at a point where every row already holds within the tolerance.
    for (const int place : highest.places()) {
      instant.floors[place] = std::min(instant.floors[place], instant.tolerance * instant.sizes[place]);
    }
    Fault fault = diagnose(instant, equations, highest);
    if (convergence == Convergence::kSingular || !fault.rows.empty())
      return {std::move(fault), convergence == Convergence::kSingular, std::move(surge)};
  }
  if (auto failed = find_contradiction(instant, structure, vantage)) return std::move(*failed);
  return {std::move(result), convergence == Convergence::kSolvedAtSingularity, std::move(surge)};
}

/// Where the rank is lower at the solution than around it, the structure has to be that of the very point.
Attempt attempt_from_guess(Instant& instant, const std::shared_ptr<const Pattern>& reusable) {
  Attempt first = attempt(instant, Vantage::kAround, reusable);
  if (!first.singular) return first;
  const std::vector<double> reached = instant.point;
  Attempt second = attempt(instant, Vantage::kExact, reusable);
  if (second.succeeded()) {
    std::vector<StateJump>& jumps = std::get<Restart>(second.outcome).jumps;
    if (const Restart* earlier = std::get_if<Restart>(&first.outcome)) {
      jumps.insert(jumps.begin(), earlier->jumps.begin(), earlier->jumps.end());
    }
    if (second.surge.strengths.empty()) second.surge = std::move(first.surge);
    return second;
  }
  if (!first.succeeded() && first.surge.strengths.empty()) first.surge = std::move(second.surge);
  std::ranges::copy(reached, instant.point.begin());
  return first;
}

/// Zero, then each unknown's usual size, then points further and further afield.
void guess_again(Instant& instant, const std::vector<double>& start, int guess) {
  for (int place = 0; place < std::ssize(instant.point); ++place) {
    if (instant.is_state(place)) {
      instant.point[place] = start[place];
    } else if (guess == 1 || place >= instant.columns()) {
      instant.point[place] = 0;
    } else {
      const double size = instant.sizes[place] > 0 ? instant.sizes[place] : 1;
      instant.point[place] = guess == 2 ? size : size * generic(place * kGuesses + guess) * std::pow(10, guess - 3);
    }
  }
}

}  // namespace

std::variant<Restart, Fault> restart(Instant& instant, const std::shared_ptr<const Pattern>& reusable, Surge& surge) {
  ++instant.counters.restarts;
  const std::vector<double> start = instant.point;
  Attempt first = attempt_from_guess(instant, reusable);
  surge = std::move(first.surge);
  instant.ports = nullptr;
  if (first.succeeded() || std::ranges::all_of(instant.plain->entries(), &Equations::Entry::constant)) {
    return std::move(first.outcome);
  }
  for (int guess = 1; guess < kGuesses; ++guess) {
    guess_again(instant, start, guess);
    Attempt next = attempt_from_guess(instant, reusable);
    if (!next.succeeded()) continue;
    surge = std::move(next.surge);
    return std::move(next.outcome);
  }
  return std::move(first.outcome);
}

}  // namespace isqs
