#include "environment/dials.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace isqs {

Dials::Dials(const Exercise& exercise)
    : exercise_(&exercise), observations_(exercise.spaces.observations_size()), mask_(exercise.moves.size(), 1) {}

void Dials::update(const Simulation& simulation, const std::vector<GoalInfo>& goals) {
  Gauge gauge(simulation.world(), simulation.time());
  if (std::exchange(revision_seen_, simulation.revision()) == simulation.revision() && glance_->has_lasted(gauge)) {
    read_moving(simulation.world(), gauge);
  } else {
    read_all(simulation, goals, gauge);
  }
}

void Dials::read_all(const Simulation& simulation, const std::vector<GoalInfo>& goals, Gauge& gauge) {
  const std::uint64_t structure = simulation.structure_version();
  const bool same_structure = std::exchange(structure_seen_, structure) == structure;
  glance_ = std::make_unique<Glance>(simulation.world(), exercise_->role);
  moving_.clear();
  moving_masks_.clear();

  std::size_t column = 0;
  for (const Exercise::Sense& sense : exercise_->senses) {
    if (!sense.expression) {
      observations_[column] = sense.goal < goals.size() && goals[sense.goal].met ? 1 : 0;
    } else if (!same_structure || !sense.structural) {
      std::optional<Value> formula = glance_->formula(*sense.expression->expression, glance_->frame());
      show(sense, column, formula ? glance_->work_out(*formula, gauge) : std::nullopt);
      if (!glance_->end_reading()) {
        moving_.push_back({&sense, column});
      } else if (formula && !std::ranges::all_of(formula->terms(), &Term::is_number)) {
        moving_.push_back({&sense, column, std::move(formula)});
      }
    }
    column += sense.width;
  }
  for (std::size_t i = 0; i < mask_.size(); ++i) {
    const Offer& move = exercise_->moves[i];
    if (same_structure && move.depends_only_on_structure()) continue;
    mask_[i] = move.is_worth_trying(*glance_) ? 1 : 0;
    if (!glance_->end_reading()) moving_masks_.push_back(i);
  }
}

void Dials::read_moving(const World& world, Gauge& gauge) {
  std::optional<Glance> fresh;
  const auto anew = [&]() -> Glance& {
    if (!fresh) fresh.emplace(world, exercise_->role);
    fresh->end_reading();
    return *fresh;
  };
  for (const auto& [sense, column, formula] : moving_) {
    show(*sense, column, formula ? glance_->work_out(*formula, gauge) : anew().read(*sense->expression->expression));
  }
  for (const std::size_t i : moving_masks_) mask_[i] = exercise_->moves[i].is_worth_trying(anew()) ? 1 : 0;
}

void Dials::show(const Exercise::Sense& sense, std::size_t column, const std::optional<Value>& value) {
  for (int i = 0; i < sense.width; ++i) {
    // Rounding can take a ramp a little past the end of its range. Adding zero turns -0 into 0.
    observations_[column + i] =
        value && i < value->size() ? std::clamp((*value)[i].number + 0.0, sense.low, sense.high) : std::nan("");
  }
}

}  // namespace isqs
