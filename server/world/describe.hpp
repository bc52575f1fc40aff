#pragma once

#include <string>
#include <vector>

#include "world/description.hpp"
#include "world/evaluator.hpp"

namespace isqs {

std::vector<PartInfo> describe_parts(const World& world);
std::vector<ProcessInfo> describe_processes(const World& world);
std::vector<GoalInfo> describe_goals(const World& world);
std::vector<std::string> describe_facts(const World& world);

/// Whether it stands under `der` in an equation in force.
bool is_state(const World& world, int cell);

/// A value as an argument is written: `inlet`, `3 atm`, `true`.
std::string argument_text(const World& world, double value, const Type& type);

/// The named landmarks of a variable, at their present values.
std::vector<LandmarkValue> landmarks_of(const World& world, Place place);

}  // namespace isqs
