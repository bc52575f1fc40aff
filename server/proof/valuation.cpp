// Names, calls and aggregates. The operators are in operators.cpp.

#include "proof/valuation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "language/diagnostics.hpp"
#include "proof/equations.hpp"
#include "world/choices.hpp"

namespace isqs::proof {
namespace {

using Kind = Expression::Kind;

constexpr int kDeepestExpression = 500;
constexpr int kMostSteps = 200'000;
constexpr int kLongestRange = 10'000;

Quantities exactly(double number) { return {{Rational::meant_by(number)}}; }
Quantities truth(bool holds) { return {{holds ? 1 : 0}}; }

[[noreturn]] void miss(Location location) try {
  refuse(location, "names what may not exist");
} catch (Trouble& trouble) {
  throw Absent{std::move(trouble)};
}

}  // namespace

Context::Context(const Frame& frame) : self(frame.self) {
  locals.reserve(frame.locals.size());
  for (const Value& local : frame.locals) locals.push_back(exactly(local.number()));
}

void Context::bind(int local, Quantities value) {
  if (local >= std::ssize(locals)) locals.resize(local + 1);
  locals[local] = std::move(value);
}

Quantities Valuation::evaluate(const Expression& expression, Context& context) {
  if (depth_ > kDeepestExpression || ++steps_ > kMostSteps) refuse(expression.location, "takes too long to work out");
  const language::Override depth(depth_, depth_ + 1);
  Quantities value = dispatch(expression, context);
  if (value.empty()) refuse(expression.location, "is empty");
  return value;
}

Quantities Valuation::dispatch(const Expression& expression, Context& context) {
  switch (expression.kind) {
    case Kind::kNumber:
    case Kind::kNone:
    case Kind::kActor:
      if (!std::isfinite(expression.number)) break;
      return exactly(expression.number);
    case Kind::kText:
      return exactly(automaton_.world().library->number_of(expression.name));
    case Kind::kTime:
      return {{Form::variable(live(kTime)), true}};
    case Kind::kSelf:
    case Kind::kScenario:
      return exactly(automaton_.entity(expression.kind == Kind::kSelf ? context.self : kScenario).reference);
    case Kind::kLocal:
      return expression.index < std::ssize(context.locals) ? context.locals[expression.index] : truth(false);
    case Kind::kMember:
      return member(expression, context);
    case Kind::kVector: {
      Quantities elements;
      for (const ExpressionPtr& operand : expression.operands) elements.push_back(evaluate(*operand, context).front());
      return elements;
    }
    case Kind::kElement: {
      const Rational index = constant(*expression.operands[1], context);
      const Quantities vector = evaluate(*expression.operands[0], context);
      if (!index.is_whole() || index < 1 || index > static_cast<int>(vector.size()))
        refuse(expression.location, "may be no element");
      return {vector[static_cast<std::size_t>(index.to_double()) - 1]};
    }
    case Kind::kOperator:
      return operation(expression, context);
    case Kind::kCall: {
      Context inner;
      inner.self = context.self;
      for (const ExpressionPtr& operand : expression.operands) inner.locals.push_back(evaluate(*operand, context));
      return evaluate(*expression.function->body, inner);
    }
    case Kind::kIs: {
      const int part = entity(*expression.operands[0], context);
      const auto& modes = automaton_.layout(part).scope_of_mode;
      return truth(modes.contains(expression.name) && moment_.is_in_force(part, modes.at(expression.name)));
    }
    case Kind::kActive:
      return truth(is_active(expression, context));
    case Kind::kAggregate:
      return aggregate(expression, context);
    default:
      break;
  }
  refuse(expression.location, "is not something that proofs follow");
}

Quantities Valuation::freeze(const Expression& expression, Context& context) {
  Quantities value = evaluate(expression, context);
  for (Quantity& quantity : value) {
    if (quantity.moving && purpose_ != Purpose::kStatement && purpose_ != Purpose::kPoint) {
      refuse(expression.location, "changes as time passes");
    }
    quantity = {moment_.value_of(quantity.form)};
  }
  return value;
}

Rational Valuation::constant(const Expression& expression, Context& context) {
  const std::optional<Rational> value = path_.constant(number(expression, context));
  if (!value) refuse(expression.location, "needs to have one value here, and is left open");
  return *value;
}

int Valuation::entity(const Expression& expression, Context& context) {
  if (expression.kind == Kind::kSelf) return context.self;
  const int found = entity_of(automaton_.world(), constant(expression, context).to_double());
  if (found == kNone) miss(expression.location);
  if (automaton_.entity(found).kind == Entity::Kind::kProcess && !moment_.is_present(found)) miss(expression.location);
  return found;
}

Place Valuation::place(const Expression& member, Context& context) {
  const int holder = entity(*member.operands[0], context);
  std::string key = member.name;
  for (const ExpressionPtr& index : std::span(member.operands).subspan(1)) {
    const Rational value = constant(*index, context);
    if (!value.is_whole()) refuse(index->location, "may not be a whole number");
    const bool is_text = index->type.kind == Type::Kind::kText;
    key += "[" + (is_text ? quote(automaton_.world().library->text_of(value.to_double())) : value.text()) + "]";
  }
  return {holder, automaton_.layout(holder).find(key)};
}

Quantities Valuation::member(const Expression& expression, Context& context) {
  const Place found = place(expression, context);
  if (found.entry != nullptr) return read(found, expression.location);
  const std::vector<Parameter>& participants = automaton_.layout(found.entity).definition->participants;
  const auto participant = std::ranges::find(participants, expression.name, &Parameter::name);
  if (participant == participants.end()) miss(expression.location);
  return exactly(automaton_.entity(found.entity).participants[participant - participants.begin()]);
}

Quantities Valuation::read(Place place, Location location) {
  const Layout::Entry& entry = *place.entry;
  const Member::Kind kind = entry.declaration->kind;
  if (entry.child != kNone)
    return exactly(automaton_.entity(automaton_.entity(place.entity).children[entry.child]).reference);
  if (kind == Member::Kind::kLet || kind == Member::Kind::kSensor) return definition(place, location);
  if (entry.declaration->optional) return {pace(automaton_.slot(place), location)};
  if (kind == Member::Kind::kParameter || moment_.making.contains(place.entity)) start(place);
  const Automaton::Source* source = automaton_.source(place);
  if (source != nullptr && source->follows && !moment_.state.values.contains(automaton_.slot(place))) {
    Context context(source->frame);
    return evaluate(*source->value, context);
  }
  Quantities elements;
  elements.reserve(entry.size);
  for (int i = 0; i < entry.size; ++i) elements.push_back(read_slot(place, automaton_.slot(place, i), location));
  return elements;
}

Quantity Valuation::read_slot(Place place, int slot, Location location) {
  const bool in_force = moment_.is_in_force(place);
  const bool is_solved = automaton_.world().cells[slot].has(Cell::kSolved);
  if (is_solved ? in_force && moment_.is_present(place.entity) : moment_.is_ramped(slot)) {
    reads_.insert(slot);
    const Form form = Form::variable(live(slot));
    return {unknowns_ != nullptr ? unknowns_->resolve(form) : form, true};
  }
  const auto found = moment_.state.values.find(slot);
  if (found == moment_.state.values.end() || (!in_force && purpose_ != Purpose::kStatement)) {
    refuse(location, "is read while its mode is not in force");
  }
  return {found->second};
}

Quantity Valuation::pace(int slot, Location location) {
  if (purpose_ != Purpose::kEquation) refuse(location, "reads the pace of a rate");
  if (!moment_.state.values.contains(slot)) {
    const Form value = path_.fresh_between(0, 1);
    moment_.intervals[value.terms().front().first] = {0, 1};
    moment_.drifting[value.terms().front().first] = slot;
    moment_.state.values[slot] = value;
  }
  return {moment_.state.values.at(slot)};
}

Quantities Valuation::definition(Place place, Location location) {
  const Layout& layout = automaton_.layout(place.entity);
  for (const int index : place.entry->items) {
    if (!moment_.is_in_force(place.entity, layout.items[index].scope)) continue;
    Context context(automaton_, {place.entity, &layout.items[index]});
    return evaluate(*layout.items[index].member->value, context);
  }
  miss(location);
}

void Valuation::start(Place place) {
  const Layout::Entry& entry = *place.entry;
  const Automaton::Source* source = automaton_.source(place);
  std::map<int, Form>& values = moment_.state.values;
  if (entry.size == 0 || entry.child != kNone ||
      automaton_.layout(place.entity).items[entry.items.front()].scope != 0 || entry.declaration->optional ||
      values.contains(automaton_.slot(place)) || (source != nullptr && source->follows)) {
    return;
  }
  const language::Override purpose(purpose_, Purpose::kStatement);
  const std::size_t noted = path_.notes().size();
  Context context = source != nullptr ? Context(source->frame) : Context();
  const Quantities given = source != nullptr ? freeze(*source->value, context) : truth(false);
  if (given.size() != 1 && std::ssize(given) != entry.size) refuse(entry.declaration->location, "has another size");

  // A part's start value is replayed as a setting, whatever order the simulator makes them in.
  const auto own = std::remove_if(
      path_.notes().begin() + static_cast<std::ptrdiff_t>(noted), path_.notes().end(), [&](const Path::Note& note) {
        return note.kind == Path::Note::Kind::kDraw && automaton_.entity(place.entity).kind == Entity::Kind::kPart;
      });
  const bool drawn = own != path_.notes().end();
  path_.notes().erase(own, path_.notes().end());
  if (drawn && source->derived) refuse(source->value->location, "mixes an open choice with other parameters");
  for (int i = 0; i < entry.size; ++i) {
    const int slot = automaton_.slot(place, i);
    const auto varied = path_.outlook().box.find(slot);
    const bool is_varied = varied != path_.outlook().box.end();
    const Rational* setting = automaton_.setting(slot);
    values[slot] = is_varied            ? path_.fresh_between(*varied->second.low, *varied->second.high)
                   : setting != nullptr ? Form(*setting)
                                        : element(given, i).form;
    if (is_varied || drawn) {
      path_.note({Path::Note::Kind::kSetting, slot, path_of_cell(automaton_.world(), slot), values[slot]});
    }
    const Cell& cell = automaton_.world().cells[slot];
    if (cell.has(Cell::kDecidesStructure) &&
        !(values[slot].is_constant() && values[slot].constant().to_double() == cell.value())) {
      refuse(entry.declaration->location, "decides structure, and is left open");
    }
    if (source != nullptr || is_varied) check_value(place, values[slot], entry.declaration->location);
  }
}

void Valuation::check_value(Place place, const Form& value, Location location) {
  const Member& declaration = *place.entry->declaration;
  const auto is_whole = [this](const auto& term) {
    const Member* other = automaton_.declaration(term.first);
    return term.second.is_whole() && other != nullptr && other->type.kind == Type::Kind::kInt;
  };
  if (declaration.type.kind == Type::Kind::kInt &&
      !(value.constant().is_whole() && std::ranges::all_of(value.terms(), is_whole))) {
    refuse(location, "may not be a whole number");
  }
  if (!declaration.low || !declaration.high) return;
  const language::Override purpose(purpose_, Purpose::kStatement);
  Context context(automaton_, {place.entity, &automaton_.layout(place.entity).items[place.entry->items.front()]});
  if (!path_.holds(at_least(value, number(*declaration.low, context))) ||
      !path_.holds(at_least(number(*declaration.high, context), value))) {
    refuse(location, fmt::format("can put `{}` outside its range", place.entry->key));
  }
}

void Valuation::heed(const Definition& process) const {
  if (const auto found = automaton_.bystanders().find(&process); found != automaton_.bystanders().end())
    path_.heed(Form::variable(found->second));
}

bool Valuation::is_active(const Expression& expression, Context& context) {
  heed(*expression.process);
  std::vector<double> participants;
  participants.reserve(expression.operands.size());
  for (const ExpressionPtr& operand : expression.operands)
    participants.push_back(constant(*operand, context).to_double());
  return std::ranges::any_of(moment_.state.processes, [&](int instance) {
    return automaton_.layout(instance).definition == expression.process &&
           (participants.empty() || automaton_.entity(instance).participants == participants);
  });
}

std::vector<Rational> Valuation::turns(const Iteration& iteration, Context& context) {
  std::vector<Rational> values = range(iteration, context);
  if (!iteration.vicinity) return values;
  std::erase_if(values, [&](const Rational& instance) {
    context.bind(iteration.local, {{instance}});
    return !holds(*iteration.vicinity->test, context);
  });
  return values;
}

std::vector<Rational> Valuation::range(const Iteration& iteration, Context& context) {
  std::vector<Rational> values;
  if (const Definition* type = iteration.instances_of; type != nullptr) {
    heed(*type);
    std::vector<int> instances = moment_.state.processes;
    std::erase_if(instances, [&](int instance) { return automaton_.layout(instance).definition != type; });
    if (type->kind != Definition::Kind::kProcess) instances = instances_of(automaton_.world(), *type);
    for (const int instance : instances) values.push_back(Rational::meant_by(automaton_.entity(instance).reference));
    return values;
  }
  const Rational from = constant(*iteration.from, context);
  const Rational to = constant(*iteration.to, context);
  if (!from.is_whole() || !to.is_whole() || to - from > kLongestRange)
    refuse(iteration.to->location, "ends too long a range");
  for (Rational value = from; value <= to; value = value + 1) values.push_back(value);
  return values;
}

Quantities Valuation::aggregate(const Expression& expression, Context& context) {
  const Aggregate kind = expression.aggregate;
  const int sense = kind == Aggregate::kMin || kind == Aggregate::kArgmin ? -1 : 1;
  const bool wants_key = kind == Aggregate::kArgmin || kind == Aggregate::kArgmax;
  const bool wants_extreme = kind == Aggregate::kMin || kind == Aggregate::kMax;
  if (expression.type.size != 0) refuse(expression.location, "adds up vectors");
  Quantity result;
  Rational best = 0;
  int count = 0;
  for (const Rational& key : range(expression.iteration, context)) {
    context.bind(expression.iteration.local, {{key}});
    if (expression.operands.size() > 1 && expression.operands[1] && !holds(*expression.operands[1], context)) continue;
    const Quantity value = evaluate(*expression.operands[0], context).front();
    const bool moving = result.moving || value.moving;
    if (count++ == 0 || (wants_key && side({value.form - result.form, moving}, expression.location, -sense) == sense)) {
      result = value;
      best = key;
    } else if (!wants_key) {
      result = wants_extreme ? extreme(result, value, sense, expression.location)
                             : Quantity{result.form + value.form, moving};
    }
  }
  if (count == 0 && (wants_extreme || (wants_key && expression.iteration.instances_of == nullptr)))
    miss(expression.location);
  if (kind == Aggregate::kAny || kind == Aggregate::kAll) {
    return truth(kind == Aggregate::kAny ? result.form != 0 : result.form == count);
  }
  return {wants_key ? Quantity{best} : result};
}

}  // namespace isqs::proof
