#include "schematic/arrangement.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "actions/simulation.hpp"
#include "schematic/captions.hpp"
#include "schematic/map.hpp"
#include "schematic/placer.hpp"
#include "schematic/schematic.hpp"
#include "schematic/signals.hpp"

namespace isqs::schematic {
namespace {

/// A small plant is laid out in several ways, of which the tidiest is kept. This many pieces are placed, all told.
constexpr std::ptrdiff_t kEffort = 300;
constexpr std::ptrdiff_t kMostVariants = 16;

// Flaws, as lengths of wire.
constexpr double kBend = 25;
constexpr double kCrossing = 100;
constexpr double kTurned = 30;

std::vector<Routing> wire_up(const std::vector<Piece>& pieces, const std::vector<Net>& nets) {
  Obstacles obstacles{.pins = spare_pins(nets, pieces)};
  for (const Piece& piece : pieces) {
    if (piece.backdrop) continue;
    obstacles.figures.push_back(piece.box());
    obstacles.captions.push_back(usual_caption_box(piece, *piece.pose));
  }
  std::vector<Routing> routings;
  routings.reserve(nets.size());
  for (const Net& net : nets) routings.push_back({pins_of(net, pieces)});
  route(routings, obstacles);
  return routings;
}

double untidiness(const std::vector<Piece>& pieces, const std::vector<Routing>& routings) {
  double total = 0;
  Box extent;
  for (const Piece& piece : pieces) {
    extent.include(piece.box());
    total += (piece.pose->turn != 0 ? kTurned : 0) + (piece.pose->mirrored ? kTurned / 3 : 0);
  }
  std::set<Point> used;
  for (const Routing& routing : routings) {
    for (const auto& [point, others] : routing.tree.neighbours) total += used.insert(point).second ? 0 : kCrossing;
    for (const Run& run : routing.tree.runs(routing.pins)) {
      for (std::size_t i = 1; i < run.points.size(); ++i)
        total += distance(run.points[i - 1], run.points[i]) + (i > 1 ? kBend : 0);
    }
  }
  // Screens are wide.
  return total + std::max(extent.width() / 2, extent.height());
}

/// Places the pieces, and gives the routing of each net.
std::vector<Routing> lay_out_tidily(std::vector<Piece>& pieces, const std::vector<Net>& nets) {
  const std::vector<Piece> given = pieces;
  const bool all_placed = std::ranges::all_of(pieces, [](const Piece& piece) { return piece.pose.has_value(); });
  const auto variants = all_placed ? 1 : std::clamp<std::ptrdiff_t>(kEffort / std::ssize(pieces), 1, kMostVariants);
  std::vector<Routing> best;
  double least = 0;
  for (unsigned variant = 0; variant < variants; ++variant) {
    std::vector<Piece> tried = given;
    place(tried, nets, variant);
    std::vector<Routing> routings = wire_up(tried, nets);
    const double flaws = untidiness(tried, routings);
    if (variant > 0 && flaws >= least) continue;
    least = flaws;
    pieces = std::move(tried);
    best = std::move(routings);
  }
  return best;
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
  for (const bool given : {true, false}) {
    for (const Piece& piece : pieces) {
      if ((piece.caption_side != CaptionSide::kAny) != given) continue;
      const Box caption = clear_caption_box(piece, taken);
      taken.add(caption);
      arrangement.seats[piece.path] = {*piece.pose, caption};
    }
  }
  arrangement.box.include(taken.extent());
}

Arrangement arrange(const World& world, std::vector<Piece> pieces, Wiring wiring) {
  std::vector<Net> nets = nets_of(world, pieces, wiring);
  if (std::optional<Arrangement> map = arrange_map(pieces, nets)) return std::move(*map);
  for (Net& signal : tap_signals(world, pieces)) nets.push_back(std::move(signal));
  std::vector<Routing> routings = lay_out_tidily(pieces, nets);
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
  const World& world = (start ? *start : simulation).world();
  std::vector<Piece> pieces = pieces_of(world, nullptr);
  Arrangement whole = arrange(world, pieces, Wiring::kStarting);
  if (std::erase_if(pieces, [](const Piece& piece) { return piece.added; }) > 0)
    whole.as_declared = std::make_shared<const Arrangement>(arrange(world, std::move(pieces), Wiring::kDeclared));
  return std::make_shared<const Arrangement>(std::move(whole));
}

}  // namespace isqs::schematic
