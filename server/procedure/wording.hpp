#pragma once

#include <span>
#include <string>

#include "procedure/bindings.hpp"
#include "procedure/names.hpp"

namespace isqs::procedure {

/// Puts the statements and conditions of one body into English.
class Wording {
 public:
  /// `self` is the path of the part in whose body they stand.
  Wording(const Names& names, const Bindings& bindings, std::string self = "", int depth = 0)
      : names_(names), bindings_(bindings), self_(std::move(self)), depth_(depth) {}

  /// An imperative, with no capital or full stop. It is empty for what asks nothing of a person.
  std::string instruction(const Statement& statement) const;
  /// `the tank is empty`; or, unless it `holds`, `the tank is not empty`.
  std::string clause(const Expression& condition, bool holds = true) const;
  /// A value or a thing, as a noun.
  std::string noun(const Expression& expression) const;

 private:
  std::string call(const Statement& statement) const;
  std::string assignment(const Expression& target, const Expression& value) const;
  std::string deadline(const ExpressionPtr& within) const;
  std::string junction(const Expression& condition, bool holds) const;
  std::string comparison(const Expression& condition, bool holds) const;
  std::string operation(const Expression& condition, bool holds) const;
  std::string flag(const Expression& member, bool holds) const;
  /// What a `Bool` is about, and what it says of that: `the controller` and `on`.
  std::pair<std::string, std::string> subject_and_state(const Expression& member) const;
  std::string path(const Expression& expression) const;
  std::string verbatim(Location location) const;
  std::vector<std::string> nouns(std::span<const ExpressionPtr> expressions) const;

  const Names& names_;
  const Bindings& bindings_;
  std::string self_;
  int depth_;
};

/// An action's doc comment, to stand under an instruction: `This turns the handwheel.`
std::string note_from(const std::string& doc);

}  // namespace isqs::procedure
