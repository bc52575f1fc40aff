#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "language/artwork.hpp"
#include "language/cursor.hpp"
#include "language/syntax.hpp"

namespace isqs::language {

struct AmountSyntax {
  Location location;
  double number = 0;
  OptionalTerm term;  ///< Null for a literal.
};

using PositionSyntax = std::array<AmountSyntax, 2>;

struct PlacementSyntax : BasicPlacement<AmountSyntax> {};

/// Its fields are those of `Mark`.
struct MarkSyntax {
  Mark::Kind kind = Mark::Kind::kLine;
  Word keyword;
  std::vector<PositionSyntax> points;
  std::optional<AmountSyntax> size;
  Word stroke;
  Word fill;
  std::optional<AmountSyntax> width;
  bool dashed = false;
  bool flag = false;
  OptionalTerm subject;  ///< Also path data, a condition or a loop.
  AmountSyntax from;
  AmountSyntax to;
  Declarator range;
  InstanceSyntax instance;
  std::vector<MarkSyntax> marks;
  std::vector<MarkSyntax> otherwise;
};

struct SolidSyntax;

/// Each is null if the body does not have it.
struct ArtworkSyntax {
  std::shared_ptr<const std::vector<MarkSyntax>> marks;
  std::shared_ptr<const std::vector<SolidSyntax>> solids;
};

/// `symbol { marks }` or `solids { solids }`, into a definition. Recovers after each mark or solid.
void parse_artwork(Cursor& cursor, DefinitionSyntax& definition);

/// What may follow a part's type and arguments: its label and its placement.
void parse_label_and_place(Cursor& cursor, InstanceSyntax& instance);

}  // namespace isqs::language
