#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "world/world.hpp"

namespace isqs {

// A watch that chatters is held on one side, the near one, and the world stays in the modes of that side. A trial on
// the other side, which is undone, gives the equations there. The island then runs with a blend of the two. Whatever
// halts it has the trial made again, so nothing of the far side is ever out of date.

/// Readies the watches for a restart that sees only the near side, if any of them slides. Its headings will not be the
/// slide's, so they are not to change any side.
void put_off_slides(World& world, const Assembly& assembly, std::vector<Watch>& watches);

/// What came of settling the world with no new slide.
struct Trial {
  std::vector<int> islands;  ///< Those that restarted.
  std::vector<int> reads;    ///< The cells that its conditions read.
};

/// Starts and renews slides, within one settling.
class Slides {
 public:
  /// `refresh` brings the conditions up to date.
  Slides(World& world, std::function<void()> refresh, std::function<Trial()> trial)
      : world_(world), refresh_(std::move(refresh)), trial_(std::move(trial)) {}

  /// Holds those of the watches whose headings keep changing their sides.
  void note_turns(const std::vector<int>& watches);
  /// In a world that has otherwise settled, has the held watches slide or lets them go. True if that may have left
  /// anything to do.
  bool begin();

 private:
  struct Survey;

  bool can_stay(int watch, double side);
  std::set<int> cross(int watch, double side, Survey& survey);
  bool look_across(int watch, Survey& survey);
  bool tie(int watch, const Survey& survey);
  void slide(int island);
  void let_go(int watch, double side);
  void give_up(int watch);

  World& world_;
  std::function<void()> refresh_;
  std::function<Trial()> trial_;
  std::map<World::WatchKey, int> turns_;
  std::vector<int> opened_;  ///< Grips that keep their watches' last sides known until the world has settled.
};

}  // namespace isqs
