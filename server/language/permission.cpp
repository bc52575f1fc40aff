// Holds checked statements and expressions against a role.

#include "language/permission.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "language/artwork.hpp"
#include "language/check.hpp"
#include "language/constant.hpp"
#include "language/role.hpp"
#include "language/scope.hpp"

namespace isqs {
namespace language {
namespace {

bool is_thing(const Member* declaration) {
  return declaration == nullptr || declaration->kind == Member::Kind::kPart || declaration->kind == Member::Kind::kPort;
}

bool tests_structure(Operator op) {
  return op == Operator::kConnected || op == Operator::kPresent || op == Operator::kLoose || op == Operator::kExposed;
}

std::string_view verb_of(Statement::Kind kind) {
  switch (kind) {
    case Statement::Kind::kConnect:
      return "connect ports";
    case Statement::Kind::kDisconnect:
      return "disconnect anything";
    case Statement::Kind::kReconnect:
      return "reconnect anything";
    case Statement::Kind::kAdd:
      return "add new parts";
    case Statement::Kind::kRestore:
      return "put parts back";
    case Statement::Kind::kRemove:
      return "remove parts";
    case Statement::Kind::kTell:
    case Statement::Kind::kRetract:
      return "change facts";
    case Statement::Kind::kScore:
      return "give a score";
    case Statement::Kind::kFinish:
      return "finish the exercise";
    default:
      return {};
  }
}

/// Throws a `Mistake` at the first thing that goes beyond the role.
class Warden {
 public:
  Warden(const Role* role, const Program& program, std::optional<std::string> self)
      : role_(role), names_(*program.names), self_(std::move(self)) {}

  void check(const Block& statements) {
    for (const Statement& statement : statements) check(statement);
  }

  void check(const Expression& expression) {
    using Kind = Expression::Kind;
    if (sees_everything(role_)) return;
    for (const ExpressionPtr& operand : expression.operands) {
      if (operand) check(*operand);
    }
    if (expression.kind == Kind::kAggregate) check(expression.iteration, expression.location);
    if (expression.kind == Kind::kCall) check_function(expression);
    if (!sees_own(expression)) refuse(expression.location, fmt::format("see `{}`", excerpt(expression.location)));
  }

  void check_lesson(const Action& action) {
    if (!lessons_.insert(&action).second) return;
    for (const Parameter& parameter : action.parameters) {
      for (const ExpressionPtr& value : {parameter.fallback, parameter.low, parameter.high}) {
        if (value) check(*value);
      }
    }
    check(action.body);
    check(action.ensures);
  }

 private:
  [[noreturn]] void refuse(Location location, std::string_view deed) const {
    throw Mistake(location, not_allowed(role_, deed).message, {}, Reason::kNotAllowed);
  }

  /// What a member's name declares in each type that its owner may have.
  std::vector<const Member*> declarations_of(const Expression& member) const {
    std::vector<const Member*> found = {member.declaration};
    const Type& owner = member.operands[0]->type;
    const auto look_in = [&](const Body& body) {
      if (const Symbol* symbol = find_symbol(body, member.name))
        found.push_back(symbol->declarations.front()->member.get());
    };
    for (const Definition* candidate : owner.candidates) look_in(names_.body_of(*candidate));
    if (owner.candidates.empty() && owner.definition == nullptr) std::ranges::for_each(names_.bodies, look_in);
    return found;
  }

  /// Leaving its operands aside.
  bool sees_own(const Expression& expression) const {
    switch (expression.kind) {
      case Expression::Kind::kMember: {
        const std::string path = written_path(expression, self_).value_or("");
        return std::ranges::all_of(declarations_of(expression), [&](const Member* declaration) {
          return is_thing(declaration) || sees_variable(role_, path, *declaration);
        });
      }
      case Expression::Kind::kIs: {
        const Expression& part = *expression.operands[0];
        return sees_modes(role_, is_thing(part.declaration) ? written_path(part, self_).value_or("") : "");
      }
      case Expression::Kind::kFact:
        return sees_fact(role_, *expression.relation);
      case Expression::Kind::kActive:
        return sees_process(role_, *expression.process);
      case Expression::Kind::kOperator:
        return !tests_structure(expression.op) || sees_structure(role_);
      default:
        return true;
    }
  }

  void check_function(const Expression& call) {
    if (!call.function->body || !entered_.insert(call.function).second) return;
    try {
      check(*call.function->body);
    } catch (const Mistake&) {
      refuse(call.location, fmt::format("see what `{}` reads", call.function->name));
    }
  }

  void check(const Iteration& iteration, Location location) {
    if (iteration.from) check(*iteration.from);
    if (iteration.to) check(*iteration.to);
    if (iteration.vicinity) check(*iteration.vicinity->test);
    const Definition* type = iteration.instances_of;
    if (type == nullptr) return;
    if (type->kind == Definition::Kind::kProcess ? !sees_process(role_, *type) : !sees_structure(role_))
      refuse(location, fmt::format("see which instances of `{}` there are", type->name));
  }

  void check_target(const Statement& statement) {
    const Expression* target = statement.operands[0].get();
    if (target->kind == Expression::Kind::kElement) {
      check(*target->operands[1]);
      target = target->operands[0].get();
    }
    for (const ExpressionPtr& operand : target->operands) check(*operand);
    const auto is_input = [](const Member* member) {
      return member != nullptr && member->kind == Member::Kind::kInput;
    };
    if (does_everything(role_)) return;
    if (!may_do(role_, statement.kind) || !std::ranges::all_of(declarations_of(*target), is_input))
      refuse(target->location, fmt::format("set `{}`", excerpt(target->location)));
  }

  void check_addition(const Statement& statement) {
    for (const ExpressionPtr& index : statement.name.indices) check(*index);
    for (const Argument& argument : statement.arguments) {
      check(*argument.value);
      std::vector<const Definition*> holders = {statement.definition};
      for (const Name& step : argument.path) {
        for (const ExpressionPtr& index : step.indices) check(*index);
        for (const Definition* holder : std::exchange(holders, {})) {
          const Symbol* symbol = find_symbol(names_.body_of(*holder), step.word);
          if (symbol == nullptr) continue;
          if (symbol->declarations.front()->member->kind == Member::Kind::kFault && !does_everything(role_))
            refuse(argument.location, fmt::format("set `{}`", step.word));
          holders.insert(holders.end(), symbol->types.begin(), symbol->types.end());
        }
      }
    }
  }

  void check_actor(const Expression& actor, std::string_view deed) const {
    if (does_everything(role_) || actor.kind == Expression::Kind::kActor) return;
    const bool is_own =
        !body_of(role_).empty() && is_thing(actor.declaration) && written_path(actor, self_) == body_of(role_);
    if (!is_own) refuse(actor.location, fmt::format("{} `{}`", deed, excerpt(actor.location)));
  }

  void check(const Statement& statement) {
    using Kind = Statement::Kind;
    if (!does_anything(role_)) refuse(statement.location, "act");
    if (const std::string_view verb = verb_of(statement.kind); !verb.empty() && !may_do(role_, statement.kind))
      refuse(statement.location, verb);
    const bool calls = statement.kind == Kind::kCall || statement.kind == Kind::kStart;
    const bool sets = statement.kind == Kind::kAssign || statement.kind == Kind::kRamp || statement.kind == Kind::kHold;
    if (statement.action != nullptr && statement.action->taught) {
      check_lesson(*statement.action);
    } else if (calls && !may_run(role_, *statement.action)) {
      refuse(statement.location, fmt::format("run `{}`", statement.action->name));
    }
    if (sets) check_target(statement);
    if (statement.kind == Kind::kAs) check_actor(*statement.operands[0], "act as");
    if (statement.kind == Kind::kTakeOver) check_actor(*statement.operands[0], "take over");
    const bool orders =
        statement.kind == Kind::kOrder || statement.kind == Kind::kStandingOrder || statement.kind == Kind::kDismiss;
    if (orders && !may_do(role_, Kind::kOrder)) check_actor(*statement.operands[0], "give orders to");
    if (statement.kind == Kind::kAdd) check_addition(statement);
    if (statement.placement) {
      spot_of(*statement.placement, [&](const Expression& amount) {
        check(amount);
        return 0.0;
      });
    }
    if (statement.kind == Kind::kFor || statement.kind == Kind::kEach) check(statement.iteration, statement.location);
    for (const ExpressionPtr& operand : std::span(statement.operands).subspan(sets ? 1 : 0)) {
      // The default of an argument is its author's.
      if (operand && (!calls || operand->location.file == statement.location.file)) check(*operand);
    }
    for (const Block& block : statement.blocks) check(block);
  }

  const Role* role_;
  const Namespaces& names_;
  std::optional<std::string> self_;
  std::set<const Function*> entered_;
  std::set<const Action*> lessons_;
};

}  // namespace

std::optional<std::string> written_path(const Expression& expression, const std::optional<std::string>& self) {
  if (expression.kind == Expression::Kind::kSelf) return self;
  if (expression.kind == Expression::Kind::kScenario) return "";
  if (expression.kind != Expression::Kind::kMember) return std::nullopt;
  const Expression& owner = *expression.operands[0];
  // A value that refers to a part may refer to any.
  std::optional<std::string> path = is_thing(owner.declaration) ? written_path(owner, self) : std::nullopt;
  if (!path) return path;
  *path += path->empty() ? expression.name : "." + expression.name;
  for (const ExpressionPtr& index : std::span(expression.operands).subspan(1)) {
    const Known key = constant_value(*index);
    if (!key) {
      *path += "[?]";
    } else {
      *path += index->type.kind == Type::Kind::kText ? "[" + quote(key->text) + "]" : fmt::format("[{}]", key->number);
    }
  }
  return path;
}

}  // namespace language

bool sees_expression(const Role* role, const Program& program, const Expression& expression, std::string_view self) {
  try {
    language::Warden(role, program, std::string(self)).check(expression);
    return true;
  } catch (const language::Mistake&) {
    return false;
  }
}

bool may_run(const Role* role, const Action& action) {
  if (!action.taught) {
    return does_everything(role) || role->has(Role::Right::kDoActions) ||
           std::ranges::count(role->actions, &action) > 0;
  }
  try {
    language::Warden(role, *action.source.lock()->program, "").check_lesson(action);
    return does_anything(role);
  } catch (const language::Mistake&) {
    return false;
  }
}

Result<void> check_within(const Role* role, const Script& script) {
  if (role == nullptr) return {};
  try {
    language::Warden warden(role, *script.program, "");
    warden.check(script.statements);
    if (script.expression) warden.check(*script.expression);
    return {};
  } catch (const language::Mistake& refusal) {
    return Error{Reason::kNotAllowed, located(refusal.location, refusal.message)};
  }
}

}  // namespace isqs
