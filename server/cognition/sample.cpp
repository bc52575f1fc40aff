#include "cognition/sample.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "actions/sight.hpp"
#include "kernels/derivative.hpp"
#include "world/evaluator.hpp"
#include "world/observe.hpp"

namespace isqs {

std::optional<Sample> sample_of(const Simulation& simulation, VariableId variable, double time) {
  const std::optional<Place> place = place_in_force(simulation.world(), variable, time);
  if (!place || place->entry->is_vector) return std::nullopt;
  try {
    Evaluator evaluator(simulation.world(), time);
    const Term term = evaluator.read(*place, {}, variable.onlooker.value_or(0)).scalar();
    Sample sample{.value = evaluator.freeze(term)};
    if (!std::isfinite(sample.value)) return std::nullopt;
    if (!evaluator.varies(term)) return sample;
    sample.band = evaluator.band(term) + 8 * kEpsilon * std::fabs(sample.value);
    sample.rate = evaluator.freeze({0, time_derivative(evaluator.cells().graph, term.node)});
    if (std::isfinite(sample.rate)) sample.trend = static_cast<int>(evaluator.trend(term).number);
    return sample;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

double band_of(const Simulation& simulation, VariableId variable) {
  const std::optional<Place> place = place_in_force(simulation.world(), variable, simulation.time());
  if (!place) return 0;
  try {
    Evaluator evaluator(simulation.world(), simulation.time());
    const Value value = evaluator.read(*place, {}, variable.onlooker.value_or(0));
    double band = 0;
    for (const Term& term : value.terms()) band = std::max(band, evaluator.band(term));
    return band;
  } catch (const Failure&) {
    return 0;
  }
}

std::vector<VariableInfo> variables_seen_by(const Role* role, const Simulation& simulation) {
  std::array<std::vector<VariableInfo>, 3> groups;
  for (PartInfo& part : parts_seen_by(role, simulation)) {
    for (VariableInfo& variable : part.variables) {
      const Member::Kind kind = variable.declaration->kind;
      if (kind == Member::Kind::kPotential || kind == Member::Kind::kFlow) continue;
      const int group = kind == Member::Kind::kSensor ? 0 : variable.state ? 1 : 2;
      groups[group].push_back(std::move(variable));
    }
  }
  for (const int group : {1, 2}) std::ranges::move(groups[group], std::back_inserter(groups[0]));
  return std::move(groups[0]);
}

}  // namespace isqs
