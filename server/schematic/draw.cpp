#include <algorithm>
#include <iterator>
#include <set>

#include "actions/sight.hpp"
#include "language/addable_types.hpp"
#include "schematic/arrangement.hpp"
#include "schematic/captions.hpp"
#include "schematic/map.hpp"
#include "schematic/placer.hpp"
#include "schematic/plain_symbol.hpp"
#include "schematic/schematic.hpp"
#include "schematic/wires.hpp"

namespace isqs::schematic {
namespace {

/// Leaves room for what a process draws at the edge.
constexpr double kMargin = 24;

class Draughtsman {
 public:
  Draughtsman(const Arrangement& arrangement, const Simulation& simulation, const Role* role)
      : arrangement_(arrangement),
        simulation_(simulation),
        world_(simulation.world()),
        role_(role),
        pieces_(pieces_of(world_, role)),
        shelf_(arrangement.box) {}

  Drawing draw(bool palette) && {
    drawing_.map = arrangement_.map.has_value();
    drawing_.box = arrangement_.box;
    if (sees_structure(role_)) {
      std::ranges::move(signal_shapes(arrangement_, world_, pieces_), std::back_inserter(backdrop().shapes));
    } else {
      hide_additions();
    }
    if (!backdrop().shapes.empty()) backdrop().box.include(arrangement_.box);
    if (backdrop().shapes.empty()) pieces_.erase(pieces_.begin());
    for (Piece& piece : pieces_) add_figure(piece);
    add_wires(drawing_, arrangement_, world_, role_, pieces_,
              nets_of(world_, pieces_, sees_structure(role_) ? Wiring::kPresent : Wiring::kDeclared));
    add_processes();
    drawing_.scene = scene_of(simulation_, role_);
    if (palette && may_do(role_, Statement::Kind::kAdd)) add_palette();
    drawing_.box = (drawing_.box.empty() ? Box::around({}, 0, 0) : drawing_.box).grown(kMargin);
    return std::move(drawing_);
  }

 private:
  Symbol& backdrop() { return pieces_.front().sketch.symbol; }

  void hide_additions() {
    if (std::ranges::none_of(pieces_, &Piece::added)) return;
    std::set<std::string> seen;
    for (const PartInfo& part : parts_seen_by(role_, simulation_)) seen.insert(part.path);
    std::erase_if(pieces_, [&](const Piece& piece) { return piece.added && !seen.contains(piece.path); });
  }

  int index_of(const Symbol& symbol) {
    const auto [found, is_new] = indices_.try_emplace(symbol, drawing_.symbols.size());
    if (is_new) drawing_.symbols.push_back(symbol);
    return found->second;
  }

  /// A part that takes the name of another takes its place too, unless it was given one.
  Arrangement::Seat seat_of(const Piece& piece) {
    const auto known = arrangement_.seats.find(piece.path);
    if (known != arrangement_.seats.end() && !piece.added) return known->second;
    std::optional<Pose> pose = piece.pose;
    if (pose && arrangement_.map) {
      pose->at = arrangement_.map->apply(pose->at);
      pose->scale = arrangement_.map->symbol_scale;
    }
    if (known != arrangement_.seats.end() && (!pose || pose == known->second.pose)) return known->second;
    if (!pose) pose = shelf_.put(piece);
    return {*pose, usual_caption_box(piece, *pose)};
  }

  void add_figure(Piece& piece) {
    const Arrangement::Seat seat = seat_of(piece);
    piece.pose = seat.pose;
    Figure figure{.part = piece.path, .symbol = index_of(piece.sketch.symbol), .pose = seat.pose};
    if (!seat.caption.empty()) {
      figure.caption = drawing_.map ? map_caption(piece) : piece.caption;
      figure.caption_at = seat.caption.middle();
    }
    if (!seat.course.empty() && piece.ports.size() == 2) {
      figure.course = seat.course;
      figure.flow = wire_style(world_, piece.ports.front(), role_).flow;
    }
    drawing_.box.include(piece.box());
    drawing_.box.include(seat.caption);
    drawing_.figures.push_back(std::move(figure));
  }

  Symbol symbol_of(const Definition& type) const {
    return sketch(type, Sitter(world_, kScenario, role_).as(type, {})).symbol;
  }

  void add_processes() {
    for (const Definition* process : *world_.processes) {
      if (process->artwork && sees_process(role_, *process))
        drawing_.processes[process->name] = index_of(symbol_of(*process));
    }
  }

  void add_palette() {
    for (const Definition* type : addable_types(simulation_.program())) {
      std::vector<std::string> ports;
      for (const auto& member : type->members) {
        if (member->kind == Member::Kind::kPort) ports.push_back(member->name.word);
      }
      const Symbol symbol = symbol_of(*type);
      drawing_.palette[type->name] = index_of(symbol.shapes.empty() ? plain_symbol(type->name, ports) : symbol);
    }
  }

  const Arrangement& arrangement_;
  const Simulation& simulation_;
  const World& world_;
  const Role* role_;
  std::vector<Piece> pieces_;
  Shelf shelf_;
  std::map<Symbol, int> indices_;
  Drawing drawing_;
};

}  // namespace

Drawing draw(const Arrangement& arrangement, const Simulation& simulation, const Role* role, bool palette) {
  const bool plain = arrangement.as_declared && !sees_structure(role);
  return Draughtsman(plain ? *arrangement.as_declared : arrangement, simulation, role).draw(palette);
}

}  // namespace isqs::schematic
