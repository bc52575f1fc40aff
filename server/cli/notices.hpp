#pragma once

#include <string>

#include "world/event.hpp"

namespace isqs {

/// An event as one line for people, such as `[20 s] hazard Leak(pipe.b) started`. It does not say why an action failed.
std::string event_line(const Event& event);

/// Whether people are told of it without asking: a hazard, a goal or a failed action.
bool is_notice(const Event& event);

}  // namespace isqs
