#include "world/observe.hpp"

#include <algorithm>
#include <cmath>

#include "language/check.hpp"
#include "language/role.hpp"
#include "solver/root.hpp"
#include "world/describe.hpp"
#include "world/evaluator.hpp"

namespace isqs {
namespace {

// The solution is a cubic between two horizons, so a condition on it changes seldom.
constexpr int kLooks = 16;

std::optional<Place> place_of(const World& world, VariableId variable, double time) {
  const int entity = entity_of(world, static_cast<double>(variable.owner));
  if (entity == kNone || variable.entry < 0 || variable.entry >= std::ssize(world.entities[entity].layout->entries)) {
    return std::nullopt;
  }
  const Place place{entity, &world.entities[entity].layout->entries[variable.entry]};
  try {
    if (variable.onlooker && !Evaluator(world, time).is_in_sight(place, *variable.onlooker)) return std::nullopt;
  } catch (const Failure&) {
    return std::nullopt;
  }
  return place;
}

struct Look {
  double time = 0;
  bool holds = false;
  std::vector<double> margins;
};

Look look_at(const World& world, const Script& condition, double time) {
  Evaluator evaluator(world, time);
  evaluator.compare_all();
  Frame frame = frame_of(world, condition.role);
  try {
    const bool holds = evaluator.holds(*condition.expression, frame);
    return {time, holds, evaluator.margins()};
  } catch (const Failure&) {
    return {.time = time};
  }
}

/// Where the parabolas through three evenly spaced looks turn: only there can a condition hold between them.
std::vector<double> turning_times(const Look& before, const Look& middle, const Look& after) {
  std::vector<double> times;
  for (std::size_t i = 0; i < std::min({before.margins.size(), middle.margins.size(), after.margins.size()}); ++i) {
    const double bend = before.margins[i] - 2 * middle.margins[i] + after.margins[i];
    const double shift = (before.margins[i] - after.margins[i]) / (2 * bend);
    if (std::fabs(shift) < 1) times.push_back(middle.time + shift * (after.time - middle.time));
  }
  std::ranges::sort(times);
  return times;
}

}  // namespace

Reading reading_of(const World& world, const Value& value, const Type& type) {
  Reading reading;
  // Adding zero turns -0 into 0.
  for (const Term& term : value.terms()) reading.numbers.push_back(term.number + 0.0);
  if (value.is_vector()) return reading;
  if (type.kind == Type::Kind::kText) reading.text = world.library->text_of(value.number());
  if (type.kind == Type::Kind::kEnum)
    reading.text = type.enumeration->values.at(static_cast<std::size_t>(value.number()));
  if (type.kind >= Type::Kind::kPart) reading.text = path_of(world, entity_of(world, value.number()));
  return reading;
}

Frame frame_of(const World& world, const Role* role) {
  Frame frame;
  if (role == nullptr || !role->actor) return frame;
  try {
    frame.actor = Evaluator(world, world.time).number(*role->actor, frame);
  } catch (const Failure&) {
    frame.actor = 0;
  }
  frame.as_actor = !sees_everything(role);
  return frame;
}

Result<Reading> read(const World& world, const Script& expression, double time) {
  try {
    Frame frame = frame_of(world, expression.role);
    const Value value = Evaluator(world, time).numbers(*expression.expression, frame);
    return reading_of(world, value, expression.expression->type);
  } catch (const Missing&) {
    return Reading{};
  } catch (const Failure& failure) {
    return failure.error();
  }
}

std::optional<Place> place_in_force(const World& world, VariableId variable, double time) {
  const std::optional<Place> place = place_of(world, variable, time);
  if (!place) return std::nullopt;
  const Entity& holder = world.entities[place->entity];
  const auto exists = [&](int item) { return is_in_force(world, holder, holder.layout->items[item].scope); };
  return std::ranges::any_of(place->entry->items, exists) ? place : std::nullopt;
}

Reading read(const World& world, VariableId variable, double time) {
  const std::optional<Place> place = place_in_force(world, variable, time);
  if (!place) return {};
  try {
    Evaluator evaluator(world, time);
    Value value = evaluator.read(*place, {}, variable.onlooker.value_or(0));
    for (Term& term : value.terms()) {
      term = {evaluator.freeze(term)};
      if (!std::isfinite(term.number)) return {};
    }
    return reading_of(world, value, place->entry->declaration->type);
  } catch (const Failure&) {
    return {};
  }
}

std::optional<double> first_time(const World& world, const Script& condition, double from, double to) {
  const auto margin = [&](double time) { return look_at(world, condition, time).holds ? -1.0 : 1.0; };
  std::vector<Look> looks{look_at(world, condition, from)};
  if (looks.front().holds) return from;
  if (!(to > from) || !std::isfinite(to)) return std::nullopt;
  for (int i = 1; i <= kLooks && !looks.back().holds; ++i) {
    looks.push_back(look_at(world, condition, i == kLooks ? to : from + (to - from) * i / kLooks));
  }
  for (std::size_t i = 1; i + 1 < looks.size(); ++i) {
    for (const double time : turning_times(looks[i - 1], looks[i], looks[i + 1])) {
      if (time > looks[i - 1].time && time < looks[i + 1].time && margin(time) < 0)
        return find_root(looks[i - 1].time, time, margin);
    }
  }
  if (!looks.back().holds) return std::nullopt;
  return find_root(looks[looks.size() - 2].time, looks.back().time, margin);
}

QualitativeValue qualitative(const World& world, VariableId variable) {
  return qualitative(world, variable, world.time);
}

QualitativeValue qualitative(const World& world, VariableId variable, double time) {
  QualitativeValue result;
  const std::optional<Place> place = place_of(world, variable, time);
  if (!place || place->entry->is_vector) return result;
  try {
    Evaluator evaluator(world, time);
    const Term term = evaluator.read(*place, {}, variable.onlooker.value_or(0)).scalar();
    const double value = evaluator.freeze(term);
    result.trend = static_cast<Trend>(static_cast<int>(evaluator.trend(term).number));
    const double band =
        evaluator.band(term) * (result.trend == Trend::kSteady ? kSettledBands : 1) + 8 * kEpsilon * std::fabs(value);
    std::vector<LandmarkValue> landmarks = landmarks_of(world, *place);
    if (std::ranges::count(landmarks, 0.0, &LandmarkValue::value) == 0) landmarks.push_back({"zero", 0});
    for (const LandmarkValue& landmark : landmarks) {
      if (std::fabs(value - landmark.value) <= band) return {.at = landmark, .trend = result.trend};
      if (landmark.value < value && (!result.below || landmark.value > result.below->value)) result.below = landmark;
      if (landmark.value > value && (!result.above || landmark.value < result.above->value)) result.above = landmark;
    }
    return result;
  } catch (const Failure&) {
    return {};
  }
}

}  // namespace isqs
