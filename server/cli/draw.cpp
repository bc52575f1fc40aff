#include "cli/draw.hpp"

#include <algorithm>

#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "schematic/schematic.hpp"

namespace isqs {

int draw(PlaybackOptions options) {
  if (!options.until && options.script.empty()) options.until = 0;
  auto playback = Playback::prepare(options);
  if (!playback) return refuse(playback.error());
  // A run that ends early is still drawn, as it was when it ended.
  const int status = playback->play({});
  const Simulation& simulation = playback->simulation();
  const schematic::Drawing drawing = schematic::draw(*schematic::lay_out(simulation), simulation, playback->role());
  return std::max(status, print(schematic::to_svg(drawing, simulation, playback->role())));
}

}  // namespace isqs
