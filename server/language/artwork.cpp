#include "language/artwork.hpp"

#include <algorithm>

#include "language/program.hpp"

namespace isqs {

Spot spot_of(const Placement& placement, const std::function<double(const Expression&)>& evaluate) {
  const auto number = [&](const Amount& amount) {
    return std::clamp(amount.expression ? evaluate(*amount.expression) : amount.number, -kFarthestSpot, kFarthestSpot);
  };
  const auto point = [&](const Coordinates& position) { return std::array{number(position[0]), number(position[1])}; };
  Spot spot{{.turn = number(placement.turn),
             .mirrored = placement.mirrored,
             .hidden = placement.hidden,
             .caption = placement.caption}};
  if (placement.at) spot.at = point(*placement.at);
  for (const Coordinates& bend : placement.via) spot.via.push_back(point(bend));
  return spot;
}

const std::vector<Mark>* marks_of(const Definition& type) { return type.artwork ? type.artwork->marks.get() : nullptr; }

}  // namespace isqs
