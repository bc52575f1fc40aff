#include <fmt/core.h>

#include "language/constant.hpp"
#include "language/expressions.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

/// A call whose arguments have been checked, each by itself.
struct Call {
  Scope& scope;
  const Term& term;
  std::vector<ExpressionPtr> arguments;

  std::string role() const { return fmt::format("the argument of `{}`", term.word.text); }

  const Type& scalar(std::size_t i) const {
    expect_scalar(*arguments[i], role());
    return arguments[i]->type;
  }

  const Type& vector(std::size_t i) const {
    const Type& type = arguments[i]->type;
    if (type.size != 0) return type;
    throw Mistake(arguments[i]->location, fmt::format("{} must be a vector, but this is {}", role(), describe(type)),
                  "A vector is written `[1 m, 2 m]`.");
  }
};

/// The type of a value that has the dimension of `a` times that of `b` to a power.
Type derived(const Type& a, const Type& b, double power, int size = 0) {
  const bool has_real = a.has_real || b.has_real;
  const bool any = has_real || a.any_dimension || b.any_dimension;
  Type type = number_type(any ? Dimension{} : product(a.dimension, b.dimension, power), size);
  type.any_dimension = any;
  type.has_real = has_real;
  return type;
}

Type pure_result(const Type& argument) { return argument.has_real ? real_type() : number_type(); }

Type derivative(Call& call) {
  expect_number(*call.arguments[0], call.role());
  return derived(call.arguments[0]->type, number_type(kTime), -1, call.arguments[0]->type.size);
}

Type unchanged(Call& call) { return call.arguments[0]->type; }
Type root(Call& call) { return derived({}, call.scalar(0), 0.5); }
Type sign(Call& call) { return pure_result(call.scalar(0)); }
Type length(Call& call) { return derived({}, call.vector(0), 1); }

Type pure(Call& call) {
  const Type& type = call.scalar(0);
  if (type.any_dimension || is_dimensionless(type.dimension)) return pure_result(type);
  throw Mistake(call.arguments[0]->location,
                fmt::format("{} must be a pure number, but this is {}", call.role(), describe(type)),
                call.scope.doubtful_unit.empty()
                    ? fmt::format("Divide it by a value of the same kind, such as `1 {}`.", si_unit(type.dimension))
                    : fmt::format("`{}` was read as a unit.", call.scope.doubtful_unit));
}

Type alike(Call& call) {
  ExpressionPtr so_far = make_number(call.arguments[0]->location, call.scalar(0), 1);
  const std::string problem = fmt::format("`{}` is given both {{}} and {{}}", call.term.word.text);
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    call.scalar(i);
    so_far = make_expression(Expression::Kind::kLocal, so_far->location,
                             unify(call.scope, so_far, call.arguments[i], call.term.location, problem));
  }
  Type type = so_far->type;
  // A function of a `Real` is a term with a `Real` in it.
  return type.has_real ? real_type() : type;
}

Type angle(Call& call) { return pure_result(alike(call)); }

void expect_same_size(const Call& call, std::size_t first) {
  const int a = call.vector(first).size;
  const int b = call.vector(first + 1).size;
  if (a == b || a == kOpenSize || b == kOpenSize) return;
  throw Mistake(call.term.location,
                fmt::format("`{}` is given vectors of {} and of {} elements", call.term.word.text, a, b),
                "Give both the same number.");
}

Type dot(Call& call) {
  expect_same_size(call, 0);
  return derived(call.vector(0), call.vector(1), 1);
}

Type cross(Call& call) {
  for (const ExpressionPtr& argument : call.arguments) {
    if (argument->type.size == 3 || argument->type.size == kOpenSize) continue;
    throw Mistake(argument->location,
                  fmt::format("{} must be a vector of 3, but this is {}", call.role(), describe(argument->type)),
                  "In a plane, write `a[1] * b[2] - a[2] * b[1]`.");
  }
  return derived(call.vector(0), call.vector(1), 1, 3);
}

Type table(Call& call) {
  expect_same_size(call, 1);
  call.scalar(0);
  ExpressionPtr point =
      make_expression(Expression::Kind::kLocal, call.arguments[1]->location, derived({}, call.vector(1), 1));
  unify(call.scope, point, call.arguments[0], call.term.location,
        "this table has {} at each point, but is looked up by {}");
  if (const Known points = constant_value(*call.arguments[1]); points && !std::ranges::is_sorted(points->elements)) {
    throw Mistake(call.arguments[1]->location, "the points of a table must rise",
                  "Sort them, and their values with them.");
  }
  return call.scalar(0).has_real ? real_type() : derived({}, call.vector(2), 1);
}

Type size(Call& call) {
  call.vector(0);
  return plain_type(Type::Kind::kInt);
}

Type random(Call& call) {
  if (call.scope.random_allowed) return number_type();
  throw Mistake(call.term.location, "`random()` can stand only in statements and start values",
                "Draw into a discrete, as in `every 1 s { noise := random() }`.");
}

Type trend(Call& call) {
  call.scalar(0);
  return plain_type(Type::Kind::kBool);
}

Type port_test(Call& call) {
  for (const ExpressionPtr& argument : call.arguments) expect_kind(*argument, Type::Kind::kPort, call.role());
  return plain_type(Type::Kind::kBool);
}

Type owner(Call& call) {
  port_test(call);
  return plain_type(Type::Kind::kPart);
}

Type presence(Call& call) {
  expect_kind(*call.arguments[0], Type::Kind::kPart, call.role());
  return plain_type(Type::Kind::kBool);
}

struct Builtin {
  std::string_view name;
  std::string_view parameters;
  Operator op;
  Type (*result)(Call&);
  Variability variability = Variability::kConstant;
};

constexpr auto kBuiltins = std::to_array<Builtin>({
    {"der", "x", Operator::kDer, derivative, Variability::kVarying},
    {"pre", "x", Operator::kPre, unchanged, Variability::kVarying},
    {"noEvent", "c", Operator::kNoEvent, unchanged},
    {"sqrt", "x", Operator::kSqrt, root},
    {"exp", "x", Operator::kExp, pure},
    {"log", "x", Operator::kLog, pure},
    {"sin", "x", Operator::kSin, pure},
    {"cos", "x", Operator::kCos, pure},
    {"tan", "x", Operator::kTan, pure},
    {"asin", "x", Operator::kAsin, pure},
    {"acos", "x", Operator::kAcos, pure},
    {"atan", "x", Operator::kAtan, pure},
    {"tanh", "x", Operator::kTanh, pure},
    {"floor", "x", Operator::kFloor, pure},
    {"ceil", "x", Operator::kCeil, pure},
    {"abs", "x", Operator::kAbs, alike},
    {"sign", "x", Operator::kSign, sign},
    {"min", "a, b, ...", Operator::kMin, alike},
    {"max", "a, b, ...", Operator::kMax, alike},
    {"atan2", "y, x", Operator::kAtan2, angle},
    {"clamp", "x, low, high", Operator::kClamp, alike},
    {"mod", "x, divisor", Operator::kMod, alike},
    {"dot", "a, b", Operator::kDot, dot},
    {"cross", "a, b", Operator::kCross, cross},
    {"norm", "v", Operator::kNorm, length},
    {"size", "v", Operator::kSize, size},
    {"table", "x, xs, ys", Operator::kTable, table},
    {"random", "", Operator::kRandom, random, Variability::kParameter},
    {"rising", "x", Operator::kRising, trend, Variability::kVarying},
    {"falling", "x", Operator::kFalling, trend, Variability::kVarying},
    {"steady", "x", Operator::kSteady, trend, Variability::kVarying},
    {"connected", "port, port", Operator::kConnected, port_test, Variability::kVarying},
    {"loose", "port", Operator::kLoose, port_test, Variability::kVarying},
    {"exposed", "port", Operator::kExposed, port_test, Variability::kVarying},
    {"owner", "port", Operator::kOwner, owner},
    {"present", "part", Operator::kPresent, presence, Variability::kVarying},
});

constexpr auto kAggregates = std::to_array<std::pair<std::string_view, Aggregate>>({
    {"sum", Aggregate::kSum},
    {"min", Aggregate::kMin},
    {"max", Aggregate::kMax},
    {"any", Aggregate::kAny},
    {"all", Aggregate::kAll},
    {"count", Aggregate::kCount},
    {"argmin", Aggregate::kArgmin},
    {"argmax", Aggregate::kArgmax},
});

const auto* find_aggregate(std::string_view name) {
  return std::ranges::find(kAggregates, name, &std::pair<std::string_view, Aggregate>::first);
}

void expect_arity(const Builtin& builtin, const Term& call) {
  const bool open = builtin.parameters.ends_with("...");
  const auto commas = static_cast<std::size_t>(std::ranges::count(builtin.parameters, ','));
  const std::size_t wanted = open || builtin.parameters.empty() ? commas : commas + 1;
  if (call.operands.size() == wanted || (open && call.operands.size() > wanted)) return;
  throw Mistake(call.location,
                fmt::format("`{}` takes {}{}, not {}", builtin.name, open ? "at least " : "",
                            counted(wanted, "argument"), call.operands.size()),
                fmt::format("It is called as `{}({})`.", builtin.name, builtin.parameters));
}

ExpressionPtr check_active(Scope& scope, const Term& call) {
  const Term* process = call.operands.size() == 1 ? call.operands.data() : nullptr;
  if (process == nullptr || (process->kind != Term::Kind::kName && process->kind != Term::Kind::kCall)) {
    throw Mistake(call.location, "`active` takes one process", "Write `active(Leak)`, or `active(Leak(pipe.a))`.");
  }
  const Definition& definition = *expect_body(scope, process->word, Definition::Kind::kProcess).definition;
  std::vector<ExpressionPtr> participants;
  if (!process->operands.empty()) participants = match_arguments(scope, *process, definition.participants);
  auto active =
      make_expression(Expression::Kind::kActive, call.location, plain_type(Type::Kind::kBool), std::move(participants));
  active->process = &definition;
  active->variability = std::max(active->variability, Variability::kVarying);
  return active;
}

Type aggregate_type(Aggregate aggregate, const Expression& value, const Type& item, std::string_view name) {
  const std::string role = fmt::format("what `{}` takes", name);
  if (aggregate == Aggregate::kAny || aggregate == Aggregate::kAll || aggregate == Aggregate::kCount) {
    if (value.type.kind != Type::Kind::kBool) {
      throw Mistake(value.location, fmt::format("{} must be a condition, but this is {}", role, describe(value.type)),
                    "To count instances, write `count(true for t in Tank)`.");
    }
    return plain_type(aggregate == Aggregate::kCount ? Type::Kind::kInt : Type::Kind::kBool);
  }
  expect_number(value, role);
  if (aggregate != Aggregate::kSum) expect_scalar(value, role);
  if (aggregate == Aggregate::kArgmin || aggregate == Aggregate::kArgmax) return item;
  Type type = value.type;
  type.unit = {si_unit(type.dimension)};
  return type;
}

}  // namespace

ExpressionPtr check_builtin(Scope& scope, const Term& call) {
  const std::string_view name = call.word.text;
  if (name == "active") return check_active(scope, call);
  const auto* const builtin = std::ranges::find(kBuiltins, name, &Builtin::name);
  if (builtin == kBuiltins.end()) {
    if (find_aggregate(name) == kAggregates.end()) return nullptr;
    throw Mistake(call.location, fmt::format("`{}` needs a `for`", name),
                  fmt::format("Write `{0}(... for t in Tank)` or `{0}(... for i in 1..n)`.", name));
  }
  expect_arity(*builtin, call);
  Call checked{scope, call};
  for (const Term& argument : call.operands) checked.arguments.push_back(check_term(scope, argument));
  Type type = builtin->result(checked);
  auto value =
      make_expression(Expression::Kind::kOperator, call.location, std::move(type), std::move(checked.arguments));
  value->op = builtin->op;
  value->variability = std::max(value->variability, builtin->variability);
  return value;
}

ExpressionPtr check_aggregate(Scope& scope, const Term& term) {
  const auto* const aggregate = find_aggregate(term.word.text);
  if (aggregate == kAggregates.end()) {
    throw Mistake(term.word.location, fmt::format("`{}` cannot take a `for`", term.word.text),
                  "Those that can are `sum`, `min`, `max`, `any`, `all`, `count`, `argmin` and `argmax`.");
  }
  const Enclosure enclosure(scope);
  const Override no_actions(scope.hoisted, nullptr);
  Iteration iteration = check_loop(scope, term.operands[1]);
  const Local item = scope.locals.back();
  std::vector<ExpressionPtr> operands = {check_term(scope, term.operands[0])};
  const ExpressionPtr written = term.operands.size() > 2 ? check_condition(scope, term.operands[2]) : nullptr;
  if (ExpressionPtr filter = if_near(iteration, written)) operands.push_back(std::move(filter));
  Type type = aggregate_type(aggregate->second, *operands[0], item.type, term.word.text);
  auto value = make_expression(Expression::Kind::kAggregate, term.location, std::move(type), std::move(operands));
  value->aggregate = aggregate->second;
  value->iteration = std::move(iteration);
  value->variability = std::max(value->variability, item.variability);
  return value;
}

void offer_builtins(Spelling& spelling) {
  for (const Builtin& builtin : kBuiltins) spelling.offer(builtin.name);
  for (const auto& [name, aggregate] : kAggregates) spelling.offer(name);
  spelling.offer("active");
}

}  // namespace isqs::language
