#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "language/expression.hpp"
#include "language/outline.hpp"

// The checked form of `symbol { ... }` and of `at (x, y)`. docs/schematics.md says what they mean.
namespace isqs {

/// A length or an angle in a drawing. Nearly all are literals, which need no expression.
struct Amount {
  double number = 0;
  ExpressionPtr expression;
};

using Coordinates = std::array<Amount, 2>;

enum class CaptionSide : std::uint8_t { kAny, kRight, kBelow, kLeft, kAbove, kNone };

/// Where a part stands, in amounts or in numbers.
template <class Number>
struct BasicPlacement {
  std::optional<std::array<Number, 2>> at;
  Number turn{};
  bool mirrored = false;
  bool hidden = false;
  CaptionSide caption = CaptionSide::kAny;
  std::vector<std::array<Number, 2>> via;
};

struct Placement : BasicPlacement<Amount> {};
struct Spot : BasicPlacement<double> {};

/// How far from the origin anything may be placed. It is enough for a map in millimetres.
constexpr double kFarthestSpot = 1e12;

Spot spot_of(const Placement& placement, const std::function<double(const Expression&)>& evaluate);

/// A comparison in the condition of an `if`, which a client can follow by itself.
struct Test {
  enum class Kind : std::uint8_t {
    kAbove,    ///< The subject, a variable or a mode, is above the bound.
    kAtLeast,  ///< Likewise.
    kFixed,    ///< The subject is a condition that parameters decide.
  };

  Kind kind = Kind::kFixed;
  bool negated = false;
  ExpressionPtr subject;
  Amount bound;
};

/// It holds if all the tests of any one alternative do.
using Alternatives = std::vector<std::vector<Test>>;

/// One line of a symbol, with its block.
struct Mark {
  enum class Kind : std::uint8_t {
    // Shapes, with a style.
    kLine,     ///< `points`.
    kPolygon,  ///< `points`.
    kRect,     ///< Two corners in `points`; `size` rounds them.
    kCircle,   ///< Its centre in `points`; `size` is its radius.
    kPath,     ///< `outline`, moved by any of `points`.
    kText,     ///< `subject` at `points`, with letters of `size`.
    kWire,     ///< How a connector's lines look.

    // Effects on `marks`, `from` one amount `to` another as `subject` goes from `low` to `high`, about any of `points`.
    kFade,
    kTurn,
    kScaleX,
    kScaleY,
    kSpin,
    kFlow,
    kMove,  ///< By as much as `points`.

    kIf,       ///< `marks` while `holds`, and `otherwise` while `fails`.
    kFor,      ///< `marks` for each of `iteration`.
    kDraw,     ///< The symbol of `definition`, with `arguments`, moved by any of `points`. `flag` if that is a base.
    kPin,      ///< `subject` is a port, or a value that signals reach or leave. At `points`, with the heading `size`.
    kHandle,   ///< `subject` is an input. `flag` if it springs back.
    kUpright,  ///< The layout may mirror it, but not turn it.
    kMap,
  };

  Kind kind = Kind::kLine;
  Location location;
  std::vector<Coordinates> points;
  Amount size;
  Outline outline;
  std::string stroke;
  std::string fill;
  Amount width;
  bool dashed = false;
  bool flag = false;
  ExpressionPtr subject;
  Amount from;
  Amount to;
  Amount low;
  Amount high;
  Alternatives holds;
  Alternatives fails;
  Iteration iteration;
  const Definition* definition = nullptr;
  std::vector<Argument> arguments;
  std::vector<Mark> marks;
  std::vector<Mark> otherwise;
};

struct Solid;

/// How a type is drawn. Each of the two is its own, or else inherited, or else null.
struct Artwork {
  std::shared_ptr<const std::vector<Mark>> marks;
  std::shared_ptr<const std::vector<Solid>> solids;
};

/// Those of its symbol; null if it has none.
const std::vector<Mark>* marks_of(const Definition& type);

}  // namespace isqs
