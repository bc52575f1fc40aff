#include "session/readout.hpp"

#include <algorithm>
#include <cmath>

#include "session/flat_formulas.hpp"
#include "world/evaluator.hpp"
#include "world/observe.hpp"

namespace isqs {
namespace {

// So far from its boundary a comparison has its plain sign: in bands as they were at first, and in tolerances of its
// present size.
constexpr double kClearBands = 10;
constexpr double kClearTolerances = 100;

/// With what moves left as formulas. There is none for what does not exist, is out of sight or has no value.
std::optional<Value> formula_of(const World& world, Evaluator& evaluator, VariableId variable, const Type*& type) {
  const std::optional<double> onlooker = std::exchange(variable.onlooker, std::nullopt);
  const std::optional<Place> place = place_in_force(world, variable, world.time);
  if (!place) return std::nullopt;
  type = &place->entry->declaration->type;
  try {
    if (onlooker && !evaluator.is_in_sight(*place, *onlooker)) return std::nullopt;
    return evaluator.read(*place, {}, onlooker.value_or(0));
  } catch (const Failure&) {
    return std::nullopt;
  }
}

Reading finite_reading(const World& world, const Value& value, const Type& type) {
  const bool finite = std::ranges::all_of(value.terms(), [](Term term) { return std::isfinite(term.number); });
  return finite ? reading_of(world, value, type) : Reading{};
}

}  // namespace

struct Readout::Formulas {
  struct Check {
    Evaluator::Comparison made;
    int difference = 0;
    int size = 0;
    double band = 0;
    double last_difference = 0;
  };

  FlatFormulas flat;
  std::vector<Check> checks;
  CellGraph cells;
};

Readout::Readout(const Simulation& simulation, const std::vector<VariableId>& variables, std::vector<Reading>& readings)
    : formulas_(std::make_unique<Formulas>()) {
  const World& world = simulation.world();
  Evaluator evaluator(world, world.time);
  readings.assign(variables.size(), {});
  for (std::size_t index = 0; index < variables.size(); ++index) {
    const Type* type = nullptr;
    const std::optional<Value> formula = formula_of(world, evaluator, variables[index], type);
    const bool lasts = evaluator.end_reading();
    if (lasts && (!formula || std::ranges::all_of(formula->terms(), &Term::is_number))) {
      if (formula) readings[index] = finite_reading(world, *formula, *type);
    } else if (lasts && !formula->is_vector() && type->kind == Type::Kind::kNumber) {
      movers_.push_back({index, formula->scalar().node});
    } else {
      movers_.push_back({index});
      readings[index] = simulation.read(variables[index], world.time);
    }
  }

  Gauge gauge(world, world.time);
  formulas_->cells = std::move(evaluator.cells());
  std::vector<int*> roots;
  formulas_->checks.reserve(evaluator.comparisons().size());
  for (const Evaluator::Comparison& made : evaluator.comparisons()) {
    const double band = gauge.band(formulas_->cells, made.difference);
    Formulas::Check& check = formulas_->checks.emplace_back(Formulas::Check{made, made.difference, made.size, band});
    roots.insert(roots.end(), {&check.difference, &check.size});
  }
  for (Mover& mover : movers_) {
    if (mover.node >= 0) roots.push_back(&mover.node);
  }
  values_ = formulas_->flat.list(world, formulas_->cells, roots);
  formulas_->flat.work_out(gauge, world.time, values_);
  for (Formulas::Check& check : formulas_->checks) check.last_difference = values_[check.difference];
  for (const Mover& mover : movers_) {
    if (mover.node >= 0 && std::isfinite(number(mover))) readings[mover.variable].numbers = {number(mover) + 0.0};
  }
}

Readout::Readout(Readout&& other) noexcept = default;
Readout& Readout::operator=(Readout&& other) noexcept = default;
Readout::~Readout() = default;

bool Readout::follow(const Simulation& simulation) {
  const World& world = simulation.world();
  Gauge gauge(world, world.time);
  formulas_->flat.work_out(gauge, world.time, values_);
  for (Formulas::Check& check : formulas_->checks) {
    const double difference = values_[check.difference];
    const double size = values_[check.size];
    const double clear = kClearBands * check.band + kClearTolerances * world.tolerance * size;
    if (std::exchange(check.last_difference, difference) == difference || difference * check.made.side > clear)
      continue;
    if (gauge.side(formulas_->cells, check.made.difference, 0, size) != check.made.side) return false;
  }
  return true;
}

}  // namespace isqs
