#include <fmt/core.h>

#include "language/check.hpp"
#include "language/check_artwork.hpp"
#include "language/constant.hpp"
#include "language/declarations.hpp"
#include "language/expressions.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

using Kind = Member::Kind;

// A `let` with more declarations than this is taken to vary freely.
constexpr std::size_t kMaxConsulted = 64;

bool is_solved(Kind kind) {
  return kind == Kind::kVariable || kind == Kind::kTotal || kind == Kind::kPotential || kind == Kind::kFlow;
}

bool is_computed(Kind kind) { return kind == Kind::kLet || kind == Kind::kSensor; }

Scope scope_of(Checker& checker, const Declaration& declaration) {
  return member_scope(checker, *declaration.body, declaration.loops);
}

void expect_possible_type(const Member& member, Location location) {
  const Type& type = member.type;
  if (is_solved(member.kind) && type.kind != Type::Kind::kNumber) {
    throw Mistake(location, fmt::format("{} is a real number, and cannot be {}", describe(member.kind), describe(type)),
                  "Declare a `let` for what is computed, or a `discrete` for what is assigned.");
  }
  if (type.size == kOpenSize && member.kind != Kind::kParameter && !is_computed(member.kind)) {
    throw Mistake(location, fmt::format("{} needs a vector of a known size", describe(member.kind)),
                  "Give it one, as in `m[3]`.");
  }
}

/// Runs one stage of a declaration's check, once.
template <class Stage>
void run_stage(Checker& checker, Progress& progress, const Stage& stage) {
  progress = Progress::kBegun;
  progress = checker.diagnostics.attempt(stage) ? Progress::kDone : Progress::kFailed;
}

void check_written_type(Checker& checker, Declaration& declaration) {
  if (declaration.typing != Progress::kWaiting || !declaration.syntax->declared.type) return;
  run_stage(checker, declaration.typing, [&] {
    Member& member = *declaration.member;
    const TypeSyntax& syntax = *declaration.syntax->declared.type;
    Scope scope = scope_of(checker, declaration);
    member.type = resolve_type(scope, syntax, is_solved(member.kind));
    expect_possible_type(member, syntax.location);
  });
}

void infer_type(Checker& checker, Declaration& declaration) {
  Member& member = *declaration.member;
  const Expression& value = *member.value;
  member.type = inferred_type(value);
  // The `Real` that stood in for it must not make it one.
  if (declaration.guessed && !value.type.any_dimension) member.type.any_dimension = member.type.has_real = false;
  if (member.kind == Kind::kVariable && member.type.kind == Type::Kind::kInt) member.type.kind = Type::Kind::kNumber;
  expect_possible_type(member, value.location);
  declaration.typing = Progress::kDone;
  if (!declaration.guessed) return;
  Scope scope = scope_of(checker, declaration);
  member.value =
      check_as(scope, *declaration.syntax->declared.value, member.type, fmt::format("`{}`", member.name.word));
}

/// `let x = 0` in one mode has the type of `let x = 2 m` in another.
void borrow_type(Checker& checker, Declaration& declaration) {
  const auto tells_type = [](const Declaration* other) {
    const Declarator& declared = other->syntax->declared;
    return declared.type || (declared.value && (declared.value->kind != Term::Kind::kNumber || declared.value->unit));
  };
  const std::vector<Declaration*>& all = declaration.body->symbols.at(declaration.member->name.word).declarations;
  for (Declaration* other : std::span(all).first(std::min(all.size(), kMaxConsulted))) {
    if (other->progress == Progress::kBegun || !tells_type(other)) continue;
    const Type type = type_of(checker, *other, declaration.member->location, false);
    if (type.kind == Type::Kind::kNumber && type.size == declaration.member->type.size) declaration.member->type = type;
    return;
  }
}

/// Of the `if` around a declaration. Its mistakes are reported where the `if` itself is checked.
Variability condition_variability(Checker& checker, const Declaration& declaration, const Branch& branch) {
  Scope scope = scope_of(checker, declaration);
  try {
    return check_term(scope, *branch.condition)->variability;
  } catch (const Mistake&) {
    return Variability::kSolved;
  }
}

void check_value(Checker& checker, Declaration& declaration) {
  Member& member = *declaration.member;
  const Declarator& declared = declaration.syntax->declared;
  if (declared.type && declaration.typing != Progress::kDone) throw Mistake();
  if (declared.value && (member.kind == Kind::kTotal || member.kind == Kind::kFlow)) {
    throw Mistake(declared.value->location, fmt::format("{} has no value of its own", describe(member.kind)),
                  fmt::format("Give only its unit, as in `{}: W`.", member.name.word));
  }
  if (!declared.value) {
    if (declared.type && !is_computed(member.kind)) return;
    throw Mistake(
        declared.name.location,
        fmt::format("`{}` needs {}", member.name.word, is_computed(member.kind) ? "a value" : "a type or a value"),
        fmt::format("Write, for example, `{0} = 1 m`{1}.", member.name.word,
                    is_computed(member.kind) ? "" : fmt::format(" or `{}: m`", member.name.word)));
  }
  Scope scope = scope_of(checker, declaration);
  scope.random_allowed = !is_computed(member.kind) && member.kind != Kind::kPotential;
  if (declared.type) {
    member.value = check_as(scope, *declared.value, member.type, fmt::format("`{}`", member.name.word));
  } else {
    member.value = check_term(scope, *declared.value);
    declaration.doubtful_unit = scope.doubtful_unit;
    infer_type(checker, declaration);
    if (member.value->type.any_dimension && !member.value->type.has_real) borrow_type(checker, declaration);
  }
  declaration.variability = member.value->variability;
  for (const Branch& branch : declaration.branches) {
    if (branch.condition == nullptr || !is_computed(member.kind)) continue;
    declaration.variability = std::max(declaration.variability, condition_variability(checker, declaration, branch));
  }
  expect_fixed(scope, *member.value, member, declaration.in_mode);
}

void resolve(Checker& checker, Declaration& declaration, bool exact) {
  check_written_type(checker, declaration);
  if (declaration.progress != Progress::kWaiting) return;
  checker.dependencies.push_back({&declaration, exact});
  run_stage(checker, declaration.progress, [&] { check_value(checker, declaration); });
  checker.dependencies.pop_back();
  if (declaration.typing != Progress::kDone) declaration.typing = Progress::kFailed;
}

/// Throws if the declarations that are being checked surely lead from this one back to it.
void refuse_cycle(const Checker& checker, const Declaration& declaration, Location use) {
  std::string chain = fmt::format("`{}`", declaration.member->name.word);
  for (auto link = checker.dependencies.rbegin(); link != checker.dependencies.rend(); ++link) {
    chain = fmt::format("`{}` needs {}", link->declaration->member->name.word, chain);
    if (link->declaration == &declaration) {
      throw Mistake(use, fmt::format("`{}` is defined through itself: {}", declaration.member->name.word, chain),
                    "Values that determine each other are each a `var`, with equations between them.");
    }
    if (!link->exact) return;
  }
}

void check_landmarks(Scope& scope, const MemberSyntax& syntax, Member& member) {
  for (const Declarator& landmark : syntax.landmarks) {
    const std::string name(landmark.name.text);
    if (!is_numeric(member.type) || member.type.size != 0) {
      throw Mistake(landmark.name.location, fmt::format("only a number has landmarks, and `{}` is {}", member.name.word,
                                                        describe(member.type)));
    }
    if (std::ranges::find(member.landmarks, name, &Landmark::name) != member.landmarks.end()) {
      throw Mistake(landmark.name.location, fmt::format("`{}` has two landmarks called `{}`", member.name.word, name),
                    "Rename one.");
    }
    Type type = member.type;
    type.kind = Type::Kind::kNumber;
    member.landmarks.push_back({name, check_as(scope, *landmark.value, type, fmt::format("the landmark `{}`", name))});
  }
}

void check_clauses(Scope& scope, const MemberSyntax& syntax, Member& member) {
  if (syntax.declared.low) check_range(scope, syntax.declared, member.type, member.low, member.high);
  if (member.value) expect_in_range(*member.value, member);
  if (syntax.nominal) {
    Type element = member.type;
    element.size = 0;
    member.nominal = check_as(scope, *syntax.nominal, element, "the nominal value");
    if (member.nominal->variability > Variability::kParameter || constant_number(*member.nominal).value_or(1) <= 0) {
      throw Mistake(member.nominal->location, "a nominal value must be above 0, and made of parameters and constants",
                    fmt::format("Give the usual size of `{}`.", member.name.word));
    }
  }
  if (syntax.condition) {
    member.condition = check_condition(scope, *syntax.condition);
    member.text = !syntax.text.empty() ? syntax.text : fmt::format("`{}` holds", excerpt(syntax.condition->location));
  }
  check_landmarks(scope, syntax, member);
}

void check_part(Scope& scope, const MemberSyntax& syntax, Member& member) {
  const Body& type = scope.names().body_of(*member.type.definition);
  member.absent = syntax.absent;
  member.text = syntax.instance.label;
  member.placement = check_placement(scope, syntax.instance, false);
  if (!check_arguments(scope, type, syntax.instance.arguments, false, member.arguments)) throw Mistake();
  expect_required(scope, type, syntax.instance);
}

void expect_agreement(const Declaration& declaration) {
  const Member& member = *declaration.member;
  const Declaration& first = *declaration.body->symbols.at(member.name.word).declarations.front();
  if (first.typing != Progress::kDone || member.kind == Kind::kPart || member.kind == Kind::kPort) return;
  const Type& a = first.member->type;
  const Type& b = member.type;
  if (is_numeric(a) && is_numeric(b) && a.size == b.size) {
    if (a.any_dimension || b.any_dimension || same_dimension(a.dimension, b.dimension)) return;
  } else if (!is_numeric(a) && a.kind == b.kind && a.enumeration == b.enumeration) {
    return;
  }
  throw Mistake(declaration.syntax->declared.name.location,
                fmt::format("`{}` is {} here, but {} at {}", member.name.word, describe(b), describe(a),
                            position(first.member->location)),
                fmt::format("One name has one type. Write it in each declaration, as in `{}: m`.", member.name.word));
}

Variability variability_of_let(Checker& checker, Declaration& declaration) {
  const auto level = descend(checker, declaration.member->location);
  resolve(checker, declaration, false);
  if (declaration.progress == Progress::kBegun) {
    // Naming its own neighbours adds nothing to a `let`. Of any other that is not finished, nothing is known.
    return checker.dependencies.back().declaration == &declaration ? Variability::kParameter : Variability::kSolved;
  }
  if (declaration.progress == Progress::kFailed) return Variability::kParameter;
  return std::max(declaration.in_mode ? Variability::kVarying : Variability::kParameter, declaration.variability);
}

/// Whether the form of a term shows that it is a `Bool`.
bool is_condition(const Term& term) {
  if (term.kind == Term::Kind::kAggregate) return term.word.text == "any" || term.word.text == "all";
  if (term.kind != Term::Kind::kOperator) return term.kind == Term::Kind::kBool || term.kind == Term::Kind::kIs;
  if (term.op == Operator::kIf) return is_condition(term.operands[1]) || is_condition(term.operands[2]);
  return term.op >= Operator::kEqual && term.op <= Operator::kImplies;
}

const Expression* find_solved(const Expression& value) {
  for (const ExpressionPtr& operand : value.operands) {
    if (operand->variability == value.variability) return find_solved(*operand);
  }
  return &value;
}

}  // namespace

Type type_of(Checker& checker, Declaration& declaration, Location use, bool exact) {
  const Kind kind = declaration.member->kind;
  if (declaration.progress == Progress::kWaiting || declaration.typing == Progress::kWaiting) {
    const auto level = descend(checker, use);
    check_written_type(checker, declaration);
    // The value of a typed `var` or discrete may name it back, and tells nothing that its users need.
    const bool value_matters =
        declaration.typing == Progress::kWaiting || (kind != Kind::kVariable && kind != Kind::kDiscrete);
    if (value_matters) resolve(checker, declaration, exact);
  }
  const bool defines = declaration.typing != Progress::kDone || (kind != Kind::kVariable && kind != Kind::kDiscrete);
  if (declaration.progress == Progress::kBegun && exact && defines) refuse_cycle(checker, declaration, use);
  if (declaration.typing == Progress::kDone) return declaration.member->type;
  if (declaration.typing == Progress::kFailed) throw Mistake();
  if (declaration.typing == Progress::kBegun)
    throw Mistake(use, "a type cannot depend on the name that it is given to");
  declaration.guessed = true;
  return is_condition(*declaration.syntax->declared.value) ? plain_type(Type::Kind::kBool) : real_type();
}

Variability variability_of(Checker& checker, const Symbol& symbol, Declaration& declaration, bool exact) {
  const Kind kind = declaration.member->kind;
  if (kind == Kind::kParameter || kind == Kind::kPart || kind == Kind::kPort) return Variability::kParameter;
  if (is_solved(kind)) return Variability::kSolved;
  if (!is_computed(kind)) return Variability::kVarying;
  if (exact) return variability_of_let(checker, declaration);
  if (symbol.declarations.size() > kMaxConsulted) return Variability::kSolved;
  Variability most = Variability::kParameter;
  for (Declaration* other : symbol.declarations) most = std::max(most, variability_of_let(checker, *other));
  return most;
}

bool complete(Checker& checker, Declaration& declaration) {
  resolve(checker, declaration, false);
  if (declaration.progress != Progress::kDone) return false;
  return checker.diagnostics.attempt([&] {
    const MemberSyntax& syntax = *declaration.syntax;
    Member& member = *declaration.member;
    Scope scope = scope_of(checker, declaration);
    for (const Term& term : syntax.declared.indices) {
      member.name.indices.push_back(check_index(scope, term));
      if (member.name.indices.back()->variability > Variability::kParameter) {
        throw Mistake(term.location, "the index of a declaration cannot vary",
                      "Make it of parameters, constants and loop variables.");
      }
    }
    if (member.kind == Kind::kPart) check_part(scope, syntax, member);
    check_clauses(scope, syntax, member);
    expect_agreement(declaration);
  });
}

void check_range(Scope& scope, const Declarator& declared, Type type, ExpressionPtr& low, ExpressionPtr& high) {
  if (!is_numeric(type)) {
    throw Mistake(declared.low->location,
                  fmt::format("only a number has a range, and `{}` is {}", declared.name.text, describe(type)));
  }
  type.kind = Type::Kind::kNumber;
  type.size = 0;
  const std::string what = fmt::format("a bound of `{}`", declared.name.text);
  low = check_as(scope, *declared.low, type, what);
  high = check_as(scope, *declared.high, type, what);
  const std::optional<double> least = constant_number(*low);
  const std::optional<double> most = constant_number(*high);
  if (least && most && *least > *most) {
    throw Mistake(span(low->location, high->location), "this range is empty", "Write the lower bound first.");
  }
}

void expect_fixed(const Scope& scope, const Expression& value, const Member& member, bool entered_later) {
  // A process starts, like a mode, in a world that already has values.
  if (entered_later || scope.body->definition->kind == Definition::Kind::kProcess) return;
  const bool constant = member.kind == Kind::kParameter || member.kind == Kind::kPotential;
  if (constant && value.variability > Variability::kParameter) {
    const Location culprit = find_solved(value)->location;
    throw Mistake(culprit,
                  fmt::format("`{}` is constant while time passes, so it cannot depend on `{}`", member.name.word,
                              excerpt(culprit)),
                  "Declare it as a `let` or an `input`, which follow their expressions.");
  }
  if (member.kind == Kind::kVariable && value.variability == Variability::kSolved) {
    const Location culprit = find_solved(value)->location;
    throw Mistake(culprit,
                  fmt::format("the start value of `{}` cannot name `{}`, which is solved for", member.name.word,
                              excerpt(culprit)),
                  fmt::format("A start value is never an equation. Write `{0} = ...` on a line of its own, `initial "
                              "{0} = ...`, or a `let`.",
                              member.name.word));
  }
}

void expect_in_range(const Expression& value, const Member& member) {
  if (!member.low || !member.high) return;
  const std::optional<double> number = constant_number(value);
  if (!number || (*number >= constant_number(*member.low).value_or(*number) &&
                  *number <= constant_number(*member.high).value_or(*number))) {
    return;
  }
  throw Mistake(value.location,
                fmt::format("{} is outside the range of `{}`, {}", format_quantity(*number, member.type.unit),
                            member.name.word, excerpt(span(member.low->location, member.high->location))),
                "Choose a value inside it.", Reason::kOutOfRange);
}

void expect_required(const Scope& scope, const Body& type, const InstanceSyntax& instance) {
  const auto sets = [](const InstanceSyntax& syntax, std::string_view name) {
    return std::ranges::any_of(syntax.arguments,
                               [&](const Term& argument) { return argument.operands[0].word.text == name; });
  };
  for (const Body* ancestor : type.lineage) {
    for (const Declaration* parameter : ancestor->required) {
      const std::string& name = parameter->member->name.word;
      const auto sets_for_base = [&](const Body* body) { return body->set_for_bases.contains(name); };
      if (sets(instance, name) || scope.names().set_from_afar.contains(name) ||
          std::ranges::any_of(type.lineage, sets_for_base))
        continue;
      throw Mistake(instance.type.location,
                    fmt::format("`{}` needs a value for its parameter `{}`", instance.type.text, name),
                    fmt::format("It has no default. Write `{}({} = ...)`.", instance.type.text, name));
    }
  }
}

}  // namespace isqs::language
