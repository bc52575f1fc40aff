// What supports a fact, and what a rule lacks to derive one.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "cognition/explainer.hpp"
#include "cognition/phrases.hpp"
#include "language/role.hpp"
#include "world/describe.hpp"

namespace isqs {
namespace {

constexpr int kMostMatches = 4;

bool is_free(const Expression& expression, const std::vector<bool>& bound) {
  return expression.kind == Expression::Kind::kLocal && expression.index < std::ssize(bound) &&
         !bound[expression.index];
}

bool has_free(const Expression& expression, const std::vector<bool>& bound) {
  return is_free(expression, bound) || std::ranges::any_of(expression.operands, [&](const ExpressionPtr& operand) {
           return operand && has_free(*operand, bound);
         });
}

/// Of a fact, from its key among the happenings.
Facts::Tuple arguments_of(std::string_view key) {
  Facts::Tuple arguments;
  for (std::size_t at = key.find('('); at != std::string_view::npos; at = key.find(' ', at + 1)) {
    double argument = 0;
    if (std::from_chars(&key[at + 1], key.end(), argument).ec == std::errc()) arguments.push_back(argument);
  }
  return arguments;
}

/// Binds the free variables of an atom to a fact's arguments. False if the others differ from them.
bool match(const World& world, const Expression& atom, const Facts::Tuple& arguments, Frame& frame,
           std::vector<bool>& bound) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Expression& argument = *atom.operands[i];
    if (is_free(argument, bound)) {
      frame.bind(argument.index, Value(arguments[i]));
      bound[argument.index] = true;
    } else if (!has_free(argument, bound) && Evaluator(world, world.time).number(argument, frame) != arguments[i]) {
      return false;
    }
  }
  return true;
}

}  // namespace

void Explainer::fact(const Relation& relation, const Facts::Tuple& arguments, Causes& out) const {
  const Facts& facts = **world_.facts.find(relation.index);
  const auto found = facts.tuples.find(arguments);
  const std::shared_ptr<const Change>* told = world_.happenings.find(key_of(relation, arguments));
  const std::string name = fact_phrase(world_, relation, arguments);
  std::string state = told != nullptr ? "was retracted at " + time_phrase((*told)->time) : "does not hold";
  const Rule* rule = found != facts.tuples.end() ? found->second.rule : nullptr;
  if (rule != nullptr) {
    state = sees_everything(role()) ? "holds, by " + code_phrase(rule->location) : "holds";
  } else if (found != facts.tuples.end()) {
    state = told != nullptr ? "was told at " + time_phrase((*told)->time) : "has held since the start";
  }
  add({.kind = Cause::Kind::kFact,
       .subject = name,
       .text = fmt::format("{} {}.", name, state),
       .time = world_.time,
       .value = {{found != facts.tuples.end() ? 1.0 : 0.0}}},
      sees_fact(role(), relation), out, [&](const Explainer& next, Causes& causes) {
        if (rule != nullptr) return next.support(found->second, arguments, causes);
        if (told != nullptr) next.change(**told, causes);
        if (found != facts.tuples.end()) return;
        for (const Rule& candidate : world_.program->rules) {
          Frame frame;
          std::vector<bool> bound(candidate.variables.size());
          if (candidate.head->relation == &relation && match(world_, *candidate.head, arguments, frame, bound))
            next.shortfall(candidate, 0, frame, bound, causes);
        }
      });
}

void Explainer::support(const Facts::Support& support, const Facts::Tuple& arguments, Causes& out) const {
  Frame frame;
  std::vector<bool> bound(support.rule->variables.size());
  match(world_, *support.rule->head, arguments, frame, bound);
  auto premise = support.premises.begin();
  // A chain of facts is as long as it is, and counts as one step.
  const Explainer along(investigation_, world_, depth_ - 1);
  for (const ExpressionPtr& atom : support.rule->conditions) {
    if (atom->kind != Expression::Kind::kFact) continue;
    match(world_, *atom, premise->second, frame, bound);
    along.fact(*premise->first, premise->second, out);
    ++premise;
  }
  for (const ExpressionPtr& test : support.rule->conditions) {
    if (test->kind != Expression::Kind::kFact && !has_free(*test, bound)) condition(*test, frame, out);
  }
}

// Follows the facts that do fit a rule's conditions as far as one that fails.
void Explainer::shortfall(const Rule& rule, std::size_t next, Frame frame, std::vector<bool> bound, Causes& out) const {
  if (next == rule.conditions.size()) return;
  const Expression& test = *rule.conditions[next];
  if (!has_free(test, bound)) {
    return holds(test, frame) ? shortfall(rule, next + 1, std::move(frame), std::move(bound), out)
                              : condition(test, frame, out);
  }
  if (test.kind != Expression::Kind::kFact) return shortfall(rule, next + 1, std::move(frame), std::move(bound), out);
  int matches = 0;
  for (const auto& [arguments, unused] : (*world_.facts.find(test.relation->index))->tuples) {
    Frame fitted = frame;
    std::vector<bool> now_bound = bound;
    if (match(world_, test, arguments, fitted, now_bound) && ++matches <= kMostMatches)
      shortfall(rule, next + 1, std::move(fitted), std::move(now_bound), out);
  }
  if (matches > 0) return;
  std::vector<std::string> given;
  for (std::size_t i = 0; i < test.operands.size(); ++i) {
    const Expression& argument = *test.operands[i];
    given.push_back(has_free(argument, bound) ? "anything"
                                              : argument_text(world_, evaluator().number(argument, frame),
                                                              test.relation->parameters[i].type));
  }
  const std::string pattern = fmt::format("{}({})", test.relation->name, fmt::join(given, ", "));
  add({.kind = Cause::Kind::kFact, .subject = pattern, .text = "There is no " + pattern + ".", .time = world_.time},
      sees_fact(role(), *test.relation), out, [&](const Explainer& last, Causes& causes) {
        const std::string prefix = fmt::format("fact {}(", test.relation->name);
        const auto& all = world_.happenings.all();
        for (auto one = all.lower_bound(prefix); one != all.end() && one->first.starts_with(prefix); ++one) {
          Frame fitted = frame;
          std::vector<bool> now_bound = bound;
          const Facts::Tuple arguments = arguments_of(one->first);
          if (match(world_, test, arguments, fitted, now_bound)) last.fact(*test.relation, arguments, causes);
        }
      });
}

}  // namespace isqs
