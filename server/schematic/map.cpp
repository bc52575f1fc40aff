#include "schematic/map.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numbers>

#include "schematic/captions.hpp"
#include "schematic/floor.hpp"

namespace isqs::schematic {
namespace {

/// The longer side of a map, in the drawing.
constexpr double kExtent = 1000;
/// A part that is smaller is a mere dot or tick.
constexpr double kLandmark = 16;
/// Dots have captions only on a map with no more parts than this.
constexpr std::size_t kMostForCaptions = 80;
constexpr double kStrayDistance = 25;
constexpr double kGoldenAngle = 137.5;

bool is_link(const Piece& piece) { return !piece.pose && piece.ports.size() == 2; }

class Mapper {
 public:
  Mapper(const std::vector<Piece>& pieces, const std::vector<Net>& nets)
      : pieces_(pieces), nets_(nets), net_of_(pieces.size()), sites_(nets.size()), guests_(nets.size()) {
    for (std::size_t piece = 0; piece < pieces.size(); ++piece)
      net_of_[piece].resize(pieces[piece].ports.size(), kNone);
    for (int net = 0; net < std::ssize(nets); ++net) {
      for (const End end : nets[net].ends) net_of_[end.piece][end.pin] = net;
    }
  }

  std::optional<Arrangement> arrange() && {
    if (!project()) return std::nullopt;
    find_sites();
    for (int piece = 0; piece < std::ssize(pieces_); ++piece) seat(piece);
    add_captions();
    for (int net = 0; net < std::ssize(nets_); ++net) {
      for (const End end : nets_[net].ends)
        result_.wire_of_port[path_from(pieces_[end.piece].path, pieces_[end.piece].pins[end.pin].port)] = net;
    }
    return std::move(result_);
  }

 private:
  bool project() {
    Box land;
    for (const Piece& piece : pieces_) {
      if (piece.pose && !piece.backdrop) land.include(piece.pose->at);
      for (const Point bend : piece.via) land.include(bend);
    }
    if (land.empty()) return false;
    const double side = std::max(land.width(), land.height());
    const double crowding = std::sqrt(static_cast<double>(pieces_.size()));
    result_.map = {{land.left, land.bottom}, side > 1e-100 ? kExtent / side : 1, std::clamp(14 / crowding, 0.5, 1.0)};
    return true;
  }

  /// A junction lies where a part in it does. One with no such part lies beside a neighbour.
  void find_sites() {
    std::deque<int> known;
    for (int net = 0; net < std::ssize(nets_); ++net) {
      const auto node =
          std::ranges::find_if(nets_[net].ends, [&](End end) { return pieces_[end.piece].pose.has_value(); });
      if (node == nets_[net].ends.end()) continue;
      sites_[net] = result_.map->apply(pieces_[node->piece].pose->at);
      guests_[net] = 1;
      known.push_back(net);
    }
    for (int stray = 0; !known.empty() || stray < std::ssize(nets_);) {
      if (known.empty()) {
        if (!sites_[stray]) {
          sites_[stray] = next_in_margin();
          known.push_back(stray);
        }
        ++stray;
        continue;
      }
      const int from = known.front();
      known.pop_front();
      for (const End end : nets_[from].ends) {
        for (const int net : net_of_[end.piece]) {
          if (net == kNone || sites_[net]) continue;
          sites_[net] = is_link(pieces_[end.piece]) ? beside(*sites_[from], net) : *sites_[from];
          known.push_back(net);
        }
      }
    }
  }

  static Point beside(Point site, int number) { return site + turned({kStrayDistance, 0}, kGoldenAngle * number); }

  Point next_in_margin() { return {-4 * kStrayDistance, 3 * kStrayDistance * strays_++}; }

  void seat(int index) {
    const Piece& piece = pieces_[index];
    Arrangement::Seat seat{.pose = piece.pose.value_or(Pose{})};
    seat.pose.scale = result_.map->symbol_scale;
    const auto net = std::ranges::find_if(net_of_[index], [](int one) { return one != kNone; });
    if (piece.pose) {
      seat.pose.at = piece.entity == kScenario ? Point{} : result_.map->apply(piece.pose->at);
      if (piece.entity == kScenario) seat.pose.scale = 1;
    } else if (net == net_of_[index].end()) {
      seat.pose.at = next_in_margin();
    } else if (is_link(piece)) {
      lay_link(index, *sites_[*net], seat);
    } else {
      const int guest = guests_[*net]++;
      seat.pose.at =
          *sites_[*net] + (guest == 0 ? Point{} : turned({0, -14 * seat.pose.scale}, kGoldenAngle * (guest - 1)));
    }
    result_.box.include(seat.pose.apply(piece.sketch.symbol.box));
    for (const Point point : seat.course) result_.box.include(point);
    result_.seats[piece.path] = std::move(seat);
  }

  /// Its symbol lies on the longest stretch of its course.
  void lay_link(int index, Point known, Arrangement::Seat& seat) const {
    const auto end = [&](int pin) {
      return net_of_[index][pin] == kNone ? beside(known, index) : *sites_[net_of_[index][pin]];
    };
    seat.course = {end(0)};
    for (const Point bend : pieces_[index].via) seat.course.push_back(result_.map->apply(bend));
    seat.course.push_back(end(1));
    double longest = -1;
    for (std::size_t i = 1; i < seat.course.size(); ++i) {
      const Point way = seat.course[i] - seat.course[i - 1];
      if (distance(way, {}) <= longest) continue;
      longest = distance(way, {});
      seat.pose.at = seat.course[i - 1] + way * 0.5;
      seat.pose.mirrored = way.x < 0;
      seat.pose.turn = (way.x < 0 ? std::atan2(-way.y, -way.x) : std::atan2(way.y, way.x)) * 180 / std::numbers::pi;
    }
  }

  void add_captions() {
    Floor taken;
    Floor written;
    for (const Piece& piece : pieces_) {
      const Arrangement::Seat& seat = result_.seats.at(piece.path);
      if (!piece.backdrop) taken.add(seat.pose.apply(piece.sketch.symbol.box));
    }
    for (const bool landmarks : {true, false}) {
      for (std::size_t index = 0; index < pieces_.size(); ++index) {
        if ((pieces_[index].sketch.symbol.box.width() >= kLandmark) != landmarks) continue;
        if (!landmarks && (is_link(pieces_[index]) || pieces_.size() > kMostForCaptions)) continue;
        Piece piece = pieces_[index];
        Arrangement::Seat& seat = result_.seats.at(piece.path);
        piece.caption = map_caption(piece);
        piece.pose = seat.pose;
        for (const int net : net_of_[index]) shield_courses(net, taken);
        const Box caption = clear_caption_box(piece, taken);
        if ((landmarks ? written : taken).count(caption) > 0) continue;
        written.add(caption);
        seat.caption = caption;
        taken.add(caption);
        result_.box.include(caption);
      }
    }
  }

  /// Keeps captions off the first stretch of each line that leaves a junction.
  void shield_courses(int net, Floor& taken) const {
    if (net == kNone) return;
    for (const End end : nets_[net].ends) {
      const std::vector<Point>& course = result_.seats.at(pieces_[end.piece].path).course;
      if (course.empty()) continue;
      const Point from = end.pin == 0 ? course.front() : course.back();
      const Point to = end.pin == 0 ? course[1] : course[course.size() - 2];
      for (int step = 4; step < std::min(distance(from, to), 60.0); step += 4)
        taken.add(Box::around(from + (to - from) * (step / distance(from, to)), 1, 1));
    }
  }

  const std::vector<Piece>& pieces_;
  const std::vector<Net>& nets_;
  std::vector<std::vector<int>> net_of_;     ///< By piece and pin.
  std::vector<std::optional<Point>> sites_;  ///< By net.
  std::vector<int> guests_;                  ///< By net: how many parts stand at its site.
  int strays_ = 0;
  Arrangement result_;
};

}  // namespace

std::optional<Arrangement> arrange_map(const std::vector<Piece>& pieces, const std::vector<Net>& nets) {
  if (!pieces.front().sketch.map) return std::nullopt;
  return Mapper(pieces, nets).arrange();
}

std::string map_caption(const Piece& piece) {
  const std::size_t start = piece.caption.find("[\"");
  if (piece.labelled || start == std::string::npos || !piece.caption.ends_with("\"]")) return piece.caption;
  return piece.caption.substr(start + 2, piece.caption.size() - start - 4);
}

}  // namespace isqs::schematic
