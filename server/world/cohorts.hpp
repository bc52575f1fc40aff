#pragma once

#include <vector>

#include "world/world.hpp"

// The parts that run one `every` at the same times are a cohort, and share the timer of its leader. A cohort lasts
// until anything happens to one of them, and may form again at its next turn.
namespace isqs {

constexpr int kLeastCohort = 4;

struct Cohort {
  std::vector<int> readers;
  std::vector<double> parts;  ///< Their references, oldest first.
};

bool can_have_cohort(const World& world, int entity, const Layout::Item& item);
/// Of the `every` readers that have rung, leaves only those that lead a cohort or are in none.
void form_cohorts(World& world, std::vector<int>& rung);
/// Gives each reader in this one's cohort, if it has one, a timer of its own again.
void dissolve_cohort(World& world, int reader);
/// Empty if it leads none.
Cohort cohort_led_by(const World& world, int reader);
Cohort merged(std::vector<Cohort> cohorts);

}  // namespace isqs
