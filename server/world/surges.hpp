#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "world/world.hpp"

namespace isqs {

/// Finds the guards that an impulse or an unbounded flow makes true, within one settling.
class Surges {
 public:
  /// `refresh` brings the conditions up to date.
  Surges(World& world, std::function<void()> refresh) : world_(world), refresh_(std::move(refresh)) {}

  /// Follows the drives as far as the first that sets anything off, and remembers them for `take`. It changes nothing.
  /// If the island `must` yield, for want of a solution, `when` blocks and processes count as well as guards.
  bool yields(const std::vector<Drive>& drives, bool must);
  /// Puts the watches on the sides that they were driven to, and gives the readers to act on, sorted. Nothing if no
  /// island has yielded.
  std::optional<std::vector<int>> take();

 private:
  struct Driven {
    Drive drive;
    bool must = false;
  };

  bool drive(const std::vector<Driven>& driven, std::vector<int>& guards);

  World& world_;
  std::function<void()> refresh_;
  std::vector<Driven> driven_;
  std::map<World::WatchKey, int> counts_;
  int surges_ = 0;
};

}  // namespace isqs
