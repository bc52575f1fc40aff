#include "world/conditions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "world/builder.hpp"
#include "world/cohorts.hpp"
#include "world/grips.hpp"
#include "world/history.hpp"
#include "world/islands.hpp"
#include "world/options.hpp"
#include "world/rules.hpp"
#include "world/scopes.hpp"

namespace isqs {
namespace {

using Kind = Reader::Kind;

const Layout::Item& item_of(const World& world, int reader) {
  return world.entities[world.readers[reader].entity].layout->items[world.readers[reader].item];
}

Frame frame_for(const World& world, int reader) {
  const Reader& record = world.readers[reader];
  return record.frame ? *record.frame : frame_of(world, record.entity, item_of(world, reader));
}

/// A condition on what does not exist does not hold.
double truth(Evaluator& evaluator, const Expression& condition, Frame frame, double otherwise = 0) {
  try {
    return evaluator.freeze(evaluator.evaluate(condition, frame).scalar()) != 0 ? 1 : 0;
  } catch (const Missing&) {
    return otherwise;
  }
}

// What a value follows is written into its cells while it is discrete, so that like parts go on sharing a kernel.
// While it is continuous, whoever reads it takes in the expression itself.
void update_binding(World& world, int reader) {
  const Reader binding = world.readers[reader];
  const Layout::Entry& entry = world.entities[binding.entity].layout->entries[item_of(world, reader).entry];
  if (binding.cells.empty() || world.cells[binding.cells.front()].driver != reader) return depend(world, reader, {});
  Evaluator evaluator(world, Evaluator::Purpose::kCondition);
  Frame frame = *binding.frame;
  Value value = evaluator.evaluate(*binding.expression, frame);
  const Dependencies& found = evaluator.dependencies();
  const bool moving = !found.watches.empty() || found.tainted || found.unwatched ||
                      std::ranges::any_of(value.terms(), [&](Term term) { return evaluator.varies(term); });
  if (!moving) value = evaluator.numbers(*binding.expression, frame);
  depend(world, reader, std::move(evaluator.dependencies()));
  if (!moving) check_value(world, {binding.entity, &entry}, value, binding.expression->location);
  const auto stays = [&](int cell, Term term) { return world.cells[cell].value() == term.number; };
  const bool changes = !moving && !std::ranges::equal(binding.cells, value.terms(), stays);
  const Because because(world, changes ? occasion_of(world, reader) : nullptr);
  for (int i = 0; i < entry.size; ++i) {
    const int cell = binding.cells[i];
    if (world.cells[cell].has(Cell::kDecidesStructure) && world.cells[cell].value() != value[i].number) {
      throw Failure(Reason::kNotAssignable, fmt::format("that would change `{}`, which decides structure; use --set",
                                                        path_of_cell(world, cell)));
    }
    set_flag(world, cell, Cell::kMoving, moving);
    if (!moving) write(world, cell, value[i].number);
  }
}

void set_timer(World& world, int reader) {
  const Member& member = *item_of(world, reader).member;
  Frame frame = frame_for(world, reader);
  const double span = Evaluator(world, Evaluator::Purpose::kValue).number(*member.value, frame);
  Reader& record = world.readers.edit(reader);
  if (record.kind == Kind::kEvery) {
    if (just_after(world.time) >= world.time + span) {
      throw Failure(Reason::kOutOfRange, member.location,
                    fmt::format("`every` needs a period above zero, not {} s", span));
    }
    // Counting turns rather than adding periods keeps it from drifting.
    if (span != record.value) {
      dissolve_cohort(world, reader);
      record.began = world.time;
      record.count = 0;
    }
    record.value = span;
    return set_due(world, reader, record.began + static_cast<double>(++record.count) * span);
  }
  record.rung = record.began + span <= just_after(world.time);
  if (!record.rung) set_due(world, reader, record.began + span);
}

double candidacy(World& world, Evaluator& evaluator, int reader) {
  const Reader candidate = world.readers[reader];
  Frame frame{.self = candidate.entity == kNone ? kScenario : candidate.entity};
  for (const double participant : candidate.numbers) {
    const int entity = entity_of(world, participant);
    if (entity == kNone || evaluator.structural(world.entities[entity].cells[Layout::kPresence]) == 0) {
      world.readers.edit(reader).end = Reader::End::kPartRemoved;
    }
    frame.locals.emplace_back(participant);
  }
  if (world.readers[reader].end != Reader::End::kNotYet) return 0;
  const Definition& process = *candidate.process;
  if (candidate.entity != kNone && process.until) return 1 - truth(evaluator, *process.until, std::move(frame));
  return truth(evaluator, *process.when, std::move(frame));
}

double goal_value(World& world, Evaluator& evaluator, int reader) {
  const Entity& entity = world.entities[world.readers[reader].entity];
  const Layout::Item& goal = item_of(world, reader);
  if (world.cells[entity.cells[goal.offset + 1]].value() != 0) return 0;
  for (const int index : entity.layout->scopes[0].triggers) {
    const Layout::Item& other = entity.layout->items[index];
    const bool comes_first = other.member->kind == Member::Kind::kGoal && other.member->name.word == goal.member->text;
    if (comes_first && evaluator.structural(entity.cells[other.offset + 1]) == 0) return 0;
  }
  return truth(evaluator, *goal.member->condition, frame_for(world, reader));
}

double landmark_side(World& world, Evaluator& evaluator, int reader) {
  const Layout::Item& item = item_of(world, reader);
  const int entity = world.readers[reader].entity;
  const Landmark& landmark = item.member->landmarks[world.readers[reader].count];
  Frame frame = frame_for(world, reader);
  try {
    const Value value =
        evaluator.read({entity, &world.entities[entity].layout->entries[item.entry]}, item.member->location);
    const Term level = evaluator.evaluate(*landmark.value, frame).scalar();
    return evaluator.freeze(evaluator.compare(value.scalar(), level));
  } catch (const Missing&) {
    return kUnseen;
  }
}

double value_of(World& world, Evaluator& evaluator, int reader) {
  const Reader& record = world.readers[reader];
  switch (record.kind) {
    case Kind::kCandidate:
      return candidacy(world, evaluator, reader);
    case Kind::kGoal:
      return goal_value(world, evaluator, reader);
    case Kind::kLandmark:
      return landmark_side(world, evaluator, reader);
    case Kind::kWait:
      return record.expression != nullptr && record.end == Reader::End::kNotYet
                 ? truth(evaluator, *record.expression, *record.frame)
                 : 0;
    default:
      return truth(evaluator, *item_of(world, reader).member->condition, frame_for(world, reader),
                   record.kind == Kind::kInvariant ? 1 : 0);
  }
}

}  // namespace

void evaluate(World& world, int reader) {
  const Kind kind = world.readers[reader].kind;
  // A reader can be removed while it is stale, and its place taken by a watch or a body.
  if (kind == Kind::kFree || kind == Kind::kWatch || kind == Kind::kBody) return;
  if (kind == Kind::kOn || kind == Kind::kRamp || kind == Kind::kHold || world.readers[reader].asleep) return;
  ++world.work;
  if (kind == Kind::kGrip) return remove_grip(world, reader);
  if (kind == Kind::kBinding) return update_binding(world, reader);
  if (kind == Kind::kRules) return apply_rules(world, reader);
  if ((kind == Kind::kEvery || kind == Kind::kTransition) && !item_of(world, reader).member->condition) {
    if (world.readers[reader].due == kInfinity && !world.readers[reader].rung) set_timer(world, reader);
  } else {
    Evaluator evaluator(world, Evaluator::Purpose::kCondition);
    const double value = value_of(world, evaluator, reader);
    world.readers.edit(reader).value = value;
    // Its block may read solved values, even if the condition came true without looking at any.
    if (kind == Kind::kWhen && item_of(world, reader).member->condition->variability == Variability::kSolved) {
      evaluator.dependencies().tainted = true;
    }
    depend(world, reader, std::move(evaluator.dependencies()));
  }
  if (is_due(world, reader)) world.agenda.alert.push_back(reader);
}

bool is_due(const World& world, int reader) {
  const Reader& record = world.readers[reader];
  if (record.asleep) return false;
  if (is_optional(world, reader)) return record.rung || record.value != record.acted;
  switch (record.kind) {
    case Kind::kBranch:
    case Kind::kWhen:
    case Kind::kLandmark:
      return record.value != record.acted;
    case Kind::kTransition:
      return (record.rung || record.value != 0) && !is_idle_transition(world, reader);
    case Kind::kEvery:
      return record.rung;
    case Kind::kInvariant:
      return record.value == 0;
    case Kind::kGoal:
    case Kind::kWait:
      return record.value != 0;
    case Kind::kCandidate:
      return record.end != Reader::End::kNotYet || (record.value != 0) != (record.entity != kNone);
    default:
      return false;
  }
}

}  // namespace isqs
