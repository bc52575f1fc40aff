#include "schematic/plant.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "schematic/plain_symbol.hpp"
#include "world/evaluator.hpp"
#include "world/wiring.hpp"

namespace isqs::schematic {
namespace {

/// Between composites that are drawn in detail, and have no place of their own.
constexpr double kGroupGap = 80;
/// More parts of one type than this are a crowd: if they are shown in three dimensions, and in any case.
constexpr int kMostWithSolids = 32;
constexpr int kMostUnconnected = 300;

/// Calls `visit` with each part, and the ports of each `connect` that it is made with.
template <class Visit>
void each_connect(const World& world, int entity, const Visit& visit) {
  const Layout& layout = *world.entities[entity].layout;
  for (const int index : layout.assembly) {
    const Layout::Item& item = layout.items[index];
    if (item.member->kind != Member::Kind::kConnect) continue;
    Frame frame = frame_of(world, entity, item);
    Evaluator evaluator(world, world.time);
    std::vector<int> ports;
    for (const ExpressionPtr& operand : item.member->operands) {
      try {
        ports.push_back(evaluator.entity(*operand, frame));
      } catch (const Failure&) {
        continue;
      }
    }
    visit(entity, ports);
  }
  for (const int part : children_of(world, entity, Entity::Kind::kPart)) each_connect(world, part, visit);
}

Spot spot_of_part(const World& world, int entity) {
  const Entity& part = world.entities[entity];
  if (part.spot) return *part.spot;
  if (part.declaration == nullptr || !part.declaration->placement) return {};
  const Layout& layout = *world.entities[part.parent].layout;
  Frame frame = frame_of(world, part.parent, layout.items[layout.find(part.name)->items.front()]);
  try {
    return spot_of(*part.declaration->placement,
                   [&](const Expression& amount) { return Evaluator(world, world.time).number(amount, frame); });
  } catch (const Failure&) {
    return {};
  }
}

Pose pose_within(const Pose& outer, const Spot& spot) {
  return {.at = outer.apply(Point{(*spot.at)[0], (*spot.at)[1]}),
          .turn = outer.turn + (outer.mirrored ? -spot.turn : spot.turn),
          .mirrored = outer.mirrored != spot.mirrored};
}

bool has_solids(const World& world, int entity) {
  const Definition& type = *world.entities[entity].layout->definition;
  return type.artwork && type.artwork->solids;
}

/// The sub-parts of one part that are too many to be drawn one by one. Those that were added are counted apart, so that
/// they take nothing away from the others.
class Crowds {
 public:
  Crowds(const World& world, int holder) : world_(world), holder_(holder) {
    for (const int part : children_of(world, holder, Entity::Kind::kPart)) ++counts_[kind_of(part)];
  }

  /// Of the crowd that a part is in; 0 if it is in none.
  int size_around(int part) const {
    const int count = counts_.at(kind_of(part));
    if (count <= kMostWithSolids || spot_of_part(world_, part).at) return 0;
    const bool solid = has_solids(world_, part) || (holder_ != kScenario && has_solids(world_, holder_));
    const bool ported = !children_of(world_, part, Entity::Kind::kPort).empty();
    if (ported) return solid && marks_of(*kind_of(part).first) == nullptr ? count : 0;
    return solid || count > kMostUnconnected ? count : 0;
  }

  /// True once for each crowd.
  bool is_first(int part) { return met_.insert(kind_of(part)).second; }

 private:
  using Sort = std::pair<const Definition*, bool>;

  Sort kind_of(int part) const {
    return {world_.entities[part].layout->definition, world_.entities[part].declaration == nullptr};
  }

  const World& world_;
  int holder_;
  std::map<Sort, int> counts_;
  std::set<Sort> met_;
};

class Collector {
 public:
  Collector(const World& world, const Role* role) : world_(world), role_(role) {
    each_connect(world, kScenario, [&](int maker, const std::vector<int>& ports) {
      for (const int port : ports) {
        const int owner = world.entities[port].parent;
        if (owner == maker || owner == kScenario) continue;
        for (int part = world.entities[owner].parent; part != maker && part != kScenario;
             part = world.entities[part].parent)
          reached_[part].push_back(port);
      }
    });
  }

  std::vector<Piece> collect() && {
    open(start(kScenario, {}, Pose{}, false));
    borrow_labels();
    return std::move(pieces_);
  }

 private:
  Piece start(int entity, const Spot& spot, std::optional<Pose> pose, bool added) const {
    const Entity& part = world_.entities[entity];
    Piece piece{.entity = entity,
                .path = path_of(world_, entity),
                .caption = part.declaration != nullptr ? part.declaration->text : part.label,
                .caption_side = spot.caption,
                .sketch = sketch(*part.layout->definition, Sitter(world_, entity, role_)),
                .pose = pose,
                .added = added};
    piece.labelled = !piece.caption.empty();
    if (!piece.labelled) piece.caption = piece.path;
    if (spot.caption == CaptionSide::kNone) piece.caption.clear();
    for (const auto& [x, y] : spot.via) piece.via.push_back({x, y});
    return piece;
  }

  /// A part with no label takes its type's, unless that would fit another too. Added parts take nothing away.
  void borrow_labels() {
    const auto label_of = [&](const Piece& piece) -> const std::string& {
      return world_.entities[piece.entity].layout->definition->label;
    };
    std::unordered_map<std::string, int> claims;
    for (const Piece& piece : pieces_) {
      if (!piece.added) ++claims[piece.labelled ? piece.caption : label_of(piece)];
    }
    for (Piece& piece : pieces_) {
      if (piece.added || piece.labelled || piece.caption.empty() || piece.path.ends_with(']')) continue;
      if (!label_of(piece).empty() && claims[label_of(piece)] == 1) piece.caption = label_of(piece);
    }
  }

  bool shows_inside(int entity) const {
    const std::vector<int> parts = children_of(world_, entity, Entity::Kind::kPart);
    if (std::ranges::any_of(parts, [&](int part) { return spot_of_part(world_, part).at.has_value(); })) return true;
    if (parts.empty() || marks_of(*world_.entities[entity].layout->definition) != nullptr) return false;
    if (reached_.contains(entity)) return true;
    const Crowds crowds(world_, entity);
    if (std::ranges::any_of(parts, [&](int part) { return crowds.size_around(part) > 0; })) return false;
    return children_of(world_, entity, Entity::Kind::kPort).empty();
  }

  /// One figure stands for a whole crowd. Roles differ in what they know of added parts, so those go uncounted.
  void close_crowd(Piece first, int size) {
    const Entity& part = world_.entities[first.entity];
    const Definition& type = *part.layout->definition;
    const std::string name = type.label.empty() ? type.name : type.label;
    first.caption = first.added ? name : std::to_string(size) + " × " + name;
    first.labelled = true;
    close(std::move(first));
  }

  void open(Piece whole) {
    const Pose outer = whole.pose.value_or(Pose{});
    const int entity = whole.entity;
    const bool added = whole.added;
    whole.pose = outer;
    whole.backdrop = true;
    whole.sketch.symbol.pins.clear();
    if (entity == kScenario || whole.sketch.symbol.box.empty()) whole.caption.clear();
    if (entity == kScenario || !whole.sketch.symbol.box.empty()) pieces_.push_back(std::move(whole));
    std::vector<std::pair<std::size_t, std::size_t>> adrift;
    Crowds crowds(world_, entity);
    for (const int part : children_of(world_, entity, Entity::Kind::kPart)) {
      const Spot spot = spot_of_part(world_, part);
      const int crowd = reached_.contains(part) ? 0 : crowds.size_around(part);
      if (spot.hidden || (crowd > 0 && !crowds.is_first(part))) continue;
      const std::size_t first = pieces_.size();
      Piece piece = start(part, spot, spot.at ? std::optional(pose_within(outer, spot)) : std::nullopt,
                          added || world_.entities[part].declaration == nullptr);
      if (crowd > 0) {
        close_crowd(std::move(piece), crowd);
        continue;
      }
      if (!shows_inside(part)) {
        close(std::move(piece));
        continue;
      }
      open(std::move(piece));
      if (!spot.at) adrift.emplace_back(first, pieces_.size());
    }
    if (entity == kScenario) set_apart(adrift);
  }

  /// Moves each run of pieces, as a whole, to the right of what has been placed.
  void set_apart(const std::vector<std::pair<std::size_t, std::size_t>>& groups) {
    std::vector<Box> boxes(groups.size());
    Box taken;
    for (std::size_t i = 0, group = 0; i < pieces_.size(); ++i) {
      while (group < groups.size() && groups[group].second <= i) ++group;
      const bool grouped = group < groups.size() && groups[group].first <= i;
      if (pieces_[i].pose && (grouped || !pieces_[i].added)) (grouped ? boxes[group] : taken).include(pieces_[i].box());
    }
    for (std::size_t group = 0; group < groups.size(); ++group) {
      if (boxes[group].empty()) continue;
      const Point by{taken.empty() ? 0 : snapped(taken.right + kGroupGap - boxes[group].left), 0};
      for (std::size_t i = groups[group].first; i < groups[group].second; ++i) {
        if (pieces_[i].pose) pieces_[i].pose->at = pieces_[i].pose->at + by;
      }
      taken.include(boxes[group].moved(by));
    }
  }

  /// Gives it one figure, with a pin for each port that can be seen from outside.
  void close(Piece piece) {
    std::vector<int> ports = children_of(world_, piece.entity, Entity::Kind::kPort);
    if (const auto reached = reached_.find(piece.entity); reached != reached_.end())
      ports.insert(ports.end(), reached->second.begin(), reached->second.end());
    std::vector<std::string> names;
    names.reserve(ports.size());
    for (const int port : ports) names.push_back(*path_within(piece.path, path_of(world_, port)));
    const Definition& type = *world_.entities[piece.entity].layout->definition;
    Symbol& symbol = piece.sketch.symbol;
    if (marks_of(type) == nullptr) {
      symbol = plain_symbol(type.name, names);
      piece.sketch.upright = true;
    }
    if (symbol.box.empty() && ports.empty()) return;
    std::erase_if(symbol.pins,
                  [&](const Pin& pin) { return find_port(piece.entity, piece.path + "." + pin.port) == kNone; });
    for (const std::string& name : names) {
      if (std::ranges::find(symbol.pins, name, &Pin::port) != symbol.pins.end()) continue;
      symbol.pins.push_back(spare_pin(name, symbol.box, symbol.pins, symbol.pins.empty() ? 2 : 0));
      symbol.box.include(symbol.pins.back().at);
    }
    for (const Pin& pin : symbol.pins) piece.ports.push_back(find_port(piece.entity, piece.path + "." + pin.port));
    piece.pins = symbol.pins;
    pieces_.push_back(std::move(piece));
  }

  int find_port(int holder, const std::string& path) const {
    const std::string rest = path_within(path_of(world_, holder), path).value_or("");
    for (const int child : world_.entities[holder].children) {
      const Entity& record = world_.entities[child];
      if (record.kind == Entity::Kind::kPort && record.name == rest) return child;
      if (path_within(record.name, rest)) return find_port(child, path);
    }
    return kNone;
  }

  const World& world_;
  const Role* role_;
  std::map<int, std::vector<int>> reached_;  ///< By composite, the ports of its sub-parts that are joined from outside.
  std::vector<Piece> pieces_;
};

/// Sets of ports.
class Joins {
 public:
  int root(int port) {
    int top = port;
    for (auto above = parents_.find(top); above != parents_.end(); above = parents_.find(top)) top = above->second;
    while (port != top) port = std::exchange(parents_[port], top);
    return top;
  }

  void join(int port, int other) {
    const int kept = root(port);
    if (const int gone = root(other); gone != kept) parents_[gone] = kept;
  }

 private:
  std::unordered_map<int, int> parents_;
};

void join_present(const World& world, int entity, Joins& joins, std::unordered_set<int>& visited) {
  for (const int port : children_of(world, entity, Entity::Kind::kPort)) {
    for (const int junction : world.entities[port].junctions) {
      if (junction == kNone || !visited.insert(junction).second) continue;
      for (const Terminal terminal : world.junctions[junction].terminals) joins.join(port, port_of(terminal));
    }
  }
  for (const int part : children_of(world, entity, Entity::Kind::kPart)) join_present(world, part, joins, visited);
}

}  // namespace

std::vector<int> children_of(const World& world, int entity, Entity::Kind kind) {
  std::vector<int> children;
  for (const int child : world.entities[entity].children) {
    if (world.entities[child].kind == kind && world.entities[child].reference != 0) children.push_back(child);
  }
  if (entity != kScenario || kind != Entity::Kind::kPart) return children;
  const auto declared = std::ssize(children);
  for (const auto& [name, part] : world.added.all()) children.push_back(part);
  std::ranges::sort(children.begin() + declared, children.end(), {},
                    [&](int part) { return world.entities[part].reference; });
  return children;
}

Pin Piece::pin(int index) const {
  return {path_from(path, pins[index].port), pose->apply(pins[index].at), pose->heading(pins[index].heading)};
}

std::vector<Piece> pieces_of(const World& world, const Role* role) { return Collector(world, role).collect(); }

std::vector<Net> nets_of(const World& world, const std::vector<Piece>& pieces, Wiring wiring) {
  Joins joins;
  std::unordered_set<int> visited;
  if (wiring == Wiring::kPresent) {
    join_present(world, kScenario, joins, visited);
  } else {
    each_connect(world, kScenario, [&](int /*maker*/, const std::vector<int>& ports) {
      for (const int port : ports) joins.join(ports.front(), port);
    });
  }
  if (wiring == Wiring::kStarting) {
    for (const auto& [name, part] : world.added.all()) join_present(world, part, joins, visited);
  }
  std::vector<Net> nets;
  std::unordered_map<int, std::size_t> net_of_root;
  for (int piece = 0; piece < std::ssize(pieces); ++piece) {
    for (int pin = 0; pin < std::ssize(pieces[piece].ports); ++pin) {
      const auto [found, is_new] = net_of_root.emplace(joins.root(pieces[piece].ports[pin]), nets.size());
      if (is_new) nets.emplace_back();
      nets[found->second].ends.push_back({piece, pin});
    }
  }
  std::erase_if(nets, [](const Net& net) { return net.ends.size() < 2; });
  return nets;
}

}  // namespace isqs::schematic
