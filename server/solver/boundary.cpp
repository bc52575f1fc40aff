#include "solver/boundary.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "solver/extension.hpp"

namespace isqs {
namespace {

/// Families of peers for the new columns. Those of the far sides follow.
constexpr int kMultipliers = 0;

constexpr double kSameRate = 1e-9;

bool agree(const Unknown& a, const Unknown& b) {
  return std::fabs(a.values[0] - b.values[0]) <= kSameRate * std::fabs(a.values[0]);
}

/// Adds the equations of one piece of a far side, and notes for each state that it shares the column of its rate there.
void add_piece(Extension& extension, const FarSide::Piece& piece, const std::vector<int>& near_orders, int family,
               std::map<int, int>& far_rates) {
  const std::vector<int> orders = Extension::orders_of(*piece.start.system);
  std::vector<int> columns(orders.size());
  for (std::size_t column = 0; column < orders.size(); ++column) {
    const bool shared = orders[column] > 0 && piece.counterparts[column] >= 0;
    columns[column] = shared ? piece.counterparts[column] : extension.add_column(piece.start.unknowns[column], family);
    // A state of that side alone starts afresh at each entry, and so stays where it starts.
    if (orders[column] > 0 && !shared) extension.add_term(extension.add_row(), 1, {columns[column], orders[column]});
  }
  std::map<int, int> rates;
  extension.add_equations(piece.start, [&](Derivative leaf) {
    const int column = columns[leaf.column];
    if (leaf.order == 0) return column;
    if (leaf.order < orders[leaf.column]) return extension.rate({column, leaf.order}).column;
    const auto [found, is_new] = rates.try_emplace(column);
    if (!is_new) return found->second;
    const Unknown& state = piece.start.unknowns[leaf.column];
    const double guess = leaf.order < kHighestOrder ? state.values[leaf.order] : 0;
    found->second =
        extension.add_column({.values = {guess}, .scale = std::fabs(guess), .peers = state.peers}, family + 1);
    if (column < std::ssize(near_orders) && near_orders[column] == leaf.order) far_rates[column] = found->second;
    return found->second;
  });

  // Its guards must go on holding too. They were decided there, and are not to be decided again here.
  Island::Start watched = piece.start;
  for (Watch& watch : watched.watches)
    watch.grip = watch.grip == Grip::kFree || watch.grip == Grip::kWaiting ? Grip::kKept : Grip::kIgnored;
  extension.add_watches(watched, columns);
}

}  // namespace

Island::Start sliding(Island::Start near, const std::vector<FarSide>& sides, KernelCache& kernels) {
  const std::vector<int> orders = Extension::orders_of(*near.system);
  const double margin = kShareMargin * near.tolerance;
  const int first_share = near.system->columns;
  Extension extension(std::move(near), kernels);
  for (std::size_t i = 0; i < sides.size(); ++i) extension.add_column({.values = {0.5}, .nominal = 1}, kMultipliers);
  extension.detach_rates(std::vector(orders.size(), true));

  std::vector<std::map<int, int>> far_rates(sides.size());
  std::vector<int> sides_with(orders.size());
  for (int i = 0; i < std::ssize(sides); ++i) {
    for (const FarSide::Piece& piece : sides[i].pieces) add_piece(extension, piece, orders, 2 * i + 1, far_rates[i]);
    for (const auto& [column, rate] : far_rates[i]) ++sides_with[column];
    if (sides[i].grazes) {
      // The boundary is then held through a further derivative, which a share in rates that are always equal would
      // hide. What the sides do move has next to no say in the watched value.
      std::erase_if(far_rates[i], [&](const auto& entry) {
        const int near_rate = extension.rate({entry.first, orders[entry.first]}).column;
        return agree(extension.unknown(entry.second), extension.unknown(near_rate));
      });
      extension.hold_at_zero(sides[i].watch, [&](int column) { return far_rates[i].contains(column); });
    } else {
      extension.hold_at_zero(sides[i].watch);
    }
    extension.add_watch(1, first_share + i, margin, {.grip = Grip::kKept, .side = 1});
    extension.add_watch(-1, first_share + i, 1 + margin, {.grip = Grip::kKept, .side = 1});
  }
  for (int column = 0; column < std::ssize(orders); ++column) {
    if (orders[column] == 0) continue;
    const Extension::Rate rate = extension.rate({column, orders[column]});
    if (sides_with[column] < std::ssize(sides)) {
      // Likewise for a state of the near side alone.
      extension.add_term(rate.row, 1, {rate.column, 0});
      continue;
    }
    for (int i = 0; i < std::ssize(sides); ++i) {
      if (const auto far_rate = far_rates[i].find(column); far_rate != far_rates[i].end()) {
        extension.add_blend(rate.row, first_share + i, far_rate->second, rate.column);
      }
    }
  }
  return std::move(extension).finish();
}

Island::Start resting(Island::Start start, const std::vector<Rest>& rests, KernelCache& kernels) {
  const std::vector<int> orders = Extension::orders_of(*start.system);
  std::vector<bool> pushed(orders.size());
  for (const Rest& rest : rests) {
    for (const auto& [column, weight] : rest.direction) pushed[column] = true;
  }
  Extension extension(std::move(start), kernels);
  extension.detach_rates(pushed);
  for (int i = 0; i < std::ssize(rests); ++i) {
    const int push = extension.add_column({.peers = i}, kMultipliers);
    for (const auto& [column, weight] : rests[i].direction) {
      if (orders[column] > 0) extension.add_term(extension.rate({column, 1}).row, -weight, {push, 0});
    }
    extension.hold_at_zero(rests[i].watch);
    extension.add_watch(1, push, 0, rests[i].sense == 0 ? Watch{} : Watch{.side = rests[i].sense});
  }
  return std::move(extension).finish();
}

}  // namespace isqs
