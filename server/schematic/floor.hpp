#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "schematic/geometry.hpp"

namespace isqs::schematic {

/// Boxes, sorted into tiles so that those near a place are quick to find.
class Floor {
 public:
  void add(const Box& box);
  /// How many overlap this one.
  int count(const Box& box) const;
  const Box& extent() const { return extent_; }

 private:
  std::vector<Box> boxes_;
  std::unordered_map<std::int64_t, std::vector<int>> tiles_;
  std::vector<int> vast_;  ///< Those that cover too many tiles.
  Box extent_;
};

}  // namespace isqs::schematic
