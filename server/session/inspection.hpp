#pragma once

#include "actions/simulation.hpp"
#include "isqs/v1/simulator.pb.h"

namespace isqs {

// The requests that only look at a world.

Result<v1::ActResponse> sense(const Simulation& simulation, const v1::SensoryAction& action, const Role* role);
/// In a `brief` one, a part may be `like` an earlier one.
v1::Description describe(const Simulation& simulation, const Role* role, bool brief = false);
/// Whether the role could have sent the scenario's `script` itself.
bool may_demonstrate(const Role* role, const std::shared_ptr<const Program>& program);

}  // namespace isqs
