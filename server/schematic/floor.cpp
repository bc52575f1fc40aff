#include "schematic/floor.hpp"

#include <algorithm>
#include <cmath>

namespace isqs::schematic {
namespace {

constexpr double kTile = 120;
constexpr double kMostTiles = 400;

std::int64_t tile_at(double length) {
  return static_cast<std::int64_t>(std::floor(std::clamp(length / kTile, -1e9, 1e9)));
}

std::int64_t key_of(std::int64_t column, std::int64_t row) { return column * 4'000'000'007 + row; }

bool is_vast(const Box& box) { return (box.width() / kTile + 1) * (box.height() / kTile + 1) > kMostTiles; }

template <class Visit>
void each_tile(const Box& box, const Visit& visit) {
  for (std::int64_t column = tile_at(box.left); column <= tile_at(box.right); ++column) {
    for (std::int64_t row = tile_at(box.top); row <= tile_at(box.bottom); ++row) visit(key_of(column, row));
  }
}

}  // namespace

void Floor::add(const Box& box) {
  if (box.empty()) return;
  const int index = static_cast<int>(boxes_.size());
  boxes_.push_back(box);
  extent_.include(box);
  if (is_vast(box)) return vast_.push_back(index);
  each_tile(box, [&](std::int64_t key) { tiles_[key].push_back(index); });
}

int Floor::count(const Box& box) const {
  if (box.empty()) return 0;
  if (is_vast(box))
    return static_cast<int>(std::ranges::count_if(boxes_, [&](const Box& other) { return other.overlaps(box); }));
  int count = static_cast<int>(std::ranges::count_if(vast_, [&](int index) { return boxes_[index].overlaps(box); }));
  each_tile(box, [&](std::int64_t key) {
    const auto tile = tiles_.find(key);
    if (tile == tiles_.end()) return;
    for (const int index : tile->second) {
      const Box& other = boxes_[index];
      // It counts in the one tile that holds the corner of the overlap.
      if (other.overlaps(box) &&
          key == key_of(tile_at(std::max(box.left, other.left)), tile_at(std::max(box.top, other.top))))
        ++count;
    }
  });
  return count;
}

}  // namespace isqs::schematic
