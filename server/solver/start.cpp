#include "solver/start.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "solver/newton.hpp"

namespace isqs {
namespace {

/// The largest square block of the outputs and places that is regular, with places of low rank by preference.
Subsystem regular_block(Instant& instant, const Equations& equations, const std::vector<int>& outputs,
                        const std::vector<int>& places, std::vector<int> ranks) {
  const Subsystem all(equations, outputs, places);
  const Elimination elimination(*all.pattern(), all.values(instant.nearby_jacobian(equations, true)),
                                static_cast<int>(outputs.size()), static_cast<int>(places.size()),
                                {.ranks = std::move(ranks)});
  std::vector<int> chosen_outputs;
  std::vector<int> chosen_places;
  for (const Position& pivot : elimination.pivots()) {
    chosen_outputs.push_back(outputs[pivot.row]);
    chosen_places.push_back(places[pivot.column]);
  }
  return {equations, std::move(chosen_outputs), std::move(chosen_places)};
}

bool is_solved(Convergence outcome) {
  return outcome == Convergence::kSolved || outcome == Convergence::kSolvedAtSingularity;
}

}  // namespace

void give_way(Instant& instant, const Structure& structure, const std::function<bool(int)>& is_free) {
  const Equations& equations = *structure.equations;
  std::vector<int> outputs;
  std::vector<int> places;
  std::vector<int> ranks;
  for (int i = 0; i < instant.columns(); ++i) {
    for (int order = 0; order < structure.offsets.rows[i]; ++order) outputs.push_back(equations.output(i, order));
    for (int order = 0; order < structure.offsets.columns[i]; ++order) {
      if (const int place = equations.place(i, order); is_free(place)) {
        places.push_back(place);
        ranks.push_back(instant.is_state(place) ? 1 : 0);
      }
    }
  }
  if (places.empty()) return;
  Subsystem block = regular_block(instant, equations, outputs, places, std::move(ranks));
  const std::vector<double> before = instant.point;
  if (!is_solved(solve(instant, equations, block))) instant.point = before;
}

std::vector<std::vector<double>> find_tangents(Instant& instant, const Structure& structure) {
  const Equations& equations = *structure.equations;
  std::vector<int> outputs(equations.first_extra());
  std::iota(outputs.begin(), outputs.end(), 0);
  std::vector<int> places;
  std::vector<int> ranks;
  for (int column = 0; column < instant.columns(); ++column) {
    for (int order = 0; order <= structure.offsets.columns[column]; ++order) {
      places.push_back(equations.place(column, order));
      ranks.push_back(instant.is_state(places.back()) ? 1 : 0);
    }
  }
  Subsystem block = regular_block(instant, equations, outputs, places, std::move(ranks));
  const std::vector<double> jacobian = instant.jacobian(equations);
  if (!block.factor(jacobian)) return {};

  std::vector<std::vector<double>> tangents(2, std::vector<double>(instant.point.size()));
  std::uint64_t draws = 0;
  for (std::vector<double>& tangent : tangents) {
    for (const int place : places) {
      const double allowed = instant.allowance(place);
      tangent[place] = generic(++draws) * (allowed > 0 ? allowed : instant.tolerance);
    }
    for (const int place : block.places()) tangent[place] = 0;
    std::vector<double> residuals(equations.outputs());
    for (std::size_t i = 0; i < jacobian.size(); ++i) {
      const Equations::Entry& entry = equations.entries()[i];
      residuals[entry.output] += jacobian[i] * tangent[equations.place(entry)];
    }
    const std::vector<double> correction = block.correction(residuals);
    for (std::size_t i = 0; i < correction.size(); ++i) tangent[block.places()[i]] = correction[i];
  }
  return tangents;
}

std::optional<Fault> meet_initial_rows(Instant& instant, const Structure& structure) {
  const Equations& equations = *structure.equations;
  const int first_initial = equations.first_extra() + static_cast<int>(structure.set_aside.size());
  std::vector<int> outputs(equations.first_extra());
  std::iota(outputs.begin(), outputs.end(), 0);
  for (int output = first_initial; output < equations.outputs(); ++output) outputs.push_back(output);

  std::vector<bool> named(instant.columns());
  for (const Equations::Entry& entry : equations.entries()) {
    if (entry.output >= first_initial) named[entry.column] = true;
  }
  std::vector<int> places;
  std::vector<int> ranks;
  for (int column = 0; column < instant.columns(); ++column) {
    for (int order = 0; order <= structure.offsets.columns[column]; ++order) {
      places.push_back(equations.place(column, order));
      const bool given = order == 0 && !instant.unknowns[column].gives_way;
      const int rank = (given ? 3 : 1) + (named[column] ? 0 : 1);
      // Of two start values that serve alike, a zero is the likelier to be there only for its unit.
      const bool is_zero = instant.point[places.back()] == 0;
      ranks.push_back(instant.is_state(places.back()) ? 2 * rank + (is_zero ? 0 : 1) : 0);
    }
  }
  Subsystem block = regular_block(instant, equations, outputs, places, std::move(ranks));
  if (!is_solved(solve(instant, equations, block))) return diagnose(instant, equations, block);

  Fault left_over = diagnose(instant, equations, Subsystem(equations, outputs, {}));
  if (left_over.rows.empty()) return std::nullopt;
  left_over.kind = Fault::Kind::kContradiction;
  left_over.rows.insert(left_over.rows.end(), instant.system->initial_rows.begin(), instant.system->initial_rows.end());
  return left_over;
}

}  // namespace isqs
