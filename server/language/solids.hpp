#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "language/artwork.hpp"

// The checked form of `solids { ... }`. docs/solids.md says what it means.
namespace isqs {

/// One line of it, with its block. Its measures are sums of multiples of variables, which a client can follow.
struct Solid {
  enum class Kind : std::uint8_t {
    // Shapes, with `points` and `colour`. `amount` is a radius.
    kBox = 1,
    kSphere,
    kCylinder,
    kCapsule,
    kCone,
    kSpray,
    kCaption,

    // Blocks of `solids`.
    kMove,  ///< By `points`.
    kAim,   ///< Along `points`.
    kTurn,  ///< By `amount`, about `axis`.
    kSpin,  ///< Likewise, in each second.
    kIf,    ///< While `holds`; and `otherwise` while `fails`.
    kOf,    ///< They belong to the part `subject`.
    kFor,   ///< For each of `iteration`.
    kDraw,  ///< Those of the base `definition`.
  };

  Kind kind = Kind::kBox;
  std::vector<ExpressionPtr> points;
  ExpressionPtr amount;
  int axis = 2;
  ExpressionPtr colour;
  ExpressionPtr subject;
  Alternatives holds;
  Alternatives fails;
  Iteration iteration;
  const Definition* definition = nullptr;
  std::vector<Solid> solids;
  std::vector<Solid> otherwise;
};

/// Whether it is `#rrggbb` or `#rrggbbaa`.
inline bool is_colour(std::string_view text) {
  return (text.size() == 7 || text.size() == 9) && text.starts_with('#') &&
         text.find_first_not_of("0123456789abcdefABCDEF", 1) == std::string_view::npos;
}

}  // namespace isqs
