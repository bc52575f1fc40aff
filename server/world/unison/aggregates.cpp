// Aggregates, and the search for neighbours.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "world/unison/reckoner.hpp"

namespace isqs::unison {
namespace {

constexpr int kMostTurns = 1 << 20;

bool are_same(const Column& a, const Column& b) {
  if (a.is_uniform() || b.is_uniform()) return a.numbers == b.numbers && a.number == b.number;
  return a.level == b.level && (a.numbers == b.numbers || std::equal(a.numbers, a.numbers + a.level->count, b.numbers));
}

bool are_same(const std::optional<std::pair<Bundle, Column>>& a, const std::optional<std::pair<Bundle, Column>>& b) {
  if (!a || !b) return !a && !b;
  if (a->first.size() != b->first.size() || !are_same(a->second, b->second)) return false;
  for (int i = 0; i < a->first.size(); ++i) {
    if (!are_same(a->first[i], b->first[i])) return false;
  }
  return true;
}

/// Each sum is a chain of additions that wait for each other, so several go side by side.
template <int kWidth>
void add_up(const Level& level, const double* const* terms, double* const* totals) {
  for (int outer = 0; outer < level.outer->count; ++outer) {
    std::array<double, kWidth> sums{};
    for (int lane = level.starts[outer]; lane < level.starts[outer + 1]; ++lane) {
#pragma GCC unroll 3
      for (int i = 0; i < kWidth; ++i) sums[i] += terms[i][lane];
    }
    for (int i = 0; i < kWidth; ++i) totals[i][outer] = sums[i];
  }
}

}  // namespace

Bundle Reckoner::aggregate(const Expression& expression, Locals& locals) {
  const Iteration& iteration = expression.iteration;
  if (before_instant_ && iteration.instances_of != nullptr) throw Unfit{};
  const Turns& turns = turns_of(iteration, locals);
  const Expression* filter = expression.operands.size() > 1 ? expression.operands[1].get() : nullptr;
  if (iteration.vicinity) filter = filter == iteration.vicinity->test.get() ? nullptr : filter->operands[1].get();

  const Mask* const outer = mask_;
  const Column active = outer == turns.made_in ? Column{1} : outer->active;
  mask_ = &masks_.emplace_back(Mask{&turns.level, space_.lift(active, turns.level), outer, &turns.mask});
  if (outer == turns.made_in) mask_ = &turns.mask;
  Column kept;
  std::optional<Bundle> values;
  if (turns.level.count > 0 && Workspace::any(mask_->active)) {
    locals.bind(iteration.local, turns.keys);
    kept = filter != nullptr ? evaluate(*filter, locals).scalar : Column{1};
    kept.motion = Motion::kStill;
    where(kept, [&] { values = evaluate(*expression.operands[0], locals); });
  }
  mask_ = outer;

  switch (expression.aggregate) {
    case Aggregate::kSum:
      if (values) return sums(turns.level, *values, kept);
      if (expression.type.size < 0) throw Unfit{};
      return expression.type.size == 0 ? Bundle() : Bundle(columns(expression.type.size));
    case Aggregate::kCount:
      return values ? sums(turns.level, *values, kept) : Bundle();
    case Aggregate::kAny:
      return values ? apply(Op::kLess, {0}, sums(turns.level, *values, kept).scalar) : Column{0};
    case Aggregate::kAll:
      return values ? apply(Op::kEqual, sums(turns.level, negated(values->scalar), kept).scalar, {0}) : Column{1};
    default:
      return extreme(expression, turns, values.value_or(Bundle()).scalar, values ? kept : Column{0});
  }
}

/// `list` writes the keys of one outer lane, and gives how many they are.
template <class List>
Reckoner::Turns& Reckoner::add_turns(int most_each, List list) {
  const Level& outer = *mask_->level;
  const Column active = space_.lift(mask_->active, outer);
  auto* starts = space_.take<int>(outer.count + 1);
  thread_local std::vector<int> keys;
  int count = 0;
  for (int lane = 0; lane < outer.count; ++lane) {
    starts[lane] = count;
    if (count + most_each > kMostTurns) throw TooWide{};
    if (std::ssize(keys) < count + most_each + Grid::kSpare) keys.resize(count + most_each + Grid::kSpare);
    if (active[lane] != 0) count += list(lane, keys.data() + count);
  }
  starts[outer.count] = count;
  auto* places = space_.take<int>(count);
  std::copy_n(keys.begin(), count, places);
  // Most lanes have few turns, and to write too many costs less than to stop at the right one.
  constexpr int kAtOnce = 16;
  auto* parents = space_.take<int>(count + kAtOnce);
  for (int lane = 0; lane < outer.count; ++lane) {
    for (int at = starts[lane]; at < starts[lane + 1]; at += kAtOnce) std::fill_n(parents + at, kAtOnce, lane);
  }
  Turns& turns = turns_.emplace_back();
  turns.level = {.count = count, .outer = &outer, .depth = outer.depth + 1, .starts = starts, .parents = parents};
  turns.mask = {.level = &turns.level, .outer = mask_};
  turns.holder = {.level = &turns.level, .places = places};
  turns.made_in = mask_;
  return turns;
}

Reckoner::Turns& Reckoner::turns_of(const Iteration& iteration, Locals& locals) {
  if (iteration.vicinity) {
    const Bundle centre = numbers(*iteration.vicinity->centre, locals);
    return instances(*iteration.instances_of, std::pair(centre, numbers(*iteration.vicinity->radius, locals).scalar));
  }
  if (iteration.instances_of != nullptr) return instances(*iteration.instances_of, std::nullopt);

  const Level& outer = *mask_->level;
  const Column from = space_.lift(numbers(*iteration.from, locals).scalar, outer);
  const Column to = space_.lift(numbers(*iteration.to, locals).scalar, outer);
  constexpr int kLongest = 4096;
  Turns& turns = add_turns(kLongest, [&](int lane, int* keys) {
    const double count = std::max(to[lane] - from[lane] + 1, 0.0);
    if (from[lane] != std::round(from[lane]) || to[lane] != std::round(to[lane]) || count > kLongest ||
        std::fabs(from[lane]) > kMostTurns) {
      throw Unfit{};
    }
    std::iota(keys, keys + static_cast<int>(count), static_cast<int>(from[lane]));
    return static_cast<int>(count);
  });
  auto* keys = space_.take<double>(turns.level.count);
  std::copy_n(turns.holder.places, turns.level.count, keys);
  turns.keys = Column{.level = &turns.level, .numbers = keys};
  return turns;
}

Reckoner::Turns& Reckoner::instances(const Definition& type, const std::optional<std::pair<Bundle, Column>>& ball) {
  for (Turns& made : turns_) {
    if (made.type == &type && made.level.outer == mask_->level && mask_->lies_within(made.made_in) &&
        are_same(made.ball, ball)) {
      return made;
    }
  }
  std::shared_ptr<Roster>& kept = pass_.populations[&type];
  if (!kept) kept = pass_.rosters.of(world_, type);
  Roster& roster = *kept;
  const auto list_all = [&](int /*lane*/, int* places) {
    std::iota(places, places + roster.size(), 0);
    return roster.size();
  };
  Turns* turns = nullptr;
  if (ball && roster.size() > 0) {
    const Level& outer = *mask_->level;
    const Column radius = space_.lift(ball->second, outer);
    const Column active = space_.lift(mask_->active, outer);
    double widest = 0;
    for (int lane = 0; lane < outer.count; ++lane) widest = std::max(widest, active[lane] != 0 ? radius[lane] : 0);
    const Grid& grid = grid_of(roster, widest, ball->first.size());
    std::array<Column, 3> centre;
    for (int i = 0; i < ball->first.size(); ++i) centre[i] = space_.lift(ball->first[i], outer);
    turns = &add_turns(roster.size(), [&](int lane, int* places) {
      return grid.find({centre[0][lane], centre[1][lane], centre[2][lane]}, radius[lane], places);
    });
  } else {
    turns = &add_turns(roster.size(), list_all);
  }
  turns->type = &type;
  turns->ball = ball;
  turns->holder.roster = &roster;
  turns->keys.holder = &turns->holder;
  return *turns;
}

const Grid& Reckoner::grid_of(Roster& roster, double radius, int dimensions) {
  if (dimensions > 3) throw Unfit{};
  const std::pair<const Roster*, double> key(&roster, spacing_for(radius));
  if (const auto found = pass_.grids.find(key); found != pass_.grids.end()) return found->second;
  const Level& everybody = lone_levels_.emplace_back(Level{.count = roster.size()});
  Holder holder{.roster = &roster, .level = &everybody};
  const Mask* const outer = std::exchange(mask_, &masks_.emplace_back(Mask{&everybody}));
  const Bundle position = member_of(holder, "position");
  mask_ = outer;
  if (position.size() != dimensions) throw Unfit{};
  std::vector<Point3> points(roster.size());
  for (int i = 0; i < dimensions; ++i) {
    if (!Workspace::is_finite(position[i])) throw Unfit{};
    for (int part = 0; part < roster.size(); ++part) points[part][i] = position[i][part];
  }
  return pass_.grids.try_emplace(key, points, key.second).first->second;
}

Bundle Reckoner::sums(const Level& level, const Bundle& values, const Column& kept) {
  const std::span<Column> results = columns(values.size());
  for (int first = 0; first < values.size(); first += 3) {
    const int width = std::min(values.size() - first, 3);
    std::array<const double*, 3> terms{};
    std::array<double*, 3> totals{};
    for (int i = 0; i < width; ++i) {
      const Column& value = values[first + i];
      const Column term = space_.lift(kept.is(1) ? value : apply(Op::kSelect, kept, value, {0}), level);
      terms[i] = term.numbers;
      if (term.is_uniform()) {
        auto* spread = space_.take<double>(level.count);
        std::fill_n(spread, level.count, term.number);
        terms[i] = spread;
      }
      totals[i] = space_.take<double>(level.outer->count);
      results[first + i] = {.level = level.outer, .numbers = totals[i], .motion = value.motion};
    }
    (width == 3 ? add_up<3> : width == 2 ? add_up<2> : add_up<1>)(level, terms.data(), totals.data());
  }
  return values.is_vector ? Bundle(results) : Bundle(results.front());
}

Column Reckoner::extreme(const Expression& expression, const Turns& turns, const Column& values, const Column& kept) {
  const Aggregate kind = expression.aggregate;
  const bool wants_key = kind == Aggregate::kArgmin || kind == Aggregate::kArgmax;
  const bool wants_least = kind == Aggregate::kMin || kind == Aggregate::kArgmin;
  if (wants_key && values.motion != Motion::kStill && !no_event_) throw Unfit{};
  const Level& level = turns.level;
  const Column all = space_.lift(values, level);
  const Column counts = space_.lift(kept, level);
  const Column active = space_.lift(mask_->active, *level.outer);
  const auto key_of = [&](int lane) {
    return turns.type != nullptr ? turns.holder.roster->references()[turns.holder.places[lane]]
                                 : turns.keys.scalar[lane];
  };
  auto* results = space_.take<double>(level.outer->count);
  for (int outer = 0; outer < level.outer->count; ++outer) {
    int chosen = kNone;
    for (int lane = level.starts[outer]; lane < level.starts[outer + 1] && active[outer] != 0; ++lane) {
      if (counts[lane] == 0) continue;
      if (std::isnan(all[lane])) throw Unfit{};
      if (chosen == kNone || (wants_least ? all[lane] < all[chosen] : all[lane] > all[chosen])) chosen = lane;
    }
    if (chosen == kNone && active[outer] != 0 && !(wants_key && turns.type != nullptr)) throw Unfit{};
    results[outer] = chosen == kNone ? 0 : wants_key ? key_of(chosen) : all[chosen];
  }
  return {.level = level.outer, .numbers = results, .motion = wants_key ? Motion::kStill : values.motion};
}

}  // namespace isqs::unison
