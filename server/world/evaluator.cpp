// Names, calls and aggregates. The operators are in operators.cpp.

#include "world/evaluator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "language/check.hpp"
#include "world/budget.hpp"
#include "world/builder.hpp"
#include "world/locator.hpp"

namespace isqs {
namespace {

// Bounds on the stack, and on the time, that one expression may take.
constexpr int kDeepestExpression = 3000;
constexpr int kDeepestCall = 200;
constexpr std::int64_t kMostSteps = 20'000'000;
constexpr double kLongestRange = 1e7;

std::string quoted_text(Location location) { return fmt::format("`{}`", source_text(location)); }

/// A member that is read straight from its cells, whatever happens to it.
bool names_own_value(const Expression& expression) {
  if (expression.kind != Expression::Kind::kMember || expression.declaration == nullptr) return false;
  const Member::Kind kind = expression.declaration->kind;
  return kind == Member::Kind::kVariable || kind == Member::Kind::kDiscrete || kind == Member::Kind::kPotential;
}

}  // namespace

class Evaluator::Nesting {
 public:
  Nesting(int& depth, int limit, Location location) : depth_(depth) {
    if (depth_ >= limit) {
      throw Failure(Reason::kRecursionLimit, location,
                    fmt::format("this nests more than {} deep; does it depend on itself?", limit));
    }
    ++depth_;
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  int& depth_;
};

Evaluator::Evaluator(World& world, Purpose purpose)
    : world_(world), writable_(&world), purpose_(purpose), time_(world.time), gauge_(world, world.time) {}

Evaluator::Evaluator(const World& world, double time)
    : world_(world), purpose_(Purpose::kValue), time_(time), gauge_(world, time) {}

Value Evaluator::evaluate(const Expression& expression, Frame& frame) {
  if (expression.kind == Expression::Kind::kNumber) return Value(expression.number);
  const Nesting nesting(depth_, kDeepestExpression, expression.location);
  if (++steps_ > kMostSteps) {
    throw Failure(Reason::kLimitExceeded, expression.location, "this expression takes too long to work out");
  }
  Value value = dispatch(expression, frame);
  if (writable_ != nullptr) spend(*writable_, value.size(), expression.location);
  return value;
}

Value Evaluator::dispatch(const Expression& expression, Frame& frame) {
  using Kind = Expression::Kind;
  switch (expression.kind) {
    case Kind::kNumber:
    case Kind::kNone:
      return Value(expression.number);
    case Kind::kText:
      return Value(world_.library->number_of(expression.name));
    case Kind::kTime:
      return term(cells_.graph.time());
    case Kind::kScore:
      return cell(world_.globals.score);
    case Kind::kActor:
      return Value(frame.actor);
    case Kind::kSelf:
      return Value(world_.entities[frame.self].reference);
    case Kind::kScenario:
      return Value(world_.entities[kScenario].reference);
    case Kind::kLocal:
      return expression.index < std::ssize(frame.locals) ? frame.locals[expression.index] : Value();
    case Kind::kMember:
      return member(expression, frame);
    case Kind::kVector: {
      std::vector<Term> elements;
      elements.reserve(expression.operands.size());
      for (const ExpressionPtr& operand : expression.operands) elements.push_back(evaluate(*operand, frame).scalar());
      return Value(std::move(elements));
    }
    case Kind::kElement:
      return element(expression, frame);
    case Kind::kOperator:
      return operation(expression, frame);
    case Kind::kCall:
      return call(expression, frame);
    case Kind::kIs:
      return is_in_mode(expression, frame);
    case Kind::kFact: {
      const Facts::Tuple arguments = tuple(expression, frame);
      return Value(facts(*expression.relation).tuples.contains(arguments) ? 1.0 : 0.0);
    }
    case Kind::kActive:
      return is_active(expression, frame);
    case Kind::kAggregate:
      return aggregate(expression, frame);
  }
  return {};
}

Value Evaluator::numbers(const Expression& expression, Frame& frame) {
  Value value = evaluate(expression, frame);
  for (Term& element : value.terms()) {
    element = {freeze(element)};
    if (!std::isfinite(element.number)) {
      throw Failure(Reason::kOutOfRange, expression.location,
                    quoted_text(expression.location) + " is not a finite number");
    }
  }
  return value;
}

double Evaluator::freeze(Term term) {
  if (term.is_number()) return term.number;
  momentary_ = true;
  if (purpose_ != Purpose::kValue) {
    dependencies_.unwatched = dependencies_.unwatched || varies(term);
    for (const NodeId id : cells_.graph.reachable(term.node)) {
      const Node& leaf = cells_.graph[id];
      if (leaf.op == Op::kKnown) dependencies_.structural.push_back(cells_.knowns[leaf.a]);
    }
  }
  return gauge_.value(cells_, term.node);
}

bool Evaluator::end_reading() {
  steps_ = 0;
  if (momentary_) definitions_.clear();
  return !std::exchange(momentary_, false);
}

double Evaluator::structural(int cell) {
  if (writable_ != nullptr && world_.heeding) writable_->heeded.push_back(cell);
  if (purpose_ != Purpose::kValue) dependencies_.structural.push_back(cell);
  if (reads_ != nullptr) reads_->push_back(cell);
  const Cell& record = world_.cells[cell];
  if (!before_instant_ || record.instant != world_.instant || time_ != world_.time) return record.value();
  dependencies_.used_pre = true;
  return record.before;
}

const Facts& Evaluator::facts(const Relation& relation) {
  structural(world_.globals.first_relation + relation.index);
  const Facts& known = **world_.facts.find(relation.index);
  dependencies_.tainted = dependencies_.tainted || known.tainted;
  return known;
}

int Evaluator::entity(const Expression& expression, Frame& frame) {
  if (expression.kind == Expression::Kind::kSelf) return frame.self;
  const double reference = freeze(evaluate(expression, frame).scalar());
  const int found = entity_of(world_, reference);
  if (found != kNone) return found;
  throw Missing(expression.location,
                quoted_text(expression.location) + (reference == 0 ? " is none" : " no longer exists"));
}

std::string Evaluator::key(const std::string& word, std::span<const ExpressionPtr> indices, Frame& frame) {
  std::string text = word;
  for (const ExpressionPtr& index : indices) {
    const double value = number(*index, frame);
    if (index->type.kind == Type::Kind::kText) {
      text += "[" + quote(world_.library->text_of(value)) + "]";
    } else if (value == std::round(value) && std::fabs(value) < 1e15) {
      text += "[" + std::to_string(static_cast<std::int64_t>(value)) + "]";
    } else {
      throw Failure(Reason::kOutOfRange, index->location,
                    fmt::format("an index must be a whole number, not {}", value));
    }
  }
  return text;
}

int Evaluator::find_added(const std::string& name) {
  const int* part = world_.added.find(name);
  if (part == nullptr) return kNone;
  if (purpose_ != Purpose::kValue) dependencies_.passed.push_back(world_.entities[*part].cells[Layout::kPresence]);
  return *part;
}

const Layout::Entry* Evaluator::find_entry(int holder, const std::string& name) {
  const Layout::Entry* entry = world_.entities[holder].layout->find(name);
  return entry == nullptr && world_.builder != nullptr ? world_.builder->declare_now(holder, name) : entry;
}

Place Evaluator::place(const Expression& member, Frame& frame) {
  const int holder = entity(*member.operands[0], frame);
  const std::string name = key(member.name, std::span(member.operands).subspan(1), frame);
  if (const Layout::Entry* entry = find_entry(holder, name)) return {holder, entry};
  throw Missing(member.location,
                fmt::format("there is no `{}{}{}`", path_of(world_, holder), holder == kScenario ? "" : ".", name));
}

Value Evaluator::member(const Expression& expression, Frame& frame) {
  const int holder = entity(*expression.operands[0], frame);
  const bool indexed = expression.operands.size() > 1;
  const std::string with_indices =
      indexed ? key(expression.name, std::span(expression.operands).subspan(1), frame) : "";
  const std::string& name = indexed ? with_indices : expression.name;

  // A part that a statement added hides the one whose name it took.
  if (holder == kScenario && !world_.added.all().empty()) {
    if (const int part = find_added(name); part != kNone) return Value(world_.entities[part].reference);
  }
  if (const Layout::Entry* entry = find_entry(holder, name)) {
    if (!frame.as_actor || is_in_sight({holder, entry}, frame.actor))
      return read({holder, entry}, expression.location, frame.actor);
    throw Missing(expression.location, quoted_text(expression.location) + " is out of sight");
  }
  const std::vector<Parameter>& participants = world_.entities[holder].layout->definition->participants;
  if (const auto found = std::ranges::find(participants, name, &Parameter::name); found != participants.end()) {
    return Value(world_.entities[holder].participants[found - participants.begin()]);
  }
  if (holder == kScenario) structural(world_.globals.names);
  const std::string message =
      fmt::format("there is no `{}{}{}`", path_of(world_, holder), holder == kScenario ? "" : ".", name);
  // An index that is wrong from the start is a mistake in the text, unless a statement is to add that part.
  if (indexed && writable_ != nullptr && world_.agenda.starting &&
      expression.operands[0]->kind != Expression::Kind::kScenario) {
    throw Failure(Reason::kUnknownName, expression.location, message);
  }
  throw Missing(expression.location, message);
}

bool Evaluator::is_in_sight(Place place, double actor) {
  if (place.entry->declaration->kind != Member::Kind::kSensor) return true;
  const Layout& layout = *world_.entities[place.entity].layout;
  return std::ranges::all_of(place.entry->items, [&](int index) {
    const Layout::Item& item = layout.items[index];
    if (item.scope != 0) {
      const int choice = layout.choices[layout.scopes[item.scope].choice].offset;
      if (structural(world_.entities[place.entity].cells[choice]) != item.scope) return true;
    }
    if (!item.member->condition) return true;
    Frame frame = frame_of(world_, place.entity, item);
    frame.actor = actor;
    try {
      return holds(*item.member->condition, frame);
    } catch (const Missing&) {
      return false;
    }
  });
}

Value Evaluator::read(Place place, Location location, double actor) {
  const Layout::Entry& entry = *place.entry;
  if (world_.builder != nullptr) world_.builder->complete(place);
  if (entry.child != kNone) {
    const Entity& child = world_.entities[world_.entities[place.entity].children[entry.child]];
    if (place.entity == kScenario && purpose_ != Purpose::kValue) {
      dependencies_.passed.push_back(child.cells[Layout::kPresence]);
    }
    return Value(child.reference);
  }
  const Member::Kind kind = entry.declaration->kind;
  if (kind == Member::Kind::kLet || kind == Member::Kind::kSensor) return definition(place, location, actor);

  const Entity& holder = world_.entities[place.entity];
  const auto exists = [&](int item) { return is_in_force(world_, holder, holder.layout->items[item].scope); };
  if (writable_ == nullptr && std::ranges::none_of(entry.items, exists)) {
    throw Missing(location, fmt::format("`{}` is declared in a mode or branch that is not in force", entry.key));
  }
  const auto cells = std::span(holder.cells).subspan(entry.offset, entry.size);
  if (std::ranges::any_of(cells, [&](int id) { return world_.cells[id].has(Cell::kMoving); })) return driven(place);
  const Type::Kind type = entry.declaration->type.kind;
  if (type == Type::Kind::kPart || type == Type::Kind::kPort || type == Type::Kind::kProcess) {
    return Value(structural(cells.front()));
  }
  if (!entry.is_vector) return cell(cells.front());
  std::vector<Term> elements(cells.size());
  std::ranges::transform(cells, elements.begin(), [this](int id) { return cell(id); });
  return Value(std::move(elements));
}

Term Evaluator::cell(int id) {
  const Cell& record = world_.cells[id];
  if (record.has(Cell::kLive)) {
    if (writable_ != nullptr && world_.heeding) writable_->heeded.push_back(id);
    if (reads_ != nullptr) reads_->push_back(id);
    if (before_instant_ && purpose_ != Purpose::kEquation) {
      dependencies_.unwatched = true;
      const bool moved = std::fabs(gauge_.read(id, 0) - record.before) > world_.tolerance * record.scale;
      if (record.instant == world_.instant && record.has(Cell::kKnown) && (moved || purpose_ == Purpose::kValue))
        return {structural(id)};
    }
    if (purpose_ != Purpose::kValue) dependencies_.passed.push_back(id);
    return {0, cells_.unknown(id)};
  }
  if (purpose_ == Purpose::kValue || before_instant_ || record.has(Cell::kSolved)) return {structural(id)};
  dependencies_.passed.push_back(id);
  return {0, cells_.known(id)};
}

Value Evaluator::definition(Place place, Location location, double actor) {
  const bool plainly = !before_instant_ && !no_event_;
  if (const auto found = definitions_.find({place.entity, place.entry, actor});
      plainly && found != definitions_.end()) {
    return found->second;
  }
  const Layout& layout = *world_.entities[place.entity].layout;
  const auto choice_of = [&](int item) {
    const int offset = layout.choices[layout.scopes[layout.items[item].scope].choice].offset;
    return world_.entities[place.entity].cells[offset];
  };
  const std::vector<int>& items = place.entry->items;
  auto chosen = std::ranges::find_if(items, [&](int item) {
    return layout.items[item].scope == 0 || structural(choice_of(item)) == layout.items[item].scope;
  });
  // The block of a transition still sees the mode that it leaves.
  if (chosen == items.end() && purpose_ == Purpose::kValue && writable_ != nullptr) {
    chosen = std::ranges::find_if(items, [&](int item) {
      const Cell& choice = world_.cells[choice_of(item)];
      return choice.instant == world_.instant && (items.size() == 1 || choice.before == layout.items[item].scope);
    });
  }
  if (chosen == items.end()) {
    throw Missing(location, fmt::format("`{}` is declared in a mode or branch that is not in force", place.entry->key));
  }
  Frame frame = frame_of(world_, place.entity, layout.items[*chosen]);
  frame.actor = actor;
  Value value = evaluate(*layout.items[*chosen].member->value, frame);
  if (plainly) definitions_.emplace(std::tuple(place.entity, place.entry, actor), value);
  return value;
}

Value Evaluator::driven(Place place) {
  std::vector<Term> elements;
  for (int i = 0; i < place.entry->size; ++i) {
    const int id = world_.entities[place.entity].cells[place.entry->offset + i];
    if (!world_.cells[id].has(Cell::kMoving)) {
      elements.push_back(cell(id));
      continue;
    }
    if (purpose_ != Purpose::kValue) dependencies_.structural.push_back(id);
    if (reads_ != nullptr) reads_->push_back(id);
    const Reader& driver = world_.readers[world_.cells[id].driver];
    if (driver.kind == Reader::Kind::kBinding) {
      Frame frame = *driver.frame;
      return evaluate(*driver.expression, frame);
    }
    const std::vector<int>& ramp = driver.cells;
    const std::size_t targets = (ramp.size() - 2) / 3;
    const std::size_t target = std::ranges::find(ramp, id) - ramp.begin();
    const Term from = cell(ramp[targets + target]);
    const Term to = cell(ramp[2 * targets + target]);
    const Term began = cell(ramp[3 * targets]);
    const Term share = apply(Op::kDivide, apply(Op::kSubtract, term(cells_.graph.time()), began),
                             apply(Op::kSubtract, cell(ramp.back()), began));
    elements.push_back(apply(Op::kAdd, from, apply(Op::kMultiply, apply(Op::kSubtract, to, from), share)));
  }
  return place.entry->is_vector ? Value(std::move(elements)) : Value(elements.front());
}

// A pattern may have thousands of factors, and what reads one of them must not pay for all or depend on all.
std::optional<std::span<const int>> Evaluator::parameter_cells(const Expression& vector, Frame& frame) {
  if (vector.kind != Expression::Kind::kMember || vector.declaration == nullptr ||
      vector.declaration->kind != Member::Kind::kParameter) {
    return std::nullopt;
  }
  const Place found = place(vector, frame);
  if (found.entry->declaration->kind != Member::Kind::kParameter) return std::nullopt;
  if (world_.builder != nullptr) world_.builder->complete(found);
  return std::span(world_.entities[found.entity].cells).subspan(found.entry->offset, found.entry->size);
}

// An element of a variable depends on that alone, and so has none of the others among its causes.
Value Evaluator::element(const Expression& expression, Frame& frame) {
  const double index = number(*expression.operands[1], frame);
  auto cells = parameter_cells(*expression.operands[0], frame);
  if (!cells && names_own_value(*expression.operands[0]) && world_.builder == nullptr) {
    const auto [holder, entry] = place(*expression.operands[0], frame);
    const Entity& part = world_.entities[holder];
    if (entry->declaration == expression.operands[0]->declaration &&
        part.layout->items[entry->items.front()].scope == 0)
      cells = std::span(part.cells).subspan(entry->offset, entry->size);
  }
  const Value vector = cells ? Value() : evaluate(*expression.operands[0], frame);
  const int size = cells ? static_cast<int>(cells->size()) : vector.size();
  if (index != std::round(index) || index < 1 || index > size) {
    throw Failure(Reason::kOutOfRange, expression.location,
                  fmt::format("there is no element {} in a vector of {}", index, size));
  }
  return cells ? cell((*cells)[static_cast<int>(index) - 1]) : vector[static_cast<int>(index) - 1];
}

Value Evaluator::call(const Expression& expression, Frame& frame) {
  Frame inner{.self = frame.self, .actor = frame.actor, .as_actor = frame.as_actor};
  for (const ExpressionPtr& operand : expression.operands) inner.locals.push_back(evaluate(*operand, frame));
  const Nesting nesting(calls_, kDeepestCall, expression.location);
  return evaluate(*expression.function->body, inner);
}

Term Evaluator::is_in_mode(const Expression& expression, Frame& frame) {
  const int part = entity(*expression.operands[0], frame);
  const Layout& layout = *world_.entities[part].layout;
  const auto mode = layout.scope_of_mode.find(expression.name);
  if (mode == layout.scope_of_mode.end()) return {0};
  const int offset = layout.choices[layout.scopes[mode->second].choice].offset;
  return {structural(world_.entities[part].cells[offset]) == mode->second ? 1.0 : 0.0};
}

std::vector<double> Evaluator::tuple(const Expression& expression, Frame& frame) {
  std::vector<double> values;
  values.reserve(expression.operands.size());
  for (const ExpressionPtr& operand : expression.operands) values.push_back(number(*operand, frame));
  return values;
}

Term Evaluator::is_active(const Expression& expression, Frame& frame) {
  structural(world_.globals.first_population + expression.process->index);
  const std::vector<double> participants = tuple(expression, frame);
  const auto matches = [&](int instance) {
    return participants.empty() || world_.entities[instance].participants == participants;
  };
  return {std::ranges::any_of(instances_of(world_, *expression.process), matches) ? 1.0 : 0.0};
}

std::vector<double> Evaluator::range(const Iteration& iteration, Frame& frame) {
  std::vector<double> values;
  if (iteration.instances_of != nullptr) {
    structural(world_.globals.first_population + iteration.instances_of->index);
    for (const int instance : instances_of(world_, *iteration.instances_of)) {
      values.push_back(world_.entities[instance].reference);
    }
    if (writable_ != nullptr) spend(*writable_, std::ssize(values), iteration.instances_of->location);
    return values;
  }
  const double from = number(*iteration.from, frame);
  const double to = number(*iteration.to, frame);
  if (from != std::round(from) || to != std::round(to) || to - from > kLongestRange) {
    throw Failure(
        to - from > kLongestRange ? Reason::kLimitExceeded : Reason::kOutOfRange, iteration.to->location,
        fmt::format("a `for` runs over at most {:.0f} whole numbers, not from {} to {}", kLongestRange, from, to));
  }
  for (int i = 0; i <= to - from; ++i) values.push_back(from + i);
  if (writable_ != nullptr) spend(*writable_, std::ssize(values), iteration.to->location);
  return values;
}

// A condition has to hear of each instance that comes near, so only a value can leave out those that are far.
std::vector<double> Evaluator::candidates(const Iteration& iteration, Frame& frame) {
  if (!iteration.vicinity || purpose_ != Purpose::kValue || before_instant_ || reads_ != nullptr ||
      world_.builder != nullptr) {
    return range(iteration, frame);
  }
  const Value centre = evaluate(*iteration.vicinity->centre, frame);
  const Term radius = evaluate(*iteration.vicinity->radius, frame).scalar();
  Ball ball{.radius = freeze(radius),
            .moves = varies(radius) || std::ranges::any_of(centre.terms(), [this](Term term) { return varies(term); })};
  for (int i = 0; i < std::min<int>(centre.size(), ball.centre.size()); ++i) ball.centre[i] = freeze(centre[i]);
  std::optional<Nearby> nearby = find_nearby(world_, iteration, ball, time_);
  if (!nearby || (nearby->changes && compares_all_)) return range(iteration, frame);
  momentary_ = momentary_ || nearby->changes;
  structural(world_.globals.first_population + iteration.instances_of->index);
  if (writable_ != nullptr) spend(*writable_, std::ssize(nearby->instances), iteration.vicinity->test->location);
  return std::move(nearby->instances);
}

std::vector<double> Evaluator::turns(const Iteration& iteration, Frame& frame) {
  std::vector<double> values = candidates(iteration, frame);
  if (!iteration.vicinity) return values;
  std::erase_if(values, [&](double instance) {
    frame.bind(iteration.local, Value(instance));
    return !holds(*iteration.vicinity->test, frame);
  });
  return values;
}

Value Evaluator::aggregate(const Expression& expression, Frame& frame) {
  const Aggregate kind = expression.aggregate;
  std::vector<double> keys;
  std::vector<Value> values;
  for (const double key : candidates(expression.iteration, frame)) {
    frame.bind(expression.iteration.local, Value(key));
    if (expression.operands.size() > 1 && expression.operands[1] && !holds(*expression.operands[1], frame)) continue;
    keys.push_back(key);
    values.push_back(evaluate(*expression.operands[0], frame));
  }
  if (kind != Aggregate::kSum && kind != Aggregate::kCount && kind != Aggregate::kAny && kind != Aggregate::kAll) {
    return extreme(expression, keys, values);
  }
  const auto total = [&](int index) {
    std::vector<Term> terms(values.size());
    std::ranges::transform(values, terms.begin(), [&](const Value& value) { return value[index]; });
    if (!std::ranges::all_of(terms, &Term::is_number)) return sum(std::move(terms));
    // In order, as `unison/` adds them.
    Term all;
    for (const Term term : terms) all.number += term.number;
    return all;
  };
  if (kind == Aggregate::kAny) return apply(Op::kLess, {0}, total(0));
  if (kind == Aggregate::kAll) return apply(Op::kEqual, {static_cast<double>(values.size())}, total(0));
  if (expression.type.size == 0) return total(0);
  std::vector<Term> elements(values.empty() ? std::max(expression.type.size, 0) : values.front().size());
  for (int i = 0; i < std::ssize(elements); ++i) elements[i] = total(i);
  return Value(std::move(elements));
}

Term Evaluator::extreme(const Expression& expression, const std::vector<double>& keys,
                        const std::vector<Value>& values) {
  const Aggregate kind = expression.aggregate;
  const bool wants_key = kind == Aggregate::kArgmin || kind == Aggregate::kArgmax;
  if (values.empty()) {
    if (wants_key && expression.iteration.instances_of != nullptr) return {0};
    throw Missing(expression.location, quoted_text(expression.location) + " ranges over nothing");
  }
  Term best = values.front().scalar();
  std::size_t chosen = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (!wants_key) {
      best = apply(kind == Aggregate::kMin ? Op::kMin : Op::kMax, best, values[i].scalar());
    } else if (freeze(compare(values[i].scalar(), best)) == (kind == Aggregate::kArgmin ? -1 : 1)) {
      best = values[i].scalar();
      chosen = i;
    }
  }
  return wants_key ? Term{keys[chosen]} : best;
}

std::vector<NodeId> Evaluator::extract(std::span<const NodeId> roots, Fragment& fragment, Lowered& lowered) const {
  CellGraph own;
  std::vector<NodeId> copies = own.graph.copy(cells_.graph, roots, [&](const Node& leaf) {
    return leaf.op == Op::kKnown ? own.known(cells_.knowns[leaf.a]) : own.unknown(cells_.unknowns[leaf.a], leaf.b);
  });
  fragment.graph = std::move(own.graph);
  fragment.unknowns.assign(own.unknowns.size(), UnknownKind::kKept);
  fragment.knowns = static_cast<int>(own.knowns.size());
  lowered.unknowns = std::move(own.unknowns);
  lowered.knowns = std::move(own.knowns);
  return copies;
}

}  // namespace isqs
