#include "world/budget.hpp"

#include <fmt/format.h>

#include <limits>

#include "world/failure.hpp"

namespace isqs {
namespace {

constexpr std::int64_t kMostWork = 5'000'000;
/// For letting go of what the work that was cut off had held.
constexpr std::int64_t kWorkToEnd = 20'000;

}  // namespace

Budget::Budget(World& world) : world_(world) { world.allowance = (world.work + kMostWork) * kStepsToWork; }

Budget::~Budget() { world_.allowance = std::numeric_limits<std::int64_t>::max(); }

void overspend(World& world, Location location) {
  world.allowance = (world.work + kWorkToEnd) * kStepsToWork;
  const std::string message = fmt::format(
      "at {:.9g} s this passes the limit on work in one instant; do less at once, or let time pass", world.time);
  throw EndlessLoop{Failure(Reason::kLimitExceeded, location, message).error()};
}

}  // namespace isqs
