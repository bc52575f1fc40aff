#pragma once

#include <vector>

#include "language/cursor.hpp"
#include "language/solids.hpp"
#include "language/syntax.hpp"

namespace isqs::language {

/// Its fields are those of `Solid`.
struct SolidSyntax {
  Solid::Kind kind = Solid::Kind::kBox;
  std::vector<Term> points;
  OptionalTerm amount;
  int axis = 2;
  OptionalTerm colour;
  OptionalTerm subject;  ///< Also a condition or a loop.
  Word base;
  std::vector<SolidSyntax> solids;
  std::vector<SolidSyntax> otherwise;
};

/// `{ solids }`. Recovers after each.
std::vector<SolidSyntax> parse_solids(Cursor& cursor);

}  // namespace isqs::language
