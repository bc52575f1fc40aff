#pragma once

#include "actions/simulation.hpp"
#include "isqs/v1/simulator.pb.h"

namespace isqs {

// The requests that only look at a world.

Result<v1::ActResponse> sense(const Simulation& simulation, const v1::SensoryAction& action);
Result<v1::ActResponse> answer(const Simulation& simulation, const v1::CognitiveAction& action);
v1::Description describe(const Simulation& simulation);

}  // namespace isqs
