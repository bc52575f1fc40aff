#pragma once

#include <vector>

#include "language/expression.hpp"

namespace isqs::proof {

/// A condition, and whether it is to hold or to fail.
struct Literal {
  const Expression* condition = nullptr;
  bool holds = true;
};

/// Something that comes about, at the same time as the stage before it or later.
struct Stage {
  std::vector<Literal> conditions;
  bool at_once = false;
  const Expression* from = nullptr;  ///< With `to`, the window in which it does, if there is one.
  const Expression* to = nullptr;
  std::vector<Literal> meanwhile;  ///< What goes on until then.
  const Expression* meanwhile_from = nullptr;
};

/// One way for a formula to be violated.
using Plot = std::vector<Stage>;

/// All the ways. It throws a `Trouble` for a formula whose violation is no such sequence, or takes for ever.
std::vector<Plot> plots_against(const Expression& formula);

}  // namespace isqs::proof
