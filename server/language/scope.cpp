#include "language/scope.hpp"

#include <fmt/core.h>

#include <ranges>

#include "language/check.hpp"

namespace isqs::language {
namespace {

// Each level takes a few kilobytes of stack.
constexpr int kMaxDepth = 900;

void append(Definitions& types, const Additions& additions, std::string_view name) {
  if (const auto found = additions.find(name); found != additions.end()) {
    types.insert(types.end(), found->second.begin(), found->second.end());
  }
}

}  // namespace

Scope::Scope(Checker& check, const Module& file, const Body* self)
    : checker(&check), module(&file), body(self), sees_additions(in_scenario()) {}

int Scope::bind(std::string_view name, Type type, Variability variability) {
  locals.push_back({name, next_local, std::move(type), variability});
  return next_local++;
}

const Local* Scope::find_local(std::string_view name) const {
  for (const Local& local : std::views::reverse(locals)) {
    if (local.name == name) return &local;
  }
  return nullptr;
}

Scope member_scope(Checker& checker, const Body& body, const std::vector<std::string_view>& loops) {
  Scope scope(checker, *body.module, &body);
  for (const Parameter& participant : body.definition->participants) {
    scope.bind(participant.name, participant.type, Variability::kParameter);
    scope.locals.back().failed = participant.type.definition == nullptr;
  }
  for (const std::string_view loop : loops) scope.bind(loop, {.kind = Type::Kind::kInt}, Variability::kParameter);
  return scope;
}

Override<int> descend(Checker& checker, Location location) {
  if (checker.depth >= kMaxDepth) {
    throw Mistake(location, "this is defined through too long a chain of names that are declared later",
                  "Declare names before those that use them.");
  }
  return {checker.depth, checker.depth + 1};
}

const Symbol* find_symbol(const Body& body, std::string_view name) {
  for (const Body* ancestor : body.lineage) {
    if (const auto found = ancestor->symbols.find(name); found != ancestor->symbols.end()) return &found->second;
  }
  return nullptr;
}

const std::vector<Branch>* find_mode(const Body& body, std::string_view name) {
  for (const Body* ancestor : body.lineage) {
    if (const auto found = ancestor->modes.find(name); found != ancestor->modes.end()) return &found->second;
  }
  return nullptr;
}

ActionEntry* find_action(const Scope& scope, Word name) {
  std::deque<ActionEntry>& taught = scope.checker->taught;
  const auto has_name = [&](const ActionEntry& entry) { return entry.name.text == name.text; };
  if (const auto found = std::find_if(taught.rbegin(), taught.rend(), has_name); found != taught.rend()) return &*found;
  if (scope.body != nullptr) {
    if (const auto found = scope.body->actions.find(name.text); found != scope.body->actions.end())
      return found->second;
  }
  return scope.names().actions.find(*scope.module, name);
}

Definitions addable_types(const Scope& scope, std::string_view name) {
  Definitions types;
  append(types, scope.added, name);
  if (!types.empty() || !scope.sees_additions) return types;
  if (scope.body != nullptr) append(types, scope.body->additions, name);
  append(types, scope.names().additions, name);
  if (const Symbol* declared = types.empty() || !scope.in_scenario() ? nullptr : find_symbol(*scope.body, name)) {
    types.insert(types.begin(), declared->types.begin(), declared->types.end());
  }
  return types;
}

const Body* find_body(const Scope& scope, Word name) {
  const TypeEntry* entry = scope.names().types.find(*scope.module, name);
  return entry != nullptr ? entry->body : nullptr;
}

const Body& expect_body(const Scope& scope, Word name, Definition::Kind kind) {
  const Body* body = find_body(scope, name);
  if (body == nullptr) {
    Spelling spelling(name.text);
    scope.names().types.offer(*scope.module, spelling);
    const bool value = find_unit(name.text) || name.text == "Real" || name.text == "Int" || name.text == "Bool";
    throw unknown(scope, name, fmt::format("`{}` is not the name of {}", name.text, describe(kind)),
                  value && kind == Definition::Kind::kPart
                      ? "A value is declared with a word such as `var`, `parameter` or `input` before its name."
                      : spelling.advice("Declare it, or import the file that does."));
  }
  if (body->definition->kind != kind) {
    const bool port = body->definition->kind == Definition::Kind::kConnector && kind == Definition::Kind::kPart;
    throw Mistake(
        name.location,
        fmt::format("`{}` is {}, and {} is needed here", name.text, describe(body->definition->kind), describe(kind)),
        port ? fmt::format("A port is declared as `port name: {}`.", name.text) : "");
  }
  return *body;
}

Mistake unknown(const Scope& scope, Word name, std::string message, std::string advice) {
  const bool maybe_lost = scope.module->incomplete || (scope.body != nullptr && scope.body->incomplete) ||
                          scope.checker->lost_names.contains(name.text);
  if (maybe_lost) return {};
  return {name.location, std::move(message), std::move(advice), Reason::kUnknownName};
}

std::string_view describe(Definition::Kind kind) {
  switch (kind) {
    case Definition::Kind::kConnector:
      return "a connector";
    case Definition::Kind::kPart:
      return "a part";
    case Definition::Kind::kProcess:
      return "a process";
    case Definition::Kind::kScenario:
      return "a scenario";
  }
  return {};
}

std::string_view describe(Member::Kind kind) {
  switch (kind) {
    case Member::Kind::kParameter:
      return "a parameter";
    case Member::Kind::kVariable:
      return "a `var`";
    case Member::Kind::kInput:
      return "an input";
    case Member::Kind::kFault:
      return "a fault";
    case Member::Kind::kDiscrete:
      return "a discrete";
    case Member::Kind::kLet:
      return "a `let`";
    case Member::Kind::kSensor:
      return "a sensor";
    case Member::Kind::kTotal:
      return "a total";
    case Member::Kind::kPotential:
      return "a potential";
    case Member::Kind::kFlow:
      return "a flow";
    case Member::Kind::kPort:
      return "a port";
    case Member::Kind::kPart:
      return "a sub-part";
    case Member::Kind::kEquation:
      return "an equation";
    case Member::Kind::kInitial:
      return "`initial`";
    case Member::Kind::kContribution:
      return "`+=`";
    case Member::Kind::kConnect:
      return "`connect`";
    case Member::Kind::kTell:
      return "`tell`";
    case Member::Kind::kIf:
      return "`if`";
    case Member::Kind::kFor:
      return "`for`";
    case Member::Kind::kRegion:
      return "a region";
    case Member::Kind::kMode:
      return "a mode";
    case Member::Kind::kTransition:
      return "a transition";
    case Member::Kind::kEntry:
      return "`entry`";
    case Member::Kind::kExit:
      return "`exit`";
    case Member::Kind::kInvariant:
      return "`invariant`";
    case Member::Kind::kWhen:
      return "`when`";
    case Member::Kind::kEvery:
      return "`every`";
    case Member::Kind::kOn:
      return "`on`";
    case Member::Kind::kGoal:
      return "a goal";
  }
  return {};
}

std::optional<std::string> literal_indices(const std::vector<const Term*>& indices) {
  std::string text;
  for (const Term* index : indices) {
    if (index->kind == Term::Kind::kText) {
      text += fmt::format("[{}]", quote(index->text));
    } else if (index->kind == Term::Kind::kNumber) {
      text += fmt::format("[{}]", index->number);
    } else {
      return std::nullopt;
    }
  }
  return text;
}

}  // namespace isqs::language
