// Names, calls and lanes.

#include "world/unison/reckoner.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

namespace isqs::unison {
namespace {

// Below the evaluator's limits, so that it is the one to refuse.
constexpr int kDeepestTerm = 190;
constexpr std::int64_t kMostTerms = 2'000'000;

}  // namespace

bool Mask::lies_within(const Mask* other) const {
  for (const Mask* mask = this; mask != nullptr; mask = mask->outer) {
    if (mask == other || mask->base == other) return true;
  }
  return other == nullptr;
}

Reckoner::Reckoner(Pass& pass, int first, std::span<std::uint64_t> streams)
    : pass_(pass),
      world_(pass.world),
      streams_(streams),
      lanes_{.count = static_cast<int>(streams.size())},
      self_{.roster = &pass.roster, .level = &lanes_, .first = first},
      mask_(&masks_.emplace_back(Mask{&lanes_})),
      sound_lanes_(lanes_.count) {}

Bundle Reckoner::evaluate(const Expression& expression, Locals& locals) {
  if (++depth_ > kDeepestTerm || ++steps_ > kMostTerms) throw Unfit{};
  const Bundle value = dispatch(expression, locals);
  --depth_;
  return value;
}

Bundle Reckoner::dispatch(const Expression& expression, Locals& locals) {
  using Kind = Expression::Kind;
  switch (expression.kind) {
    case Kind::kNumber:
    case Kind::kNone:
      return Column{expression.number};
    case Kind::kText:
      return Column{world_.library->number_of(expression.name)};
    case Kind::kTime:
      return Column{.number = world_.time, .motion = Motion::kWithTime};
    case Kind::kSelf:
    case Kind::kLocal: {
      const Bundle value = argument(expression, locals);
      return value.holder != nullptr ? reference(*value.holder) : value;
    }
    case Kind::kMember:
      return member(expression, locals);
    case Kind::kVector: {
      const std::span<Column> elements = columns(static_cast<int>(expression.operands.size()));
      for (std::size_t i = 0; i < elements.size(); ++i) elements[i] = evaluate(*expression.operands[i], locals).scalar;
      return Bundle(elements);
    }
    case Kind::kElement:
      return element(expression, locals);
    case Kind::kOperator:
      return operation(expression, locals);
    case Kind::kCall: {
      Locals inner{.self = locals.self};
      inner.values.reserve(expression.operands.size());
      for (const ExpressionPtr& operand : expression.operands) inner.values.push_back(argument(*operand, locals));
      return evaluate(*expression.function->body, inner);
    }
    case Kind::kIs: {
      if (before_instant_) throw Unfit{};
      const Holder& holder = holder_of(*expression.operands[0], locals);
      return pick(holder, holder.roster->in_mode(world_, pass_.rosters, expression.name));
    }
    case Kind::kAggregate:
      return aggregate(expression, locals);
    default:
      throw Unfit{};
  }
}

Bundle Reckoner::numbers(const Expression& expression, Locals& locals) {
  Bundle value = evaluate(expression, locals);
  if (value.is_vector) {
    const std::span<Column> copy = columns(value.size());
    std::ranges::copy(value.elements, copy.begin());
    value.elements = copy;
  }
  for (Column& column : value.is_vector ? value.elements : std::span(&value.scalar, 1)) {
    column.motion = Motion::kStill;
    if (!Workspace::is_finite(column)) expect_nowhere(negated(apply(Op::kLess, apply(Op::kAbs, column), {kInfinity})));
  }
  return value;
}

int Reckoner::whole(const Expression& expression, Locals& locals) {
  const Column value = numbers(expression, locals).scalar;
  if (!value.is_uniform() || value.number != std::round(value.number) || std::fabs(value.number) > 1e6) throw Unfit{};
  return static_cast<int>(value.number);
}

std::span<Column> Reckoner::columns(int count) {
  const std::span made(space_.take<Column>(count), count);
  std::ranges::uninitialized_default_construct(made);
  return made;
}

Column Reckoner::narrowed(const Column& condition) {
  Column active = mask_->active.is(1) ? condition
                  : condition.is(1)   ? mask_->active
                                      : apply(Op::kMin, mask_->active, condition);
  active.motion = Motion::kStill;
  return active;
}

void Reckoner::expect_nowhere(const Column& condition) {
  if (Workspace::any(narrowed(condition))) throw Unfit{};
}

void Reckoner::give_up_where(const Column& condition) {
  const Column lost = space_.lift(narrowed(condition), *mask_->level);
  const Level* level = mask_->level;
  int lane = 0;
  while (lane < level->count && lost[lane] == 0) ++lane;
  if (lane == level->count) return;
  for (; level->outer != nullptr; level = level->outer) lane = level->parents[lane];
  if (level != &lanes_) throw Unfit{};
  sound_lanes_ = std::min(sound_lanes_, lane);
}

Column Reckoner::draw() {
  if (mask_->level != &lanes_ || world_.choices) throw Unfit{};
  auto* numbers = space_.take<double>(lanes_.count);
  for (int lane = 0; lane < lanes_.count; ++lane) numbers[lane] = active()[lane] != 0 ? draw_random(streams_[lane]) : 0;
  return {.level = &lanes_, .numbers = numbers};
}

Column Reckoner::pick(const Holder& holder, const std::vector<double>& numbers, bool uniform) {
  if (uniform || holder.level == nullptr) return {numbers.front()};
  if (holder.places != nullptr) return space_.gather(numbers.data(), holder.places, *holder.level);
  return {.level = holder.level, .numbers = numbers.data() + holder.first};
}

// Parts are mostly wanted for their members, so their references are not picked until they are needed.
Bundle Reckoner::argument(const Expression& expression, Locals& locals) {
  if (expression.kind == Expression::Kind::kLocal)
    return expression.index < std::ssize(locals.values) ? locals.values[expression.index] : Bundle();
  if (expression.kind != Expression::Kind::kSelf) return evaluate(expression, locals);
  Bundle self;
  self.holder = locals.self;
  return self;
}

Bundle Reckoner::reference(Holder& holder) {
  if (!holder.references) holder.references = pick(holder, holder.roster->references());
  Bundle parts = *holder.references;
  parts.holder = &holder;
  return parts;
}

Holder& Reckoner::holder_of(const Expression& expression, Locals& locals) {
  const Bundle parts = argument(expression, locals);
  if (parts.holder != nullptr) return *parts.holder;
  for (auto& [known, mask, holder] : holders_) {
    if (known.numbers == parts.scalar.numbers && known.number == parts.scalar.number && mask_->lies_within(mask))
      return holder;
  }
  if (parts.scalar.is_uniform()) {
    Roster& roster = own_rosters_.emplace_back(world_, std::vector{parts.scalar.number});
    return std::get<Holder>(holders_.emplace_back(parts.scalar, nullptr, Holder{&roster}));
  }
  const Level& level = *mask_->level;
  const Column references = space_.lift(parts.scalar, level);
  const Column active = space_.lift(mask_->active, level);
  std::vector<double> distinct;
  for (int lane = 0; lane < level.count; ++lane) {
    if (active[lane] != 0) distinct.push_back(references[lane]);
  }
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  auto* places = space_.take<int>(level.count);
  for (int lane = 0; lane < level.count; ++lane) {
    places[lane] = active[lane] == 0
                       ? 0
                       : static_cast<int>(std::ranges::lower_bound(distinct, references[lane]) - distinct.begin());
  }
  Roster& roster = own_rosters_.emplace_back(world_, std::move(distinct));
  return std::get<Holder>(holders_.emplace_back(parts.scalar, mask_, Holder{&roster, &level, 0, places}));
}

Bundle Reckoner::member(const Expression& expression, Locals& locals) {
  Holder& holder = holder_of(*expression.operands[0], locals);
  if (expression.operands.size() == 1) return member_of(holder, expression.name);
  std::string key = expression.name;
  for (const ExpressionPtr& index : std::span(expression.operands).subspan(1)) {
    if (index->type.kind == Type::Kind::kText) throw Unfit{};
    key += "[" + std::to_string(whole(*index, locals)) + "]";
  }
  return member_of(holder, key);
}

// Each part sees what those before it have assigned, so lanes cannot go side by side if one reads that of another.
void Reckoner::expect_unassigned(const Roster& roster, const std::string& name) {
  if (before_instant_ || !pass_.assigned.contains(name) || pass_.strangers.contains(&roster)) return;
  const auto runs_it = [this](double part) { return std::ranges::binary_search(pass_.roster.references(), part); };
  if (std::ranges::any_of(roster.references(), runs_it)) throw Unfit{};
  if (std::ranges::any_of(pass_.populations, [&](const auto& entry) { return entry.second.get() == &roster; }))
    pass_.strangers.insert(&roster);
}

Bundle Reckoner::member_of(Holder& holder, const std::string& name) {
  for (const Holder::Memo& memo : holder.memos) {
    if (memo.name != name || memo.before != before_instant_ || !mask_->lies_within(memo.mask)) continue;
    if (memo.is_defined && no_event_) continue;
    heeded_.insert(heeded_.end(), memo.heeded.begin(), memo.heeded.end());
    return memo.value;
  }
  const Field& field = holder.roster->field(world_, pass_.rosters, name, before_instant_);
  Holder::Memo memo{.name = name, .before = before_instant_, .is_defined = field.is_defined};
  const auto heeded_before = std::ssize(heeded_);
  if (field.is_defined) {
    memo.value = definition(holder, *field.declaration->value, memo);
    if (no_event_) return memo.value;
  } else {
    if (&holder == &self_) {
      heeded_.push_back(&field);
    } else {
      expect_unassigned(*holder.roster, name);
    }
    const std::span<Column> elements = columns(static_cast<int>(field.numbers.size()));
    for (std::size_t i = 0; i < elements.size(); ++i) {
      elements[i] = pick(holder, field.numbers[i], field.uniform[i]);
      elements[i].motion = field.motion;
    }
    memo.value = field.is_vector ? Bundle(elements) : Bundle(elements.front());
  }
  memo.heeded.assign(heeded_.begin() + heeded_before, heeded_.end());
  return holder.memos.emplace_back(std::move(memo)).value;
}

// It is worked out on its holder's level, however deep in aggregates it is asked for.
Bundle Reckoner::definition(Holder& holder, const Expression& value, Holder::Memo& memo) {
  const Mask* const asked_in = mask_;
  if (holder.level == nullptr) {
    mask_ = &masks_.emplace_back(Mask{&lone_levels_.emplace_back(Level{.count = 1})});
  } else {
    while (mask_->level != holder.level) mask_ = mask_->outer;
    memo.mask = mask_;
  }
  Locals locals{.self = &holder};
  Bundle result = evaluate(value, locals);
  mask_ = asked_in;
  if (holder.level != nullptr) return result;
  const std::span<Column> elements = columns(result.size());
  for (int i = 0; i < result.size(); ++i) elements[i] = {.number = result[i][0], .motion = result[i].motion};
  return result.is_vector ? Bundle(elements) : Bundle(elements.front());
}

void Reckoner::set_own(const std::string& name, const Bundle& value) {
  std::erase_if(self_.memos, [](const Holder::Memo& memo) { return memo.is_defined; });
  for (Holder::Memo& memo : self_.memos) {
    if (memo.name == name && !memo.before) memo.value = value;
  }
}

Bundle Reckoner::element(const Expression& expression, Locals& locals) {
  const Column index = numbers(*expression.operands[1], locals).scalar;
  const Bundle vector = evaluate(*expression.operands[0], locals);
  if (index.is_uniform()) {
    if (index.number != std::round(index.number) || index.number < 1 || index.number > vector.size()) throw Unfit{};
    return vector[static_cast<int>(index.number) - 1];
  }
  Column chosen;
  Column found;
  for (int i = 0; i < vector.size(); ++i) {
    const Column is_it = apply(Op::kEqual, index, {i + 1.0});
    chosen = apply(Op::kSelect, is_it, vector[i], chosen);
    found = apply(Op::kAdd, found, is_it);
  }
  expect_nowhere(negated(found));
  return chosen;
}

}  // namespace isqs::unison
