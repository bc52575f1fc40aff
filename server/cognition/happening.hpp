#pragma once

#include <string>
#include <vector>

#include "world/event.hpp"

namespace isqs {

class Simulation;

/// An event in a copy of the world.
struct Happening {
  Event event;
  std::string text;  ///< As a clause, without its time: `hazard Leak starts at pipe.a`.
};

/// Puts events into words, with the labels of the simulation's parts.
std::vector<Happening> happenings_of(std::vector<Event> events, const Simulation& simulation);

}  // namespace isqs
