#pragma once

#include <string>

#include "debrief/account.hpp"

// SVG for the page, whose style sheet gives it its looks.
namespace isqs::debrief {

/// Deeds, goals and hazards along the session's time.
std::string overview_chart(const Account& account);
/// With the spells of hazards behind it.
std::string curve_chart(const Curve& curve, const Account& account);

}  // namespace isqs::debrief
