#include "proof/smt.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace isqs::proof {
namespace {

std::string number(const Rational& value) {
  if (value.sign() < 0) return "(- " + number(-value) + ")";
  const std::string text = value.text();
  const std::size_t bar = text.find('/');
  return bar == std::string::npos ? text + ".0"
                                  : fmt::format("(/ {}.0 {}.0)", text.substr(0, bar), text.substr(bar + 1));
}

}  // namespace

std::string Writer::text(const Form& form) {
  std::vector<std::string> terms;
  for (const auto& [variable, factor] : form.terms()) {
    variables_.insert(variable);
    terms.push_back(factor == 1 ? fmt::format("v{}", variable) : fmt::format("(* {} v{})", number(factor), variable));
  }
  if (terms.empty() || form.constant() != 0) terms.push_back(number(form.constant()));
  return terms.size() == 1 ? terms.front() : fmt::format("(+ {})", fmt::join(terms, " "));
}

std::string Writer::text(const Constraint& constraint) {
  using Sense = Constraint::Sense;
  const char* sense = constraint.sense == Sense::kZero ? "=" : constraint.sense == Sense::kAbove ? ">" : ">=";
  return fmt::format("({} {} 0.0)", sense, text(constraint.form));
}

std::string Writer::conjunction(const std::vector<Constraint>& constraints) {
  std::string all = "(and true";
  for (const Constraint& constraint : constraints) all += " " + text(constraint);
  return all + ")";
}

std::string Writer::application(const std::string& predicate, const std::map<int, Form>& arguments) {
  if (arguments.empty()) return predicate;
  std::string call = "(" + predicate;
  for (const auto& [key, form] : arguments) call += " " + text(form);
  return call + ")";
}

std::string Writer::parameters() const {
  std::string list;
  for (const int variable : variables_) list += fmt::format("(v{} Real)", variable);
  return list;
}

std::string Writer::declarations() const {
  std::string list;
  for (const int variable : variables_) list += fmt::format("(declare-const v{} Real)\n", variable);
  return list;
}

void Ways::add(const Path& path, std::string goal) {
  std::size_t at = 0;
  for (const Path::Premise& premise : path.premises()) {
    const auto same = std::ranges::find_if(forks_[at].next, [&](std::size_t next) {
      const Path::Premise& other = forks_[next].premise;
      return other.kind == premise.kind && other.constraint.sense == premise.constraint.sense &&
             other.constraint.form == premise.constraint.form;
    });
    if (same != forks_[at].next.end()) {
      at = *same;
      continue;
    }
    forks_[at].next.push_back(forks_.size());
    at = forks_.size();
    forks_.push_back({premise});
  }
  if (!goal.empty()) forks_[at].goals.insert(std::move(goal));
}

std::string Ways::flaw(Writer& writer, std::size_t fork) const {
  using Kind = Path::Premise::Kind;
  std::string any = "(or false";
  // A premise that follows from those before it need not be repeated for those after it.
  for (std::vector<std::size_t> open{fork}; !open.empty();) {
    const Fork& here = forks_[open.back()];
    open.pop_back();
    for (const std::string& goal : here.goals) any += " (not " + goal + ")";
    for (const std::size_t next : here.next) {
      const Kind kind = forks_[next].premise.kind;
      const std::string premise = writer.text(forks_[next].premise.constraint);
      if (kind == Kind::kAssumed) {
        any += fmt::format(" (and {} {})", premise, flaw(writer, next));
      } else {
        any += kind == Kind::kImplied ? " (not " + premise + ")" : " " + premise;
        open.push_back(next);
      }
    }
  }
  return any + ")";
}

std::string refutation_of(const std::string& formula) { return "(push)(assert " + formula + ")(check-sat)(pop)\n"; }

bool is_all_unsat(const std::string& answers, std::size_t count) {
  std::string expected;
  for (std::size_t i = 0; i < count; ++i) expected += "unsat\n";
  return answers == expected;
}

}  // namespace isqs::proof
