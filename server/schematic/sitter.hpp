#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "language/artwork.hpp"
#include "language/role.hpp"
#include "world/world.hpp"

namespace isqs::schematic {

/// What a mark follows, as far as one role can tell.
struct Source {
  enum class Kind : std::uint8_t { kVariable, kMode, kFixed, kUnseen, kElsewhere };

  Kind kind = Kind::kUnseen;
  std::string name;  ///< A path from the part, or a mode; for what is elsewhere, a path from the scenario.
  double value = 0;  ///< If it is fixed.
};

/// What a symbol is drawn of, which gives the names in it their meaning: a part of the plant, or a mere type, as in a
/// palette and in `draw Type(...)`. Its functions throw a `Failure` for what has no value.
class Sitter {
 public:
  Sitter(const World& world, int entity, const Role* role) : world_(&world), entity_(entity), role_(role) {}

  /// A type, whose members have their defaults, but for those that stand for this one's.
  Sitter as(const Definition& type, const std::vector<Argument>& stand_ins) const;
  /// Within one turn of a loop.
  Sitter with(int local, double value) const;

  double number(const Expression& expression) const;
  double number(const Amount& amount) const { return amount.expression ? number(*amount.expression) : amount.number; }
  /// The elements of a vector, or a scalar alone.
  std::vector<double> numbers(const Expression& expression) const;
  std::string text(const Expression& expression) const;
  /// A member as it is named from the part, such as `line[2]`.
  std::string name(const Expression& member) const;
  /// A variable that is not within the part counts as unseen.
  Source source(const Expression& subject) const;
  Source source_anywhere(const Expression& subject) const;
  /// The path of the part that a reference names now; none if it names none, or the role does not see which.
  std::optional<std::string> part(const Expression& reference) const;

 private:
  /// In terms of the part of the plant alone.
  ExpressionPtr resolve(const Expression& expression, int depth = 0) const;
  ExpressionPtr default_of(const Expression& member, int depth) const;

  const World* world_;
  int entity_;
  const Role* role_;
  const Definition* type_ = nullptr;
  std::map<std::string, ExpressionPtr> stand_ins_;
  std::map<int, double> locals_;
};

/// The path of a part or a variable from a part that holds it; none if that does not.
std::optional<std::string> path_within(const std::string& holder, const std::string& path);
std::string path_from(const std::string& holder, const std::string& path);

}  // namespace isqs::schematic
