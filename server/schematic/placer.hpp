#pragma once

#include <vector>

#include "schematic/plant.hpp"

namespace isqs::schematic {

/// Gives a pose to each piece that has none. It grows the drawing along the nets, a piece at a time, and puts each
/// where its wires are shortest and straightest. Variants above 0 make some of those choices by lot, the same way each
/// time.
void place(std::vector<Piece>& pieces, const std::vector<Net>& nets, unsigned variant);

/// Rows beneath a drawing, which are filled from the left.
class Shelf {
 public:
  explicit Shelf(const Box& drawing);
  Pose put(const Piece& piece);

 private:
  double left_;
  double right_;
  Point next_;
  double depth_ = 0;
};

}  // namespace isqs::schematic
