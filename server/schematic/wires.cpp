#include "schematic/wires.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "schematic/path_data.hpp"

namespace isqs::schematic {
namespace {

/// How far the loose end of a link on a map draws back from its junction.
constexpr double kLooseGap = 12;

/// What is left of the starting wire that most of these pins were on, unless another net has those lines.
Tree inherit(const Arrangement& arrangement, const std::vector<Pin>& pins, std::map<int, std::vector<Tree>>& taken) {
  std::map<int, std::vector<Pin>> by_wire;
  for (const Pin& pin : pins) {
    const auto wire = arrangement.wire_of_port.find(pin.port);
    if (wire != arrangement.wire_of_port.end() && arrangement.wires[wire->second].tree.neighbours.contains(pin.at))
      by_wire[wire->second].push_back(pin);
  }
  const auto most = std::ranges::max_element(by_wire, {}, [](const auto& wire) { return wire.second.size(); });
  if (most == by_wire.end() || most->second.size() < 2) return {};
  Tree tree = arrangement.wires[most->first].tree.pruned(most->second);
  if (std::ranges::any_of(taken[most->first], [&](const Tree& other) { return tree.touches(other); })) return {};
  taken[most->first].push_back(tree);
  return tree;
}

std::vector<Routing> route_again(const Drawing& drawing, const Arrangement& arrangement,
                                 const std::vector<Piece>& pieces, const std::vector<Net>& nets, bool with_signals) {
  std::vector<Routing> routings;
  std::map<int, std::vector<Tree>> taken;
  for (const Net& net : nets) {
    routings.push_back({pins_of(net, pieces)});
    routings.back().tree = inherit(arrangement, routings.back().pins, taken);
  }
  for (const Arrangement::Signal& signal : arrangement.signals) {
    if (with_signals) routings.push_back(signal.routing);
  }
  Obstacles obstacles{.pins = spare_pins(nets, pieces)};
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (pieces[i].backdrop) continue;
    obstacles.figures.push_back(pieces[i].box());
    const Figure& figure = drawing.figures[i];
    if (!figure.caption.empty())
      obstacles.captions.push_back(bounds_of(figure.caption, figure.caption_at, kCaptionSize));
  }
  route(routings, obstacles);
  return routings;
}

Point site_of(const Drawing& drawing, End end) {
  const Figure& figure = drawing.figures[end.piece];
  if (figure.course.empty()) return figure.pose.at;
  return end.pin == 0 ? figure.course.front() : figure.course.back();
}

/// On a map the links are the lines, and a wire shows only where a junction's ports lie apart.
std::vector<Run> spokes(const Drawing& drawing, const Net& net, const std::vector<Pin>& pins) {
  std::vector<Run> runs;
  const Point hub = site_of(drawing, net.ends.front());
  for (std::size_t i = 1; i < net.ends.size(); ++i) {
    if (const Point site = site_of(drawing, net.ends[i]); site != hub) runs.push_back({{site, hub}, pins[i].port});
  }
  return runs;
}

void open_loose_ends(Drawing& drawing, const std::vector<Net>& nets) {
  std::set<std::pair<int, int>> joined;
  for (const Net& net : nets) {
    for (const End end : net.ends) joined.emplace(end.piece, end.pin);
  }
  const auto draw_back = [](Point& end, Point next) {
    if (end != next) end = end + (next - end) * std::min(0.3, kLooseGap / distance(end, next));
  };
  for (int piece = 0; piece < std::ssize(drawing.figures); ++piece) {
    std::vector<Point>& course = drawing.figures[piece].course;
    if (course.empty()) continue;
    if (!joined.contains({piece, 0})) draw_back(course.front(), course[1]);
    if (!joined.contains({piece, 1})) draw_back(course.back(), course[course.size() - 2]);
  }
}

Shape arrowhead(const Pin& pin) {
  const Pose pose{.at = pin.at, .turn = pin.heading};
  return {.path = path_data(polyline({pin.at, pose.apply(Point{7, -3}), pose.apply(Point{7, 3})}, true)),
          .fill = "muted"};
}

}  // namespace

void add_wires(Drawing& drawing, const Arrangement& arrangement, const World& world, const Role* role,
               const std::vector<Piece>& pieces, const std::vector<Net>& nets) {
  std::vector<Routing> routings;
  if (!drawing.map) routings = route_again(drawing, arrangement, pieces, nets, sees_structure(role));
  for (std::size_t index = 0; index < nets.size(); ++index) {
    const Net& net = nets[index];
    const std::vector<Pin> pins = pins_of(net, pieces);
    const auto port_at = [&](std::size_t end) { return pieces[net.ends[end].piece].ports[net.ends[end].pin]; };
    const WireStyle style = wire_style(world, port_at(0), role);
    Wire wire{.connector = world.entities[port_at(0)].layout->definition->name,
              .stroke = style.stroke,
              .width = style.width,
              .runs = drawing.map ? spokes(drawing, net, pins) : routings[index].tree.runs(pins)};
    if (!drawing.map) wire.dots = routings[index].tree.forks(pins);
    for (const Pin& pin : pins) wire.ports.push_back(pin.port);
    for (Run& run : wire.runs) {
      for (const Point point : run.points) drawing.box.include(point);
      if (run.port.empty()) continue;
      const auto flow_at = [&](auto pin) { return wire_style(world, port_at(pin - pins.begin()), role).flow; };
      run.flow = flow_at(std::ranges::find(pins, run.port, &Pin::port));
      if (run.flow) {
        // The run leads away from the port.
        run.flow->from = -run.flow->from;
        run.flow->to = -run.flow->to;
      } else if (pins.size() == 2) {
        run.flow = flow_at(pins.begin() + (pins.front().port == run.port ? 1 : 0));
      }
    }
    drawing.wires.push_back(std::move(wire));
  }
  open_loose_ends(drawing, nets);
}

std::vector<Shape> signal_shapes(const Arrangement& arrangement, const World& world, const std::vector<Piece>& pieces) {
  std::set<std::string_view> present;
  for (const Piece& piece : pieces) {
    if (is_present(world, piece.entity)) present.insert(piece.path);
  }
  std::vector<Shape> shapes;
  for (const Arrangement::Signal& signal : arrangement.signals) {
    if (!present.contains(signal.parts.front())) continue;
    std::vector<Pin> pins;
    for (std::size_t i = 0; i < signal.parts.size(); ++i) {
      if (present.contains(signal.parts[i])) pins.push_back(signal.routing.pins[i]);
    }
    const Tree tree = signal.routing.tree.pruned(pins);
    for (const Run& run : tree.runs(pins))
      shapes.push_back({.path = path_data(polyline(run.points)), .stroke = "muted", .width = 1.2, .dashed = true});
    for (const Point fork : tree.forks(pins)) shapes.push_back({.path = path_data(circle(fork, 2)), .fill = "muted"});
    for (std::size_t i = 1; i < pins.size(); ++i) shapes.push_back(arrowhead(pins[i]));
  }
  return shapes;
}

}  // namespace isqs::schematic
