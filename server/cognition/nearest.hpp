#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actions/simulation.hpp"
#include "cognition/inquiry.hpp"

namespace isqs {

/// A few questions that the role may ask, about things that it sees, with words most like those of the text. Where the
/// text gives no subject, they are forms such as `how to GOAL`.
std::vector<std::string> nearest_questions(const Simulation& simulation, std::string_view text, const Role* role);

}  // namespace isqs
