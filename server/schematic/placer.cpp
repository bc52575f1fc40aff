#include "schematic/placer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "schematic/captions.hpp"
#include "schematic/floor.hpp"

namespace isqs::schematic {
namespace {

// Costs, as lengths of wire.
constexpr double kBend = 20;
constexpr double kThroughPart = 90;
constexpr double kOverWire = 35;
constexpr double kOnWire = 150;
constexpr double kTurned = 45;
constexpr double kMirrored = 6;
constexpr double kLeftward = 0.25;
constexpr double kUpward = 0.5;
constexpr double kOffThePage = 4;
constexpr unsigned kWhim = 70;

constexpr double kClearance = 8;
/// A net with this many pins, such as a ground, reaches everywhere, and hardly draws parts to itself.
constexpr std::size_t kBus = 8;
constexpr double kLeastWidth = 900;
/// Of a net's pins that have a place, only the latest few are looked at.
constexpr std::size_t kMostAnchors = 6;
constexpr auto kAhead = std::to_array<double>({0, 20, 40, 60, 80, 120, 180});
constexpr auto kAside = std::to_array<double>({0, 40, -40, 60, -60, 80, -80, 100, -100, 140, -140, 200, -200});

/// A place from which a wire can leave.
struct Anchor {
  Point at;
  int side = 0;
};

Box room_for(const Piece& piece, const Pose& pose) {
  Box room = pose.apply(piece.sketch.symbol.box);
  room.include(usual_caption_box(piece, pose));
  return room.grown(kClearance);
}

bool is_on_axis(const Pin& pin) { return pin.at.x == 0 && side_of(pin.heading) % 2 == 1; }

/// A guess at a wire's course, with one corner.
struct Elbow {
  std::array<Point, 3> points;
  double cost = 0;

  Box leg(int index) const { return Box::between(points[index], points[index + 1]).grown(1); }
};

Elbow elbow(Anchor from, Anchor to, bool level_first) {
  const Point a = from.at + step_to(from.side) * kPitch;
  const Point b = to.at + step_to(to.side) * kPitch;
  Elbow result{{a, level_first ? Point{b.x, a.y} : Point{a.x, b.y}, b}, blocks_between(a, b)};
  int side = from.side;
  const auto head = [&](int next) {
    result.cost += next == side ? 0 : (next + 2) % 4 == side ? 4 * kBend : kBend;
    side = next;
  };
  for (int leg = 0; leg < 2; ++leg) {
    const Point way = result.points[leg + 1] - result.points[leg];
    if (way != Point{}) head(way.x > 0 ? 0 : way.y > 0 ? 1 : way.x < 0 ? 2 : 3);
  }
  head((to.side + 2) % 4);
  return result;
}

class Placer {
 public:
  Placer(std::vector<Piece>& pieces, const std::vector<Net>& nets, unsigned variant)
      : pieces_(pieces),
        nets_(nets),
        links_(pieces.size()),
        anchors_(nets.size()),
        joined_(nets.size()),
        through_(nets.size()),
        variant_(variant),
        random_(variant + 1),
        width_(std::max(kLeastWidth, 150 * std::sqrt(static_cast<double>(pieces.size())))) {
    for (int net = 0; net < std::ssize(nets); ++net) {
      for (const End end : nets[net].ends) links_[end.piece].push_back({net, end.pin});
    }
    for (int net = 0; net < std::ssize(nets); ++net)
      through_[net] = std::ranges::count_if(nets[net].ends, [&](End end) { return !hangs(end.piece); });
  }

  void place_all() {
    for (int piece = 0; piece < std::ssize(pieces_); ++piece) {
      if (pieces_[piece].pose) settle(piece);
    }
    if (!rooms_.extent().empty()) page_left_ = rooms_.extent().left;
    width_ = std::max(width_, rooms_.extent().width());
    grow();
    for (int piece = 0; piece < std::ssize(pieces_); ++piece) {
      if (pieces_[piece].pose || links_[piece].empty()) continue;
      start_afresh(piece);
      grow();
    }
    Shelf shelf(rooms_.extent());
    for (Piece& piece : pieces_) {
      if (!piece.pose) piece.pose = shelf.put(piece);
    }
  }

 private:
  struct Link {
    int net = 0;
    int pin = 0;
  };

  /// A rank, a time and a piece. The lowest goes first.
  using Urgency = std::tuple<int, int, int>;

  bool is_bus(int net) const { return nets_[net].ends.size() >= kBus; }
  double weight_of(int net) const { return is_bus(net) ? 0.02 : nets_[net].signal ? 0.5 : 1; }
  /// Whether no line goes on beyond it.
  bool hangs(int piece) const {
    return std::ranges::count_if(links_[piece], [&](Link link) { return !is_bus(link.net); }) <= 1;
  }

  /// A line is followed to its end before a branch is begun, and a branch is begun at a part's first port if it can be.
  int rank_of(int net, End end) {
    int rank = end.pin == 0 ? 2 : 4;
    if (through_[net] <= 2) rank = 1;
    if (hangs(end.piece)) rank = through_[net] <= 1 ? 0 : 5;
    if (nets_[net].signal) rank = 3;
    if (is_bus(net)) rank = 8;
    const int shaken = variant_ % 2 == 1 ? static_cast<int>(random_() % 3) : 0;
    return rank + shaken + (pieces_[end.piece].added ? 20 : 0);
  }

  void start_afresh(int piece) {
    Box above = rooms_.extent();
    if (!above.empty()) above.bottom += 4 * kPitch;
    pieces_[piece].pose = Shelf(above).put(pieces_[piece]);
    settle(piece);
  }

  void grow() {
    while (!waiting_.empty()) {
      const int piece = std::get<2>(waiting_.extract(waiting_.begin()).value());
      if (pieces_[piece].pose) continue;
      pieces_[piece].pose = best_pose(piece);
      if (pieces_[piece].pose) {
        settle(piece);
      } else {
        start_afresh(piece);
      }
    }
  }

  Anchor anchor_of(int piece, int pin, const Pose& pose) const {
    return {pose.apply(pieces_[piece].pins[pin].at), side_of(pose.heading(pieces_[piece].pins[pin].heading))};
  }

  void settle(int piece) {
    const Pose& pose = *pieces_[piece].pose;
    if (pieces_[piece].backdrop) return;
    rooms_.add(room_for(pieces_[piece], pose));
    bodies_.add(pieces_[piece].box());
    ++settled_;
    for (const auto [net, pin] : links_[piece]) {
      const Anchor own = anchor_of(piece, pin, pose);
      if (!anchors_[net].empty() && !is_bus(net)) reserve(net, best_elbow(net, own, {}, true));
      anchors_[net].push_back(own);
      if (std::exchange(joined_[net], 1) != 0) continue;
      for (const End end : nets_[net].ends) waiting_.emplace(rank_of(net, end), -settled_, end.piece);
    }
  }

  /// Keeps later parts off a wire, and lets them branch from its longer leg.
  void reserve(int net, const Elbow& wire) {
    for (const int leg : {0, 1}) wires_.add(wire.leg(leg));
    const int longer = distance(wire.points[0], wire.points[1]) >= distance(wire.points[1], wire.points[2]) ? 0 : 1;
    const Point a = wire.points[longer];
    const Point b = wire.points[longer + 1];
    const bool level = a.y == b.y;
    const Point middle = level ? Point{snapped((a.x + b.x) / 2), a.y} : Point{a.x, snapped((a.y + b.y) / 2)};
    for (const int side : {level ? 1 : 0, level ? 3 : 2}) anchors_[net].push_back({middle, side});
  }

  std::span<const Anchor> anchors(int net) const {
    return std::span(anchors_[net]).last(std::min(anchors_[net].size(), kMostAnchors));
  }

  Elbow best_elbow(int net, Anchor own, const Box& body, bool careful) const {
    Elbow best{.cost = kInfinity};
    for (const Anchor anchor : anchors(net)) {
      for (const bool level_first : {true, false}) {
        Elbow tried = elbow(anchor, own, level_first);
        for (int leg = 0; careful && leg < 2 && tried.cost < best.cost; ++leg) {
          const Box way = tried.leg(leg);
          tried.cost +=
              kThroughPart * (bodies_.count(way) + (body.overlaps(way) ? 1 : 0)) + kOverWire * wires_.count(way);
        }
        if (tried.cost < best.cost) best = tried;
      }
    }
    return best;
  }

  double wiring_cost(int piece, const Pose& pose, bool careful) const {
    const Box body = careful ? pose.apply(pieces_[piece].sketch.symbol.box) : Box{};
    double cost = 0;
    for (const auto [net, pin] : links_[piece]) {
      if (anchors_[net].empty()) continue;
      cost += best_elbow(net, anchor_of(piece, pin, pose), body, careful).cost * weight_of(net);
    }
    return cost;
  }

  std::optional<Pose> best_pose(int piece) {
    std::optional<Pose> best;
    double least = kInfinity;
    const bool has_neighbour =
        std::ranges::any_of(links_[piece], [&](Link link) { return !is_bus(link.net) && !anchors_[link.net].empty(); });
    for (const double turn : {0, 90, 270, 180}) {
      if (turn != 0 && pieces_[piece].sketch.upright) break;
      for (const bool mirrored : {false, true}) {
        if (mirrored && std::ranges::all_of(pieces_[piece].sketch.symbol.pins, is_on_axis)) break;
        const double whim = variant_ < 2 ? 0 : static_cast<double>(random_() % kWhim);
        const double cost = whim + (turn != 0 ? kTurned : 0) + (mirrored ? kMirrored : 0);
        for (const Link link : links_[piece]) {
          if (!is_bus(link.net) || !has_neighbour)
            try_near(piece, link, {.turn = turn, .mirrored = mirrored}, cost, best, least);
        }
      }
    }
    return best;
  }

  void try_near(int piece, Link link, const Pose& attitude, double outlay, std::optional<Pose>& best,
                double& least) const {
    const Point pin = attitude.apply(pieces_[piece].pins[link.pin].at);
    const Box room = room_for(pieces_[piece], attitude);
    // A net with branches needs room for them.
    const double gap = nets_[link.net].ends.size() > 2 && !hangs(piece) ? 60 : 40;
    for (const Anchor anchor : anchors(link.net)) {
      for (const double ahead : kAhead) {
        for (const double aside : kAside) {
          if (outlay + weight_of(link.net) * (gap + ahead + std::fabs(aside) - 2 * kPitch) >= least) break;
          const Point way = step_to(anchor.side) * (gap + ahead) + step_to((anchor.side + 1) % 4) * aside;
          Pose pose = attitude;
          pose.at = anchor.at + way - pin;
          if (aside != 0) pose.at = {snapped(pose.at.x), snapped(pose.at.y)};
          const Box there = room.moved(pose.at);
          double cost = outlay + kLeftward * std::max(0.0, -way.x) + kUpward * std::max(0.0, -way.y) +
                        kOffThePage * std::max({0.0, there.right - page_left_ - width_, page_left_ - 200 - there.left});
          if (cost >= least || cost + wiring_cost(piece, pose, false) >= least || rooms_.count(there) > 0) continue;
          cost += kOnWire * wires_.count(there) + wiring_cost(piece, pose, true);
          if (cost >= least) continue;
          least = cost;
          best = pose;
        }
      }
    }
  }

  std::vector<Piece>& pieces_;
  const std::vector<Net>& nets_;
  std::vector<std::vector<Link>> links_;      ///< By piece.
  std::vector<std::vector<Anchor>> anchors_;  ///< By net.
  std::vector<char> joined_;                  ///< By net: its pieces are waiting or placed.
  std::vector<std::ptrdiff_t> through_;       ///< By net: how many of its pieces lead on to other nets.
  unsigned variant_;
  std::mt19937 random_;
  std::set<Urgency> waiting_;
  Floor rooms_;
  Floor bodies_;
  Floor wires_;
  double page_left_ = 0;
  double width_;
  int settled_ = 0;
};

}  // namespace

void place(std::vector<Piece>& pieces, const std::vector<Net>& nets, unsigned variant) {
  Placer(pieces, nets, variant).place_all();
}

Shelf::Shelf(const Box& drawing)
    : left_(drawing.empty() ? 0 : drawing.left),
      right_(left_ + std::max(drawing.width(), kLeastWidth / 2)),
      next_{left_, drawing.empty() ? 0 : drawing.bottom + 2 * kPitch} {}

Pose Shelf::put(const Piece& piece) {
  Box room = room_for(piece, {}).grown(2 * kPitch - kClearance);
  if (room.empty()) room = Box::around({}, kPitch, kPitch);
  if (next_.x > left_ && next_.x + room.width() > right_) next_ = {left_, next_.y + std::exchange(depth_, 0)};
  const Pose pose{.at = {snapped(next_.x - room.left), snapped(next_.y - room.top)}};
  next_.x += room.width();
  depth_ = std::max(depth_, room.height());
  return pose;
}

}  // namespace isqs::schematic
