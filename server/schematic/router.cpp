#include "schematic/router.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <queue>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace isqs::schematic {
namespace {

// Costs, as lengths of wire.
constexpr double kBend = 30;
constexpr double kCrossing = 45;
constexpr double kNearObstacle = 4;
constexpr double kOverCaption = 25;
constexpr double kInObstacle = 400;
constexpr double kWrongWay = 300;
constexpr double kFalseJoint = 2000;

/// How many lines of the grid lie on each side of an obstacle's edge.
constexpr int kLanes = 5;
constexpr std::size_t kMostNodes = 4'000'000;
constexpr int kMostWork = 1'000'000;
constexpr int kMostWorkForOne = 80'000;
constexpr int kFree = -1;
constexpr int kNobody = -2;

struct Node {
  std::array<int, 2> net{kFree, kFree};  ///< Whose line passes through it level, and upright.
  float toll = 0;
};

/// A* over a grid with lines at every pin and around every obstacle. A state is a node and the side that it heads for.
class Router {
 public:
  Router(const std::vector<Routing>& nets, const Obstacles& obstacles) {
    for (const Box& box : obstacles.figures) {
      for (const Point point : {Point{box.left, box.top}, box.middle(), Point{box.right, box.bottom}}) add_lanes(point);
    }
    for (const Routing& net : nets) {
      for (const Pin& pin : net.pins) add_lines(pin.at);
      for (const auto& [point, others] : net.tree.neighbours) add_lines(point);
    }
    for (const Pin& pin : obstacles.pins) add_lines(pin.at);
    for (std::vector<double>* lines : {&xs_, &ys_}) {
      std::ranges::sort(*lines);
      lines->erase(std::ranges::unique(*lines).begin(), lines->end());
    }
    if (xs_.size() * ys_.size() > kMostNodes) return;
    nodes_.resize(xs_.size() * ys_.size());
    for (const Box& box : obstacles.figures) {
      charge(box.grown(kPitch + 4), kNearObstacle);
      charge(box.grown(3), kInObstacle);
    }
    for (const Box& box : obstacles.captions) charge(box.grown(2), kOverCaption);
    for (const Pin& pin : obstacles.pins) clear_way(pin, kNobody);
    for (int net = 0; net < std::ssize(nets); ++net) {
      for (const Pin& pin : nets[net].pins) clear_way(pin, net);
      occupy(nets[net].tree, net);
    }
  }

  void wire(Routing& routing, int net) {
    std::vector<Pin> waiting = routing.pins;
    if (routing.tree.neighbours.empty()) routing.tree.graft({waiting.front().at});
    std::vector<Pin> joined;
    std::vector<double> nearest(waiting.size(), std::numeric_limits<double>::max());
    for (std::size_t i = 0; i < waiting.size(); ++i) {
      if (routing.tree.neighbours.contains(waiting[i].at)) nearest[i] = 0;
    }
    while (!waiting.empty()) {
      const auto next = std::ranges::min_element(nearest) - nearest.begin();
      const Pin pin = waiting[next];
      waiting.erase(waiting.begin() + next);
      nearest.erase(nearest.begin() + next);
      if (!routing.tree.neighbours.contains(pin.at)) {
        const auto found = search(pin, routing.tree, joined, net);
        routing.tree.graft(found ? *found : plain_course(pin, joined));
      }
      joined.push_back(pin);
      for (std::size_t i = 0; i < waiting.size(); ++i) nearest[i] = std::min(nearest[i], awkwardness(pin, waiting[i]));
    }
    occupy(routing.tree, net);
  }

 private:
  struct Visit {
    double cost = 0;
    int before = -1;
  };

  /// Pins that face each other are joined first, so that the rest branch from a straight line.
  static double awkwardness(const Pin& a, const Pin& b) {
    const int side = side_of(a.heading);
    const double length = blocks_between(a.at, b.at);
    const bool facing = side_of(b.heading + 180) == side && a.at + step_to(side) * length == b.at;
    return facing ? length / 100 : length;
  }

  static std::vector<Point> plain_course(const Pin& pin, const std::vector<Pin>& joined) {
    if (joined.empty()) return {pin.at};
    const Pin& other =
        *std::ranges::min_element(joined, {}, [&](const Pin& one) { return blocks_between(one.at, pin.at); });
    const Point from = pin.at + step_to(side_of(pin.heading)) * kPitch;
    const Point to = other.at + step_to(side_of(other.heading)) * kPitch;
    return {pin.at, from, {from.x, to.y}, to, other.at};
  }

  void add_lanes(Point point) {
    for (int lane = -kLanes; lane <= kLanes; ++lane) {
      xs_.push_back(snapped(point.x) + lane * kPitch);
      ys_.push_back(snapped(point.y) + lane * kPitch);
    }
  }

  void add_lines(Point point) {
    xs_.push_back(point.x);
    ys_.push_back(point.y);
  }

  static int line_at(const std::vector<double>& lines, double at) {
    return static_cast<int>(std::ranges::lower_bound(lines, at) - lines.begin());
  }
  int columns() const { return static_cast<int>(xs_.size()); }
  int node_at(Point point) const { return line_at(ys_, point.y) * columns() + line_at(xs_, point.x); }
  Point point_of(int node) const { return {xs_[node % columns()], ys_[node / columns()]}; }

  /// Negative beyond the edge of the grid.
  int beside(int node, int side) const {
    if (side == 0) return (node + 1) % columns() == 0 ? -1 : node + 1;
    if (side == 2) return node % columns() == 0 ? -1 : node - 1;
    const int next = side == 1 ? node + columns() : node - columns();
    return next < std::ssize(nodes_) ? next : -1;
  }

  template <class Change>
  void each_node(const Box& box, const Change& change) {
    for (int row = line_at(ys_, box.top); row < std::ssize(ys_) && ys_[row] <= box.bottom; ++row) {
      for (int column = line_at(xs_, box.left); column < columns() && xs_[column] <= box.right; ++column)
        change(nodes_[row * columns() + column]);
    }
  }

  void charge(const Box& box, double toll) {
    each_node(box, [&](Node& node) { node.toll = std::max(node.toll, static_cast<float>(toll)); });
  }

  /// Keeps the way out of a symbol for the pin's own net.
  void clear_way(const Pin& pin, int net) {
    const int side = side_of(pin.heading);
    int node = node_at(pin.at);
    for (bool inside = true; inside && node >= 0 && blocks_between(point_of(node), pin.at) <= 4 * kPitch;
         node = beside(node, side)) {
      inside = nodes_[node].toll >= kInObstacle || point_of(node) == pin.at;
      if (net != kNobody) nodes_[node].toll = 0;
      if (inside) nodes_[node].net[1 - side % 2] = net;
      nodes_[node].net[side % 2] = net;
    }
  }

  /// Lines that are almost the same count as one.
  void occupy(const Tree& tree, int net) {
    if (nodes_.empty()) return;
    for (const auto& [point, others] : tree.neighbours) {
      for (const Point other : others) {
        const bool level = other.y == point.y;
        const Point spread = level ? Point{0, 4} : Point{4, 0};
        const Box line = Box::between(std::min(point, other) - spread, std::max(point, other) + spread);
        each_node(line, [&](Node& node) { node.net[level ? 0 : 1] = net; });
      }
    }
  }

  bool is_others(int node, int side, int net) const {
    const int owner = nodes_[node].net[side % 2];
    return owner != kFree && owner != net;
  }

  /// What it costs to end at a point of the tree.
  double landing(int node, int side, const Tree& tree, const std::vector<Pin>& joined, int net) const {
    const Point point = point_of(node);
    const std::size_t ways = tree.neighbours.at(point).size();
    const auto pin = ways <= 1 ? std::ranges::find(joined, point, &Pin::at) : joined.end();
    if (pin != joined.end()) return ways == 0 && side_of(pin->heading + 180) == side ? 0 : kWrongWay;
    return is_others(node, 0, net) || is_others(node, 1, net) ? kFalseJoint : 0;
  }

  std::optional<std::vector<Point>> search(const Pin& pin, const Tree& tree, const std::vector<Pin>& joined, int net) {
    if (nodes_.empty() || work_ >= kMostWork) return std::nullopt;
    Box goal;
    for (const auto& [point, others] : tree.neighbours) goal.include(point);
    work_ += static_cast<int>(tree.neighbours.size()) / 8;
    const int start = 4 * node_at(pin.at) + side_of(pin.heading);
    std::unordered_map<int, Visit> visits{{start, {}}};
    std::priority_queue<std::tuple<double, double, int>> open;
    open.emplace(0, 0, start);
    for (const int limit = work_ + kMostWorkForOne; !open.empty() && work_ < limit; ++work_) {
      const auto [rank, cost, state] = open.top();
      open.pop();
      if (cost > visits.at(state).cost) continue;
      const int node = state / 4;
      if (tree.neighbours.contains(point_of(node))) return course_to(state, visits);
      for (const int turn : {0, 1, 3}) {
        const int side = (state + turn) % 4;
        const int next = beside(node, side);
        if (next < 0) continue;
        const Point at = point_of(next);
        double total = cost + blocks_between(point_of(node), at) + nodes_[next].toll;
        if (turn != 0) total += state == start ? kWrongWay : is_others(node, side, net) ? kFalseJoint : kBend;
        total += is_others(next, side, net) ? kFalseJoint : is_others(next, side + 1, net) ? kCrossing : 0;
        if (tree.neighbours.contains(at)) total += landing(next, side, tree, joined, net);
        const auto [visit, is_new] = visits.try_emplace(4 * next + side);
        if (!is_new && visit->second.cost <= total) continue;
        visit->second = {total, state};
        const Point nearest{std::clamp(at.x, goal.left, goal.right), std::clamp(at.y, goal.top, goal.bottom)};
        open.emplace(-total - blocks_between(at, nearest), total, visit->first);
      }
    }
    return std::nullopt;
  }

  std::vector<Point> course_to(int state, const std::unordered_map<int, Visit>& visits) const {
    std::vector<Point> course;
    for (; state >= 0; state = visits.at(state).before) course.push_back(point_of(state / 4));
    std::ranges::reverse(course);
    return course;
  }

  std::vector<double> xs_;
  std::vector<double> ys_;
  std::vector<Node> nodes_;  ///< Empty if there would be too many.
  int work_ = 0;
};

}  // namespace

void route(std::vector<Routing>& nets, const Obstacles& obstacles) {
  std::vector<std::pair<double, int>> shortest_first;
  for (int net = 0; net < std::ssize(nets); ++net) {
    const auto is_joined = [&](const Pin& pin) { return nets[net].tree.neighbours.contains(pin.at); };
    if (std::ranges::all_of(nets[net].pins, is_joined)) continue;
    Box span;
    for (const Pin& pin : nets[net].pins) span.include(pin.at);
    shortest_first.emplace_back(span.width() + span.height(), net);
  }
  if (shortest_first.empty()) return;
  std::ranges::sort(shortest_first);
  Router router(nets, obstacles);
  for (const auto& [span, net] : shortest_first) router.wire(nets[net], net);
}

}  // namespace isqs::schematic
