#include "language/rules.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "language/declarations.hpp"
#include "language/expressions.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

/// Types the names that stand as arguments of facts, each by the most specific of its places.
void find_variables(Scope& scope, const Term& term, std::vector<std::string_view>& looped) {
  if (term.kind == Term::Kind::kAggregate) looped.push_back(term.operands[1].word.text);
  RoutineEntry* routine =
      term.kind == Term::Kind::kCall ? scope.names().routines.find(*scope.module, term.word) : nullptr;
  if (routine != nullptr && routine->relation != nullptr) {
    check_signature(*scope.checker, *routine, term.word.location);
    const std::vector<Parameter>& parameters = routine->relation->parameters;
    for (std::size_t i = 0; i < std::min(parameters.size(), term.operands.size()); ++i) {
      const Term& argument = term.operands[i];
      const std::string_view name = argument.word.text;
      const Type& type = parameters[i].type;
      if (argument.kind != Term::Kind::kName || name == "none" || std::ranges::find(looped, name) != looped.end())
        continue;
      const auto known = std::ranges::find(scope.locals, name, &Local::name);
      if (known == scope.locals.end()) {
        if (type.definition != nullptr || !names_value(scope, name)) scope.bind(name, type);
      } else if (type.definition != nullptr && known->type.definition != nullptr &&
                 extends(*type.definition, *known->type.definition)) {
        known->type = type;
      }
    }
  }
  for (const Term& operand : term.operands) find_variables(scope, operand, looped);
  if (term.kind == Term::Kind::kAggregate) looped.pop_back();
}

void split(const ExpressionPtr& condition, std::vector<ExpressionPtr>& conditions) {
  if (condition->kind != Expression::Kind::kOperator || condition->op != Operator::kAnd) {
    conditions.push_back(condition);
    return;
  }
  for (const ExpressionPtr& operand : condition->operands) split(operand, conditions);
}

bool binds(const Expression& condition, int variable) {
  return condition.kind == Expression::Kind::kFact &&
         std::ranges::any_of(condition.operands, [&](const ExpressionPtr& argument) {
           return argument->kind == Expression::Kind::kLocal && argument->index == variable;
         });
}

struct Use {
  const Expression* fact = nullptr;
  bool negated = false;
};

/// The facts that a condition reads, also through functions and lets. More facts can only make it true if they
/// stand under nothing but `and`, `or` and `any`; any other use counts as negated.
std::vector<Use> facts_in(const std::vector<ExpressionPtr>& conditions) {
  std::vector<Use> facts;
  std::vector<Use> pending;
  std::set<std::pair<const Expression*, bool>> seen;
  const auto visit = [&](const ExpressionPtr& expression, bool negated) {
    if (expression && seen.emplace(expression.get(), negated).second) pending.push_back({expression.get(), negated});
  };
  for (const ExpressionPtr& condition : conditions) visit(condition, false);
  while (!pending.empty()) {
    const auto [expression, negated] = pending.back();
    pending.pop_back();
    if (expression->kind == Expression::Kind::kFact) facts.push_back({expression, negated});
    const bool monotone =
        (expression->kind == Expression::Kind::kOperator &&
         (expression->op == Operator::kAnd || expression->op == Operator::kOr)) ||
        (expression->kind == Expression::Kind::kAggregate && expression->aggregate == Aggregate::kAny);
    for (const ExpressionPtr& operand : expression->operands) visit(operand, negated || !monotone);
    if (expression->function != nullptr) visit(expression->function->body, negated);
    const Member* member = expression->declaration;
    if (member != nullptr && (member->kind == Member::Kind::kLet || member->kind == Member::Kind::kSensor))
      visit(member->value, negated);
  }
  return facts;
}

std::size_t index_of(const Expression& fact) { return static_cast<std::size_t>(fact.relation->index); }

/// Whether one relation is derived from another, at any remove.
bool depends(const std::vector<std::vector<std::size_t>>& sources, std::size_t relation, std::size_t on) {
  std::vector<bool> seen(sources.size());
  for (std::vector<std::size_t> pending = {relation}; !pending.empty();) {
    const std::size_t next = pending.back();
    pending.pop_back();
    if (next == on) return true;
    if (!seen[next]) pending.insert(pending.end(), sources[next].begin(), sources[next].end());
    seen[next] = true;
  }
  return false;
}

}  // namespace

Rule check_rule(Checker& checker, const Module& module, const RuleSyntax& syntax) {
  Scope scope(checker, module);
  std::vector<std::string_view> looped;
  find_variables(scope, syntax.head, looped);
  find_variables(scope, syntax.condition, looped);
  Rule rule{.location = syntax.location, .head = check_fact(scope, syntax.head)};
  split(check_condition(scope, syntax.condition), rule.conditions);
  for (const Local& variable : scope.locals) {
    rule.variables.push_back({std::string(variable.name), variable.type});
    const auto gives_value = [&](const ExpressionPtr& condition) { return binds(*condition, variable.index); };
    if (variable.type.definition != nullptr || std::ranges::any_of(rule.conditions, gives_value)) continue;
    throw Mistake(syntax.location, fmt::format("nothing in this rule gives `{}` a value", variable.name),
                  "Name it in a fact of the condition that is neither negated nor under `or`.");
  }
  return rule;
}

void stratify(Diagnostics& diagnostics, std::vector<Rule>& rules, std::size_t relations) {
  std::vector<std::vector<Use>> uses;
  std::vector<std::vector<std::size_t>> sources(relations);
  for (const Rule& rule : rules) {
    uses.push_back(facts_in(rule.conditions));
    for (const Use& use : uses.back()) sources[index_of(*rule.head)].push_back(index_of(*use.fact));
  }
  for (std::size_t i = 0; i < rules.size(); ++i) {
    for (const auto& [fact, negated] : uses[i]) {
      if (!negated || !depends(sources, index_of(*fact), index_of(*rules[i].head))) continue;
      diagnostics.report({fact->location,
                          fmt::format("a rule for `{0}` negates `{1}`, which depends on `{0}`",
                                      rules[i].head->relation->name, fact->relation->name),
                          "Such a fact could hold only if it did not. Negate only what does not depend on the rule."});
      return;
    }
  }
  std::vector<int> strata(relations);
  for (bool raised = true; std::exchange(raised, false);) {
    for (std::size_t i = 0; i < rules.size(); ++i) {
      int& stratum = strata[index_of(*rules[i].head)];
      for (const auto& [fact, negated] : uses[i]) {
        const int least = strata[index_of(*fact)] + (negated ? 1 : 0);
        raised |= least > stratum;
        stratum = std::max(stratum, least);
      }
      rules[i].stratum = stratum;
    }
  }
  std::multimap<int, Rule> by_stratum;
  for (Rule& rule : rules) by_stratum.emplace(rule.stratum, rule);
  rules.clear();
  for (auto& [stratum, rule] : by_stratum) rules.push_back(std::move(rule));
}

}  // namespace isqs::language
