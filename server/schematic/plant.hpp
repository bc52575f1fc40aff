#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schematic/sketch.hpp"

// A world, boiled down to what is drawn of it.
namespace isqs::schematic {

/// A part that gets a figure.
struct Piece {
  int entity = 0;
  std::string path;
  std::string caption;
  bool labelled = false;  ///< Its caption is a label of its own.
  CaptionSide caption_side = CaptionSide::kAny;
  Sketch sketch;
  std::vector<Pin> pins;   ///< Those of its symbol, and then the taps that signals use.
  std::vector<int> ports;  ///< The entity of each pin of its symbol.
  std::optional<Pose> pose;
  std::vector<Point> via;
  bool added = false;     ///< By a statement, or within a part that was.
  bool backdrop = false;  ///< The scenario, or a part whose sub-parts are drawn on top of it.

  Box box() const { return pose->apply(sketch.symbol.box); }
  /// Where it lies in the drawing, with its full path.
  Pin pin(int index) const;
};

struct End {
  int piece = 0;
  int pin = 0;
};

/// Pins that are joined: the ports of a junction; or a variable, and then the inputs that follow it.
struct Net {
  std::vector<End> ends;
  bool signal = false;
};

/// Those of the scenario include the parts that statements added, in their order.
std::vector<int> children_of(const World& world, int entity, Entity::Kind kind);

/// The scenario first, then those that it declares, then the added ones in their order. Only those that their authors
/// have placed have a pose.
std::vector<Piece> pieces_of(const World& world, const Role* role);

enum class Wiring : std::uint8_t {
  kDeclared,  ///< As the `connect` members have it, absent parts included.
  kPresent,
  kStarting,  ///< As declared, and with the added parts as they are joined now.
};

/// Those with two or more ends.
std::vector<Net> nets_of(const World& world, const std::vector<Piece>& pieces, Wiring wiring);

}  // namespace isqs::schematic
