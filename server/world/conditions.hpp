#pragma once

#include "world/world.hpp"

namespace isqs {

/// What a landmark's reader has acted on before it has seen a side.
constexpr double kUnseen = 2;

/// Works out what a reader comes to now and what it depends on, and puts it on the alert if it has something to do.
/// A binding sets its cells, and the rules their facts.
void evaluate(World& world, int reader);

/// Whether a reader's condition or time calls for something to be done.
bool is_due(const World& world, int reader);

}  // namespace isqs
