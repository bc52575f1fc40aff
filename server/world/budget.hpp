#pragma once

#include <cstdint>

#include "language/error.hpp"
#include "world/world.hpp"

namespace isqs {

/// Work goes on and on without time passing. No `try` catches it.
struct EndlessLoop {
  Error error;
};

/// An expression's operations, and other small steps, to a unit of `World::work`.
constexpr std::int64_t kStepsToWork = 25;

/// While it lives, the world may do only so much. Work is counted and not timed, so that every run ends at one place.
class Budget {
 public:
  explicit Budget(World& world);
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget();

 private:
  World& world_;
};

[[noreturn]] void overspend(World& world, Location location);

/// Counts steps, and throws `EndlessLoop` if the budget has run out.
inline void spend(World& world, std::int64_t steps, Location location) {
  world.allowance -= steps;
  if (world.allowance < world.work * kStepsToWork) overspend(world, location);
}

}  // namespace isqs
