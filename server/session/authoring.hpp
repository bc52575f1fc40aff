#pragma once

#include "isqs/v1/simulator.pb.h"
#include "language/error.hpp"

namespace isqs {

// The requests about models that need no session.

v1::ListScenariosResponse list_scenarios();
v1::CheckSourceResponse check_source(const v1::Source& source);

/// A bundled scenario at time 0, as an observer sees it, in SVG.
Result<std::string> picture_of(const std::string& scenario);

}  // namespace isqs
