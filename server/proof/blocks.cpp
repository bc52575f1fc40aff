#include "proof/blocks.hpp"

#include <algorithm>

#include "world/choices.hpp"

namespace isqs::proof {
namespace {

using Kind = Statement::Kind;

constexpr int kMostStatements = 10'000;

Valuation valuation(Moment& moment) { return {moment, Valuation::Purpose::kStatement}; }

class AtomicRun {
 public:
  explicit AtomicRun(Moment& moment) : moment_(moment) {}

  /// False if it has returned.
  bool run(const Block& block, Context& context) {
    return std::ranges::all_of(block, [&](const Statement& statement) { return run(statement, context); });
  }

 private:
  bool run(const Statement& statement, Context& context) {
    if (++statements_ > kMostStatements) refuse(statement.location, "runs too often at one instant");
    switch (statement.kind) {
      case Kind::kBlock:
      case Kind::kAtomic:
        return run(statement.blocks[0], context);
      case Kind::kIf:
      case Kind::kChoose:
        return run(choose_block(moment_, statement, context), context);
      case Kind::kWhile:
        return !valuation(moment_).holds(*statement.operands[0], context) || repeat(statement, context);
      case Kind::kFor:
        return std::ranges::all_of(valuation(moment_).turns(statement.iteration, context), [&](const Rational& turn) {
          context.bind(statement.iteration.local, {{turn}});
          return run(statement.blocks[0], context);
        });
      case Kind::kLet:
        context.bind(statement.local, valuation(moment_).freeze(*statement.operands[0], context));
        return true;
      case Kind::kCall:
        call(statement, context);
        return true;
      case Kind::kReturn:
        if (calls_ == 0) refuse(statement.location, "leaves an atomic block");
        if (!statement.operands.empty() && statement.operands[0])
          result_ = valuation(moment_).freeze(*statement.operands[0], context);
        return false;
      case Kind::kAssert:
        if (valuation(moment_).holds(*statement.operands[0], context)) return true;
        [[fallthrough]];
      case Kind::kFail:
        refuse(statement.location, "can fail");
      default:
        carry_out(moment_, statement, context, true);
        return true;
    }
  }

  bool repeat(const Statement& loop, Context& context) {
    for (int turn = 0; turn < kMostLocals; ++turn) {
      if (!run(loop.blocks[0], context)) return false;
      if (!valuation(moment_).holds(*loop.operands[0], context)) return true;
    }
    refuse(loop.location, "runs too often at one instant");
  }

  void call(const Statement& statement, Context& context) {
    if (++calls_ > kDeepestCall) refuse(statement.location, "calls too deeply");
    Context inner = call_context(moment_, statement, context);
    const bool ran_out = run(statement.action->body, inner);
    const Quantities result = ran_out ? Quantities(1) : result_;
    run(statement.action->ensures, inner);
    if (statement.action->returns && statement.local >= 0) context.bind(statement.local, result);
    --calls_;
  }

  Moment& moment_;
  Quantities result_{1};
  int statements_ = 0;
  int calls_ = 0;
};

void expect_settable(Moment& moment, Place place, int slot, Location location, bool atomic) {
  const Automaton& automaton = *moment.automaton;
  const Member& declaration = *place.entry->declaration;
  const Automaton::Source* source = automaton.source(place);
  if (declaration.optional || declaration.resource || moment.driver(slot) != nullptr ||
      (source != nullptr && (source->follows || source->derived))) {
    refuse(location, "sets what something else sets too");
  }
  if (declaration.kind == Member::Kind::kParameter && automaton.freezes_parameters())
    refuse(location, "sets a parameter, and a window of the property depends on parameters");
  Context context(automaton, {place.entity, &automaton.layout(place.entity).items[place.entry->items.front()]});
  if (!moment.is_present(place.entity) || !moment.is_in_force(place) || (!atomic && moment.algebraic.contains(slot)) ||
      automaton.world().cells[slot].has(Cell::kDecidesStructure) ||
      (declaration.condition && valuation(moment).holds(*declaration.condition, context))) {
    refuse(location, "can be refused");
  }
}

}  // namespace

void run_block(Moment& moment, const Block& block, Context context) { AtomicRun(moment).run(block, context); }

Assignment check_assignment(Moment& moment, const Statement& statement, Context& context, bool atomic) {
  Valuation values = valuation(moment);
  Assignment assignment{.value = values.freeze(*statement.operands[1], context)};
  const Expression& target = *statement.operands[0];
  const bool is_element = target.kind == Expression::Kind::kElement;
  const Place place = values.place(is_element ? *target.operands[0] : target, context);
  const Rational index = is_element ? values.constant(*target.operands[1], context) : 0;
  for (int i = 0; place.entry != nullptr && i < place.entry->size; ++i) {
    if (!is_element || index == i + 1) assignment.slots.push_back(moment.automaton->slot(place, i));
  }
  if (assignment.slots.empty() ||
      (assignment.value.size() != 1 && assignment.value.size() != assignment.slots.size())) {
    refuse(statement.location, "can be refused");
  }
  for (const int slot : assignment.slots) expect_settable(moment, place, slot, statement.location, atomic);
  for (const Quantity& one : assignment.value) values.check_value(place, one.form, statement.location);
  return assignment;
}

void carry_out(Moment& moment, const Statement& statement, Context& context, bool atomic) {
  if (statement.kind == Kind::kEmit) return moment.announce({"emit", statement.text});
  if (statement.kind == Kind::kScore || statement.kind == Kind::kFinish) return;
  if (statement.kind != Kind::kAssign) refuse(statement.location, "is a statement that proofs do not follow");
  const Assignment assignment = check_assignment(moment, statement, context, atomic);
  for (std::size_t i = 0; const int slot : assignment.slots) {
    moment.state.values[slot] = element(assignment.value, i++).form;
    const Member::Kind kind = moment.automaton->declaration(slot)->kind;
    if (kind == Member::Kind::kVariable) moment.assigned.insert(slot);
    moment.rederive = moment.rederive || kind == Member::Kind::kParameter;
  }
}

const Block& choose_block(Moment& moment, const Statement& statement, Context& context) {
  static const Block kNothing;
  if (statement.kind == Kind::kIf) {
    const std::size_t chosen = valuation(moment).holds(*statement.operands[0], context) ? 0 : 1;
    return chosen < statement.blocks.size() ? statement.blocks[chosen] : kNothing;
  }
  std::vector<Rational> sums{0};
  for (const ExpressionPtr& operand : statement.operands) {
    const Rational weight = valuation(moment).constant(*operand, context);
    if (weight.sign() < 0) refuse(operand->location, "can be below 0");
    sums.push_back(sums.back() + weight);
  }
  if (sums.back() == 0) refuse(statement.location, "can have nothing to choose");
  const int chosen = moment.path->pick(static_cast<int>(statement.blocks.size()));
  if (sums[chosen] == sums[chosen + 1]) throw DeadEnd{};
  moment.path->note({Path::Note::Kind::kDraw, 0, choice_name(moment.automaton->world(), context.self, "choose"),
                     (sums[chosen] + sums[chosen + 1]) / 2 / sums.back()});
  return statement.blocks[chosen];
}

Context call_context(Moment& moment, const Statement& call, Context& context) {
  Valuation values = valuation(moment);
  Context inner;
  for (const ExpressionPtr& operand : call.operands) {
    Context authors;
    const bool is_default = operand == call.action->parameters[inner.locals.size()].fallback;
    inner.locals.push_back(values.freeze(*operand, is_default ? authors : context));
  }
  for (std::size_t i = 0; i < inner.locals.size(); ++i) {
    const Parameter& parameter = call.action->parameters[i];
    for (const Quantity& argument : Quantities(inner.locals[i])) {
      const Form& value = argument.form;
      const bool fits = !parameter.low || (moment.path->holds(at_least(value, values.number(*parameter.low, inner))) &&
                                           moment.path->holds(at_least(values.number(*parameter.high, inner), value)));
      const bool is_whole = value.is_constant() && value.constant().is_whole();
      if (!fits || (parameter.type.kind == Type::Kind::kInt && !is_whole)) refuse(call.location, "can be refused");
    }
  }
  return inner;
}

}  // namespace isqs::proof
