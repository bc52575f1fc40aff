#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "actions/simulation.hpp"
#include "cognition/requirements.hpp"
#include "world/value.hpp"

namespace isqs {

struct Role;

/// What a plan is to bring about: one of the scenario's goals, or a condition.
class Objective {
 public:
  static Result<Objective> of(const Simulation& simulation, std::string_view goal, const Role* role);

  bool is_met(const Simulation& simulation) const;
  /// Grows with the goals before it that are met, and with the share of the next one's terms that hold.
  double progress(const Simulation& simulation) const;
  /// Those of the next goal on the way.
  std::vector<Requirement> requirements(const Simulation& simulation) const;
  /// How many of them are not met. Each further goal counts for more than they can.
  int lack(const Simulation& simulation) const;
  /// A bit for each comparison that the goals, hazards and actions' conditions make: what is worth waiting for.
  std::uint32_t thresholds(const Simulation& simulation, double time) const;
  int threshold_count() const { return static_cast<int>(thresholds_.size()); }

 private:
  struct Threshold {
    const Expression* comparison = nullptr;
    Frame frame;
  };
  struct Milestone {
    const Expression* condition = nullptr;
    int met = -1;  ///< The cell that says so, for a goal that is yet to be met.
    Frame frame;
  };

  /// The number of the first milestone that is yet to be reached.
  int next_milestone(const World& world) const;
  void add_goal(const Simulation& simulation, std::string_view name);
  void add_thresholds(const Expression& expression, const Frame& frame);
  void add_thresholds(const Block& statements);

  std::shared_ptr<const Script> text_;
  std::vector<Milestone> milestones_;  ///< The objective itself, then the goals that it comes after.
  std::vector<Threshold> thresholds_;
};

}  // namespace isqs
