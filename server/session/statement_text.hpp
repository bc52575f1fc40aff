#pragma once

#include <string>

#include "actions/simulation.hpp"
#include "isqs/v1/act.pb.h"

namespace isqs {

// A typed action as one statement, so that there is one checker, one interpreter and a journal of plain text.
// Numbers get the SI unit of what they are given to, and read back exactly.

Result<std::string> statement_text(const Simulation& simulation, const v1::OperationalAction& action, const Role* role);
Result<std::string> statement_text(const Simulation& simulation, const v1::StructuralAction& action, const Role* role);

}  // namespace isqs
