#pragma once

#include <memory>
#include <vector>

#include "language/scope.hpp"

// The steps of a path such as `link["P-7"].a.p`, each of which looks a member up in what the one before gave.
namespace isqs::language {

/// A word of a path with the indices after it, which may belong to its name or to its value.
struct Step {
  const Term* head = nullptr;
  std::vector<const Term*> indices;
  std::vector<Location> extents;  ///< Of the path with no index, with one, and so on.

  Word word() const { return head->word; }
  std::vector<const Term*> first(std::size_t count) const {
    return {indices.begin(), indices.begin() + static_cast<std::ptrdiff_t>(count)};
  }
};

Step last_step(const Term& term);

/// Applies the indices that the name itself did not take.
ExpressionPtr with_elements(Scope& scope, ExpressionPtr value, const Step& step, std::size_t taken);

/// A `kMember` with the step's first `arity` indices.
std::shared_ptr<Expression> make_member(Scope& scope, ExpressionPtr owner, const Step& step, std::size_t arity,
                                        Type type);

/// The step, as a member of a part, port or process.
ExpressionPtr check_member_of(Scope& scope, const ExpressionPtr& owner, const Step& step);
/// Likewise, given what the word means in each type that the owner may have. The first decides its type.
ExpressionPtr check_symbols(Scope& scope, const ExpressionPtr& owner, const std::vector<const Symbol*>& symbols,
                            const Step& step);

/// The definitions whose members a value of this type may have.
std::vector<const Body*> possible_bodies(const Scope& scope, const Type& type);

void offer_members(const Scope& scope, const Body& body, Spelling& spelling);

}  // namespace isqs::language
