#pragma once

#include <memory>
#include <string>

#include "language/check.hpp"

namespace isqs {

/// A checked `property name: formula`.
struct Property {
  std::string name;
  std::string doc;
  Location location;
  /// In the scenario's frame. Only `not`, `and`, `or` and `implies` stand around and between its temporal operators.
  ExpressionPtr formula;
  std::shared_ptr<const Script> source;  ///< Keeps alive the text of one that is not the program's.
};

/// A monitor's work doubles with each operator that has no window.
constexpr int kMostEndlessOperators = 8;

/// Whether it is an `always`, `eventually` or `until`.
bool is_temporal(const Expression& expression);
/// Whether it has one of those in it.
bool has_temporal(const Expression& expression);
/// Whether a temporal operator has a window. Its ends are then the last two operands.
bool has_window(const Expression& temporal);

/// Checks a formula that somebody has typed, as `check_expression` does an expression. Its text is its name.
Result<std::shared_ptr<const Property>> check_formula(std::shared_ptr<const Program> program, SourceFile text,
                                                      const AddedParts& added, const Role* role = nullptr);

}  // namespace isqs
