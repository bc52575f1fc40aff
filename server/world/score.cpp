#include "world/score.hpp"

#include <cmath>

#include "world/failure.hpp"
#include "world/readers.hpp"

namespace isqs {

void add_to_score(World& world, double points, std::string reason, Location location) {
  if (world.agenda.verdict && world.agenda.verdict->time < world.time) return;
  const double score = world.cells[world.globals.score].value() + points;
  if (!std::isfinite(score)) throw Failure(Reason::kOutOfRange, location, "the score would not be a finite number");
  write(world, world.globals.score, score);
  announce(world, {.kind = EventKind::kScore, .name = std::move(reason), .points = points});
}

void finish_exercise(World& world, bool passed, const std::string& reason) {
  if (world.agenda.verdict) return;
  world.agenda.verdict = {passed, reason, world.time};
  announce(world, {.kind = EventKind::kFinish, .name = passed ? "passed" : "failed", .detail = reason});
}

}  // namespace isqs
