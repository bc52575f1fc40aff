#include "schematic/arrangement.hpp"

#include <set>

#include "actions/simulation.hpp"
#include "schematic/captions.hpp"
#include "schematic/map.hpp"
#include "schematic/placer.hpp"
#include "schematic/schematic.hpp"
#include "schematic/signals.hpp"

namespace isqs::schematic {
namespace {

std::vector<Routing> wire_up(const std::vector<Piece>& pieces, const std::vector<Net>& nets) {
  std::vector<Box> obstacles;
  for (const Piece& piece : pieces) {
    if (piece.backdrop) continue;
    obstacles.push_back(piece.box());
    if (piece.caption_side != CaptionSide::kAny) obstacles.push_back(usual_caption_box(piece, *piece.pose));
  }
  std::erase_if(obstacles, [](const Box& box) { return box.empty(); });
  std::vector<Routing> routings;
  routings.reserve(nets.size());
  for (const Net& net : nets) routings.push_back({pins_of(net, pieces)});
  route(routings, obstacles, spare_pins(nets, pieces));
  return routings;
}

void seat(const std::vector<Piece>& pieces, const std::vector<Routing>& routings, Arrangement& arrangement) {
  Floor taken;
  for (const Piece& piece : pieces) {
    if (!piece.backdrop) taken.add(piece.box());
    arrangement.box.include(piece.box());
  }
  for (const Routing& routing : routings) {
    for (const Run& run : routing.tree.runs(routing.pins)) {
      for (std::size_t i = 1; i < run.points.size(); ++i)
        taken.add(Box::between(run.points[i - 1], run.points[i]).grown(1));
    }
  }
  for (const Piece& piece : pieces) {
    const Box caption = clear_caption_box(piece, taken);
    taken.add(caption);
    arrangement.seats[piece.path] = {*piece.pose, caption};
  }
  arrangement.box.include(taken.extent());
}

Arrangement arrange(const World& world) {
  std::vector<Piece> pieces = pieces_of(world, nullptr);
  std::vector<Net> nets = nets_of(world, pieces, Wiring::kStarting);
  if (std::optional<Arrangement> map = arrange_map(pieces, nets)) return std::move(*map);
  for (Net& signal : tap_signals(world, pieces)) nets.push_back(std::move(signal));
  place(pieces, nets);
  std::vector<Routing> routings = wire_up(pieces, nets);
  Arrangement arrangement;
  seat(pieces, routings, arrangement);
  for (std::size_t net = 0; net < nets.size(); ++net) {
    if (nets[net].signal) {
      arrangement.signals.push_back({std::move(routings[net])});
      for (const End end : nets[net].ends) arrangement.signals.back().parts.push_back(pieces[end.piece].path);
      continue;
    }
    for (const Pin& pin : routings[net].pins)
      arrangement.wire_of_port[pin.port] = static_cast<int>(arrangement.wires.size());
    arrangement.wires.push_back(std::move(routings[net]));
  }
  return arrangement;
}

}  // namespace

std::vector<Pin> pins_of(const Net& net, const std::vector<Piece>& pieces) {
  std::vector<Pin> pins;
  pins.reserve(net.ends.size());
  for (const End end : net.ends) pins.push_back(pieces[end.piece].pin(end.pin));
  return pins;
}

std::vector<Pin> spare_pins(const std::vector<Net>& nets, const std::vector<Piece>& pieces) {
  std::set<std::pair<int, int>> used;
  for (const Net& net : nets) {
    for (const End end : net.ends) used.emplace(end.piece, end.pin);
  }
  std::vector<Pin> spare;
  for (int piece = 0; piece < std::ssize(pieces); ++piece) {
    for (int pin = 0; pin < std::ssize(pieces[piece].ports); ++pin) {
      if (!used.contains({piece, pin})) spare.push_back(pieces[piece].pin(pin));
    }
  }
  return spare;
}

std::shared_ptr<const Arrangement> lay_out(const Simulation& simulation) {
  const Result<Simulation> start = simulation.unharmed({});
  return std::make_shared<const Arrangement>(arrange((start ? *start : simulation).world()));
}

}  // namespace isqs::schematic
