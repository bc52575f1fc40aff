#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "language/program.hpp"

namespace isqs::language {

/// A value that is known before anything runs.
struct Constant {
  double number = 0;  ///< Also a Bool or an enum's value.
  std::string text;
  std::vector<double> elements;

  bool operator==(const Constant&) const = default;
};

/// Empty for what is not known yet.
using Known = std::optional<Constant>;

/// Works out constants, and whatever else its owner can tell it the members of.
class Folder {
 public:
  using Locals = std::vector<Known>;
  using MemberReader = std::function<Known(const Expression& member)>;

  /// The work that all folders with one budget may do. Once it is spent, nothing more is known.
  struct Budget {
    int steps = 0;
    int depth = 0;
  };

  Folder(Budget& budget, MemberReader reader) : budget_(budget), reader_(std::move(reader)) {}

  Known fold(const Expression& expression, const Locals& locals) const;

 private:
  Known fold_operator(const Expression& expression, const Locals& locals) const;
  Known fold_aggregate(const Expression& expression, Locals locals) const;
  /// Empty if any is unknown.
  std::optional<std::vector<Constant>> fold_operands(const Expression& expression, const Locals& locals) const;

  Budget& budget_;
  MemberReader reader_;
};

void bind_local(Folder::Locals& locals, int index, Known value);

/// The value of an expression of literals, constants and functions.
Known constant_value(const Expression& expression);
std::optional<double> constant_number(const Expression& expression);

}  // namespace isqs::language
