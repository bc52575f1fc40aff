#pragma once

#include <vector>

#include "world/value.hpp"
#include "world/world.hpp"

namespace isqs {

/// One of the things that a condition asks for.
struct Requirement {
  const Expression* term = nullptr;
  Frame frame;
  bool met = false;
};

/// Takes a condition apart, through `let`s, functions and aggregates, into terms that all have to come right. They are
/// in the order of its text. Of alternatives it takes the one that lacks least.
std::vector<Requirement> requirements_of(const World& world, const Expression& condition, const Frame& frame);

int count_unmet(const std::vector<Requirement>& requirements);

}  // namespace isqs
