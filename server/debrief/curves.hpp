#pragma once

#include <vector>

#include "debrief/account.hpp"
#include "store/view.hpp"

namespace isqs::debrief {

/// The few stored quantities that say most: sensors before states, and only those that moved. Each is thinned to what a
/// page can show, and keeps its peaks.
Result<std::vector<Curve>> curves_of(const StoredView& stored, const std::vector<PartInfo>& parts, double end);

}  // namespace isqs::debrief
