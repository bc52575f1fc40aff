// Actions take turns with resources, in the order in which they asked.

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "actions/interpreter.hpp"
#include "world/history.hpp"

namespace isqs {
namespace {

bool is_same_resource(const Claim& a, const Claim& b) { return a.owner == b.owner && a.cell == b.cell; }

bool has_its_turn(const std::vector<Claim>& claims, const Claim& claim) {
  return std::ranges::find_if(claims, [&](const Claim& other) {
           return is_same_resource(other, claim) && other.within == claim.within;
         })->id == claim.id;
}

/// Whether `call` is `inner`, or waits for it.
bool encloses(const Call* call, const Call* inner) {
  while (inner != nullptr && inner != call) inner = inner->caller.get();
  return inner != nullptr;
}

}  // namespace

Claim Interpreter::claim(const Statement& statement, Frame& frame) {
  const Expression& resource = *statement.operands[0];
  const Place place = evaluator().place(resource, frame);
  if (!place.entry->declaration->resource) {
    throw Failure(Reason::kInvalidStatement, resource.location,
                  fmt::format("`{}` of `{}` is not a resource", place.entry->key, path_of(world_, place.entity)));
  }
  if (!is_present(world_, place.entity)) {
    throw Failure(Reason::kPartRemoved, resource.location,
                  fmt::format("`{}` is removed", path_of(world_, place.entity)));
  }
  const Entity& owner = world_.entities[place.entity];
  Claim made{.id = ++stage_.last_claim,
             .owner = owner.reference,
             .cell = owner.cells[place.entry->offset],
             .call = call_,
             .statement = &statement};
  for (const Claim& other : stage_.claims) {
    if (is_same_resource(other, made) && encloses(other.call.get(), call_.get()) && has_its_turn(stage_.claims, other))
      made.within = other.id;
  }
  return made;
}

Outcome Interpreter::use(const Statement& statement, Step& step, Context context) {
  if (step.claim == 0) {
    const Claim made = claim(statement, context.frame);
    if (world_.cells[made.cell].value() == 0) change(statement, [&] { write(world_, made.cell, 1); });
    step.claim = stage_.claims.emplace_back(made).id;
  }
  if (context.cancel) {
    give_up([&](const Claim& claim) { return claim.id == step.claim; });
    return Outcome::kCancelled;
  }
  const Claim& own = *std::ranges::find(stage_.claims, step.claim, &Claim::id);
  return has_its_turn(stage_.claims, own) ? Outcome::kDone : Outcome::kWaiting;
}

void Interpreter::give_up(const std::function<bool(const Claim&)>& is_over) {
  std::vector<Claim> over;
  std::ranges::copy_if(stage_.claims, std::back_inserter(over), is_over);
  std::erase_if(stage_.claims, is_over);
  for (const Claim& claim : over) {
    const auto is_next = [&](const Claim& other) { return is_same_resource(other, claim); };
    if (std::ranges::any_of(stage_.claims, is_next) || entity_of(world_, claim.owner) == kNone) continue;
    const auto set_free = [&] { write(world_, claim.cell, 0); };
    try {
      change(*claim.statement, set_free);
    } catch (const Failure& failure) {
      // The action is over whatever comes of that, so the world has to stand still until it is repaired.
      set_free();
      stage_.stopped = failure.error();
    }
  }
}

}  // namespace isqs
