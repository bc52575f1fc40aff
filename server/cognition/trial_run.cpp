#include "cognition/trial_run.hpp"

#include <algorithm>

#include "world/world.hpp"

namespace isqs {
namespace {

Effort step_cost(const World& world) {
  return 4 + world.cells.in_use() / (16 * std::max<Effort>(1, std::ssize(world.schedule.all())));
}

}  // namespace

TrialRun::TrialRun(Simulation simulation, const Inquiry& inquiry, Effort allowance)
    : simulation_(std::move(simulation)),
      inquiry_(&inquiry),
      allowance_(allowance),
      step_cost_(step_cost(simulation_.world())) {
  simulation_.take_events();
  charged_ = fork_cost(simulation_) - world_effort();
}

bool TrialRun::step(double until) {
  cut_short_ = effort() > allowance_ || inquiry_->should_stop();
  ++charged_;
  return !cut_short_ && simulation_.advance(until);
}

bool TrialRun::run_to(double until) {
  for (; !has_reached(until); simulation_.take_events()) {
    if (!step(until)) return false;
  }
  return true;
}

bool TrialRun::has_reached(double until) {
  return time() >= until && (simulation_.stopped() || simulation_.horizon() > time());
}

Effort TrialRun::effort() const { return charged_ + world_effort(); }

Effort TrialRun::world_effort() const {
  const World& world = simulation_.world();
  return world.work + step_cost_ * (world.counters.steps + world.counters.rejected_steps);
}

Effort fork_cost(const Simulation& simulation) { return 20 + simulation.world().cells.size() / 6; }

}  // namespace isqs
