#include "schematic/signals.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "schematic/plain_symbol.hpp"
#include "world/evaluator.hpp"

namespace isqs::schematic {
namespace {

/// How many `let`s of the scenario a signal is followed through.
constexpr int kDeepestLet = 3;

class Tapper {
 public:
  Tapper(const World& world, std::vector<Piece>& pieces) : world_(world), pieces_(pieces) {
    for (int piece = 0; piece < std::ssize(pieces); ++piece) {
      if (!pieces[piece].backdrop) piece_of_entity_[pieces[piece].entity] = piece;
    }
  }

  std::vector<Net> tap() && {
    for (int piece = 0; piece < std::ssize(pieces_); ++piece) {
      if (pieces_[piece].backdrop) continue;
      const Entity& part = world_.entities[pieces_[piece].entity];
      for (const int index : part.bindings) {
        const Reader& binding = world_.readers[index];
        if (binding.kind != Reader::Kind::kBinding || binding.expression == nullptr || !binding.frame) continue;
        const Layout::Entry& input = part.layout->entries[part.layout->items[binding.item].entry];
        if (input.declaration->kind == Member::Kind::kInput)
          follow(*binding.expression, *binding.frame, piece, input.key, 0);
      }
    }
    return std::move(nets_);
  }

 private:
  void follow(const Expression& expression, Frame frame, int target, const std::string& input, int depth) {
    const bool variable = expression.kind == Expression::Kind::kMember && expression.type.kind <= Type::Kind::kEnum;
    if (!variable) {
      for (const ExpressionPtr& operand : expression.operands) follow(*operand, frame, target, input, depth);
      return;
    }
    if (expression.variability <= Variability::kParameter) return;
    try {
      const Place place = Evaluator(world_, world_.time).place(expression, frame);
      const Member& declaration = *place.entry->declaration;
      if (declaration.kind == Member::Kind::kFault) return;
      int holder = place.entity;
      while (holder != kScenario && !piece_of_entity_.contains(holder)) holder = world_.entities[holder].parent;
      if (holder != kScenario) return join(piece_of_entity_.at(holder), place, target, input);
      const bool defined = declaration.kind == Member::Kind::kLet || declaration.kind == Member::Kind::kSensor;
      if (!defined || depth >= kDeepestLet) return;
      const Layout::Item& item = world_.entities[place.entity].layout->items[place.entry->items.front()];
      follow(*declaration.value, frame_of(world_, place.entity, item), target, input, depth + 1);
    } catch (const Failure&) {
      return;
    }
  }

  void join(int source, Place variable, int target, const std::string& input) {
    // One line says that an input is driven, and more would only clutter.
    if (source == target || std::ranges::count(pieces_[target].pins, input, &Pin::port) > 0) return;
    const std::string path = path_from(path_of(world_, variable.entity), variable.entry->key);
    const End from = end_at(source, *path_within(pieces_[source].path, path), 0);
    const auto [found, is_new] = net_of_end_.emplace(std::pair(from.piece, from.pin), nets_.size());
    if (is_new) nets_.push_back({{from}, true});
    const End to = end_at(target, input, 2);
    nets_[found->second].ends.push_back(to);
    net_of_end_.emplace(std::pair(to.piece, to.pin), found->second);
  }

  End end_at(int index, const std::string& name, int side) {
    Piece& piece = pieces_[index];
    const auto known = std::ranges::find(piece.pins, name, &Pin::port);
    if (known != piece.pins.end()) return {index, static_cast<int>(known - piece.pins.begin())};
    std::vector<Pin> taken = piece.sketch.taps;
    const auto drawn = std::ranges::find(piece.sketch.taps, name, &Pin::port);
    taken.insert(taken.end(), piece.pins.begin(), piece.pins.end());
    piece.pins.push_back(drawn != piece.sketch.taps.end() ? *drawn
                                                          : spare_pin(name, piece.sketch.symbol.box, taken, side));
    return {index, static_cast<int>(piece.pins.size()) - 1};
  }

  const World& world_;
  std::vector<Piece>& pieces_;
  std::unordered_map<int, int> piece_of_entity_;
  std::map<std::pair<int, int>, std::size_t> net_of_end_;
  std::vector<Net> nets_;
};

}  // namespace

std::vector<Net> tap_signals(const World& world, std::vector<Piece>& pieces) { return Tapper(world, pieces).tap(); }

}  // namespace isqs::schematic
