#pragma once

#include <optional>
#include <string>
#include <vector>

#include "language/error.hpp"
#include "world/description.hpp"
#include "world/world.hpp"

namespace isqs {

// What `Simulation` offers under the same names. None of them changes the world.

Result<Reading> read(const World& world, const Script& expression, double time);
Reading read(const World& world, VariableId variable, double time);
std::optional<double> first_time(const World& world, const Script& condition, double from, double to);
QualitativeValue qualitative(const World& world, VariableId variable);
QualitativeValue qualitative(const World& world, VariableId variable, double time);

struct Place;
/// None if the variable does not exist now, or is out of its onlooker's sight at that time.
std::optional<Place> place_in_force(const World& world, VariableId variable, double time);

/// Where the expressions stand that somebody with this role types.
Frame frame_of(const World& world, const Role* role);

/// A value, whose terms are numbers, as a caller outside sees it.
Reading reading_of(const World& world, const Value& value, const Type& type);

}  // namespace isqs
