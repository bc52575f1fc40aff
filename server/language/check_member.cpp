#include <fmt/core.h>

#include "language/constant.hpp"
#include "language/declarations.hpp"
#include "language/expressions.hpp"
#include "language/members.hpp"
#include "language/statements.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

using Kind = Member::Kind;

/// Whether a member is made once, with its part, and cannot come and go.
bool is_fixed(Kind kind) {
  return kind == Kind::kPart || kind == Kind::kPort || kind == Kind::kParameter || kind == Kind::kInput ||
         kind == Kind::kFault || kind == Kind::kTell;
}

bool holds_structure(const std::vector<MemberSyntax>& members) {
  return std::ranges::any_of(members, [](const MemberSyntax& member) {
    return is_fixed(member.kind) || member.kind == Kind::kConnect || member.kind == Kind::kMode ||
           holds_structure(member.members) || holds_structure(member.otherwise);
  });
}

/// What stands around a member.
struct Place {
  const MemberSyntax* mode = nullptr;
  const MemberSyntax* varying_if = nullptr;
  bool in_loop = false;
  bool in_region = false;  ///< Directly.
  bool nested = false;
};

class MemberChecker {
 public:
  MemberChecker(Checker& checker, Body& body) : checker_(checker), body_(body) {}

  Members check(const std::vector<MemberSyntax>& members, const Place& place) {
    Members checked;
    std::shared_ptr<Member> region;
    for (const MemberSyntax& syntax : members) {
      attempt([&] { expect_allowed(syntax, place); });
      const std::shared_ptr<const Member> member = check_member(syntax, place);
      if (!member) continue;
      if (syntax.kind != Kind::kMode || place.in_region) {
        checked.push_back(member);
        continue;
      }
      if (!region) {
        region = std::make_shared<Member>(Member{.kind = Kind::kRegion, .location = syntax.location});
        checked.push_back(region);
      }
      region->members.push_back(member);
    }
    return checked;
  }

 private:
  template <class Step>
  bool attempt(const Step& step) {
    const bool sound = checker_.diagnostics.attempt(step);
    body_.damaged |= !sound;
    return sound;
  }

  void expect_allowed(const MemberSyntax& syntax, const Place& place) const {
    const Kind kind = syntax.kind;
    const auto refuse = [&](std::string_view where, std::string advice) {
      throw Mistake(syntax.location, fmt::format("{} cannot stand {}", describe(kind), where), std::move(advice));
    };
    const Definition::Kind holder = body_.definition->kind;
    const bool of_connector = kind == Kind::kPotential || kind == Kind::kFlow;
    if (of_connector != (holder == Definition::Kind::kConnector)) {
      refuse(fmt::format("in {}", describe(holder)),
             of_connector ? "Declare it in a `connector`, and give the part a `port` of that."
                          : "A connector holds only potentials and flows.");
    }
    if (of_connector && !syntax.declared.indices.empty()) refuse("with indices", "Make it a vector, as in `x: m[2]`.");
    if (place.in_region && kind != Kind::kMode) refuse("directly in a region", "A region holds only modes.");
    if (kind == Kind::kGoal && (holder != Definition::Kind::kScenario || place.nested))
      refuse("here", "Put it directly in the body of a scenario.");
    if (kind == Kind::kTell && holder == Definition::Kind::kProcess)
      refuse("in a process", "Derive the fact with a `rule`, or `tell` it in a block.");
    if (kind >= Kind::kTransition && kind <= Kind::kInvariant && place.mode == nullptr) {
      refuse("outside a mode", "Put it inside `mode Name { ... }`.");
    }
    if (is_fixed(kind) && place.mode != nullptr) {
      refuse("in a mode", kind == Kind::kTell ? "Put it in the mode's `entry` block."
                                              : "It lasts as long as its part. Declare it outside the modes.");
    }
    const bool machine = kind == Kind::kMode || kind == Kind::kRegion;
    if (machine && place.in_loop && !place.in_region)
      refuse("in a `for`", "Put the modes in a part of their own, and repeat that.");
    if ((is_fixed(kind) || (machine && !place.in_region)) && place.varying_if != nullptr) {
      refuse(fmt::format("under `if {}`, which can change while time passes",
                         excerpt(place.varying_if->condition->location)),
             kind == Kind::kPart
                 ? "Make the condition of parameters only, or declare the part `absent` and `add` it with a statement."
                 : "Make the condition of parameters only, or move this out.");
    }
  }

  /// Null if it has a mistake that leaves nothing of use.
  std::shared_ptr<const Member> check_member(const MemberSyntax& syntax, const Place& place) {
    if (is_declaration(syntax.kind)) {
      const auto found = checker_.declarations.find(&syntax);
      if (found == checker_.declarations.end()) return nullptr;
      Declaration& declaration = *found->second;
      body_.damaged |= !complete(checker_, declaration);
      return declaration.typing == Progress::kDone ? declaration.member : nullptr;
    }
    auto member = std::make_shared<Member>(Member{.kind = syntax.kind,
                                                  .location = syntax.location,
                                                  .doc = syntax.doc,
                                                  .name = {std::string(syntax.declared.name.text)},
                                                  .text = std::string(syntax.target.text),
                                                  .optional = syntax.optional});
    Scope scope = member_scope(checker_, body_, loops_);
    const bool sound = attempt([&] { check_head(scope, syntax, place, *member); });
    check_contents(scope, syntax, place, *member);
    return sound ? member : nullptr;
  }

  void check_head(Scope& scope, const MemberSyntax& syntax, const Place& place, Member& member) const {
    if (syntax.condition) member.condition = check_condition(scope, *syntax.condition);
    if (syntax.declared.value) {
      const Override draws(scope.random_allowed, true);
      member.value = check_duration(scope, *syntax.declared.value);
    }
    switch (syntax.kind) {
      case Kind::kEquation:
      case Kind::kInitial:
        return check_equation(scope, syntax, member);
      case Kind::kContribution:
        return check_contribution(scope, syntax, member);
      case Kind::kFor:
        return check_repetition(scope, syntax.terms[0], member);
      case Kind::kTransition:
        return check_transition(scope, syntax, place, member);
      case Kind::kGoal:
        return check_goal(scope, syntax);
      case Kind::kOn:
        return check_handler(scope, syntax, member);
      case Kind::kConnect:
        member.operands = check_ports(scope, syntax.terms, syntax.location);
        if (place.mode != nullptr || body_.definition->kind == Definition::Kind::kProcess) return;
        return expect_fixed_operands(member.operands, "a `connect` among members");
      case Kind::kTell:
        member.operands = {check_fact(scope, syntax.terms[0])};
        return;
      case Kind::kIf:
        member.structural = member.condition->variability <= Variability::kParameter &&
                            (holds_structure(syntax.members) || holds_structure(syntax.otherwise));
        return;
      case Kind::kRegion:
        if (syntax.members.empty() && !body_.damaged)
          throw Mistake(syntax.location, "this region has no modes", "Give it some, or remove it.");
        return;
      case Kind::kEvery:
        if (constant_number(*member.value).value_or(1) <= 0) {
          throw Mistake(member.value->location, "the period of `every` must be above 0", "", Reason::kOutOfRange);
        }
        return;
      default:
        return;
    }
  }

  void check_contents(const Scope& scope, const MemberSyntax& syntax, Place place, Member& member) {
    place.nested = true;
    place.in_region = syntax.kind == Kind::kRegion;
    place.in_loop |= syntax.kind == Kind::kFor;
    if (syntax.kind == Kind::kMode) place.mode = &syntax;
    if (syntax.kind == Kind::kIf && member.condition && member.condition->variability > Variability::kParameter)
      place.varying_if = &syntax;
    if (syntax.kind == Kind::kFor) loops_.push_back(syntax.terms[0].word.text);
    member.members = check(syntax.members, place);
    member.otherwise = check(syntax.otherwise, place);
    if (syntax.kind == Kind::kFor) loops_.pop_back();
    if (syntax.kind == Kind::kOn || syntax.block.empty()) return;
    const std::string_view kind = syntax.kind == Kind::kWhen    ? "a `when` block"
                                  : syntax.kind == Kind::kEvery ? "an `every` block"
                                  : syntax.kind == Kind::kEntry ? "an `entry` block"
                                  : syntax.kind == Kind::kExit  ? "an `exit` block"
                                                                : "the block of a transition";
    member.block = check_instant_block(scope, syntax.block, kind);
  }

  static void expect_fixed_operands(const std::vector<ExpressionPtr>& operands, std::string_view what) {
    for (const ExpressionPtr& operand : operands) {
      if (operand->variability <= Variability::kParameter) continue;
      throw Mistake(operand->location,
                    fmt::format("`{}` can change while time passes, and {} cannot", excerpt(operand->location), what),
                    "Use only parameters, constants and loop variables here.");
    }
  }

  static void check_equation(Scope& scope, const MemberSyntax& syntax, Member& member) {
    ExpressionPtr left = check_term(scope, syntax.terms[0]);
    ExpressionPtr right = check_term(scope, syntax.terms[1], &left->type);
    if (!is_numeric(left->type) && left->type.kind == right->type.kind) {
      throw Mistake(
          syntax.location, fmt::format("an equation relates numbers, and each side here is {}", describe(left->type)),
          left->type.kind == Type::Kind::kPort ? "Ports are joined with `connect a, b`."
                                               : "Name such a value with `let`, or pass it to a part as an argument.");
    }
    const Type type = unify(scope, left, right, syntax.location, "this equation sets {} equal to {}");
    if (type.size == kOpenSize) {
      throw Mistake(syntax.location, "the size of these vectors is not known", "Give one side a size, as in `m[3]`.");
    }
    member.type = type;
    member.operands = {left, right};
  }

  static void check_contribution(Scope& scope, const MemberSyntax& syntax, Member& member) {
    const ExpressionPtr total = check_term(scope, syntax.terms[0]);
    const std::string name = fmt::format("`{}`", excerpt(total->location));
    if (total->declaration == nullptr || total->declaration->kind != Kind::kTotal) {
      throw Mistake(total->location, fmt::format("`+=` adds to a whole total, and {} is not one", name),
                    "Declare it as in `total heat: W`.");
    }
    member.operands = {total, check_as(scope, syntax.terms[1], total->type, "what is added to " + name)};
  }

  static void check_repetition(Scope& scope, const Term& loop, Member& member) {
    const int local = scope.next_local;
    // An aggregate in a bound must not take the number that the members inside know the variable by.
    ++scope.next_local;
    member.iteration = check_loop(scope, loop);
    member.iteration.local = local;
    if (member.iteration.instances_of != nullptr) {
      throw Mistake(loop.location, "a `for` among members runs over whole numbers, as in `for i in 1..n`",
                    "For each instance of a type, use a process or an aggregate such as `sum`.");
    }
    expect_fixed_operands({member.iteration.from, member.iteration.to}, "the range of a `for` among members");
  }

  void check_transition(const Scope& scope, const MemberSyntax& syntax, const Place& place,
                        const Member& member) const {
    if (member.value && constant_number(*member.value).value_or(0) < 0) {
      throw Mistake(member.value->location, "the time of `after` cannot be below 0", "", Reason::kOutOfRange);
    }
    const std::vector<Branch>* to = find_mode(body_, syntax.target.text);
    if (to == nullptr) throw no_such_mode(scope, {&body_}, syntax.target);
    if (place.mode == nullptr) return;
    const std::vector<Branch>& from = *find_mode(body_, place.mode->declared.name.text);
    const auto [left, entered] = std::ranges::mismatch(from, *to, {}, &Branch::arm, &Branch::arm);
    if (left == from.end() || entered == to->end() || (left->choice == entered->choice && left->condition == nullptr))
      return;
    throw Mistake(
        syntax.target.location,
        fmt::format("`{}` is in another region than `{}`", syntax.target.text, place.mode->declared.name.text),
        fmt::format("Regions run side by side. Let the other one watch this one, with `when self is {} -> {}`.",
                    place.mode->declared.name.text, syntax.target.text));
  }

  void check_goal(const Scope& scope, const MemberSyntax& syntax) const {
    const Word earlier = syntax.target;
    if (earlier.text.empty()) return;
    if (earlier.text == syntax.declared.name.text) throw Mistake(earlier.location, "a goal cannot come after itself");
    Spelling spelling(earlier.text);
    for (const Body* ancestor : body_.lineage) {
      if (ancestor->goals.contains(earlier.text)) return;
      for (const auto& [name, location] : ancestor->goals) spelling.offer(name);
    }
    throw unknown(scope, earlier, fmt::format("there is no goal `{}`", earlier.text), spelling.advice());
  }

  Checker& checker_;
  Body& body_;
  std::vector<std::string_view> loops_;
};

void expect_paired(const Body& connector) {
  std::size_t potentials = 0;
  std::size_t flows = 0;
  for (const auto& member : connector.members) {
    (member->kind == Kind::kFlow ? flows : potentials) += static_cast<std::size_t>(std::max(member->type.size, 1));
  }
  if (potentials == flows) return;
  throw Mistake(
      connector.name.location,
      fmt::format("`{}` has {} and {}", connector.name.text, counted(potentials, "potential"), counted(flows, "flow")),
      "A connector needs a flow for each potential. Pass a plain signal to an input: `Lag(u = source.y)`.");
}

void check_base_arguments(Checker& checker, Body& body) {
  for (const InstanceSyntax& base : body.syntax->bases) {
    if (body.incomplete) return;
    Scope scope = member_scope(checker, body);
    body.damaged |= !check_arguments(scope, *find_body(scope, base.type), base.arguments, false, body.arguments);
  }
}

void check_process_conditions(Checker& checker, Body& body) {
  const DefinitionSyntax& syntax = *body.syntax;
  Definition& process = *body.definition;
  process.when = make_number(body.name.location, plain_type(Type::Kind::kBool), 1);
  checker.diagnostics.attempt([&] {
    // Until the process starts, only its participants exist.
    Scope scope = member_scope(checker, body);
    scope.before_start = true;
    if (syntax.when) process.when = check_condition(scope, *syntax.when);
  });
  checker.diagnostics.attempt([&] {
    Scope scope = member_scope(checker, body);
    if (syntax.until) process.until = check_condition(scope, *syntax.until);
  });
}

}  // namespace

void check_members(Checker& checker, Body& body) {
  const DefinitionSyntax& syntax = *body.syntax;
  check_base_arguments(checker, body);
  body.members = MemberChecker(checker, body).check(syntax.members, {});
  if (syntax.kind == Definition::Kind::kProcess) check_process_conditions(checker, body);
  if (syntax.kind == Definition::Kind::kConnector && !body.damaged) {
    body.damaged = !checker.diagnostics.attempt([&] { expect_paired(body); });
  }
  if (syntax.setup) {
    Scope scope = member_scope(checker, body);
    body.setup.push_back({.location = body.name.location, .blocks = {check_block(scope, *syntax.setup)}});
  }
  if (syntax.script) {
    Scope scope = member_scope(checker, body);
    body.script = check_block(scope, *syntax.script);
  }
}

void assemble(Body& body) {
  Definition& definition = *body.definition;
  for (const Body* ancestor : body.lineage) {
    definition.members.insert(definition.members.end(), ancestor->members.begin(), ancestor->members.end());
    definition.arguments.insert(definition.arguments.end(), ancestor->arguments.begin(), ancestor->arguments.end());
    definition.setup.insert(definition.setup.end(), ancestor->setup.begin(), ancestor->setup.end());
    if (ancestor->syntax->script) definition.script = ancestor->script;
    if (!ancestor->syntax->label.empty()) definition.label = ancestor->syntax->label;
    body.damaged |= ancestor->damaged;
  }
}

}  // namespace isqs::language
