#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "language/expression.hpp"

namespace isqs::monitoring {

/// A property's formula in the few operators that a monitor needs. `always p` is `not eventually not p`.
struct Formula {
  /// A largest part that has no temporal operator in it.
  struct Atom {
    const Expression* condition = nullptr;
    bool positive = true;  ///< Whether its being true helps the property.
    bool premise = false;  ///< It is about parameters, outside every temporal operator, and so has no margin.
  };

  struct Node {
    enum class Kind : std::uint8_t {
      kAtom,
      kNot,
      kAnd,
      kOr,
      kWithin,   ///< `eventually` with a window.
      kInTime,   ///< Likewise, of an atom. Its margin is the time to spare.
      kUntil,    ///< With a window.
      kCarried,  ///< `until`, or `eventually` if there is no `left`, with no window or one that counts from the start.
    };

    Kind kind = Kind::kAtom;
    int left = -1;
    int right = -1;  ///< Or the only operand.
    int index = 0;   ///< Among the atoms, or among the carried nodes.
    bool positive = true;
    bool windowed = false;
    double opens = 0;
    double closes = 0;
    double offset = 0;  ///< How far ahead the windows around it look.
  };

  std::vector<Node> nodes;  ///< Operands first, and so the whole last.
  std::vector<Atom> atoms;
  std::vector<int> carried;
  double reach = 0;          ///< The largest offset.
  std::vector<double> ends;  ///< Of the windows that count from the start.
};

/// `seconds` gives the value of a window's end. If `timed`, there are `kInTime` nodes where they can stand.
Formula formula_of(const Expression& checked, bool timed, const std::function<double(const Expression&)>& seconds);

}  // namespace isqs::monitoring
