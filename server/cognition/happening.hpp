#pragma once

#include <string>

#include "world/event.hpp"

namespace isqs {

/// An event in a copy of the world.
struct Happening {
  Event event;
  std::string text;  ///< As a clause, without its time: `hazard Leak starts at pipe.a`.
};

}  // namespace isqs
