#pragma once

#include <functional>
#include <vector>

#include "world/handover.hpp"
#include "world/scopes.hpp"

namespace isqs {

// Events that pile up end in a rest: the compared value stays on its boundary, and the states that the block assigns
// are pushed just enough to keep it there.

/// Adds the rests that are on a halted island to what it restarts with.
Island::Start with_rests(const World& world, int island, Island::Start start);
/// Ends those that such a restart shows to hold no longer. True if there were any.
bool end_broken_rests(World& world, int island, const Restarted& restarted);

/// The blocks that a crossing has run and that have assigned states, within one settling.
class Strikes {
 public:
  /// `refresh` brings the conditions up to date.
  Strikes(World& world, const BlockRunner& run, std::function<void()> refresh)
      : world_(world), run_(run), refresh_(std::move(refresh)) {}

  /// Calls `act`, which is to run the blocks of a `when`, transition or new process with the runner that it is given.
  void follow(int reader, const std::function<void(const BlockRunner&)>& act);
  /// In a solved world, starts a rest for each strike that failed to get its value clear of the boundary. True if that
  /// may have left anything to do.
  bool begin_rests();

 private:
  struct Strike {
    int grip = kNone;
    int entity = kNone;
    int item = kNone;
    double inward = 0;  ///< The side on which the condition holds.
    std::vector<std::pair<const Block*, Frame>> blocks;
    std::vector<int> cells;
    std::vector<double> before;
    std::vector<double> after;
  };

  int find_crossing(int reader);
  std::vector<double> replay(const Strike& strike, std::size_t moved, double amount);
  std::vector<std::vector<double>> directions(const Strike& strike);
  bool begin_rest(const Strike& strike, const std::vector<double>& direction, bool grazes);
  bool begin_rest(const Strike& strike);

  World& world_;
  const BlockRunner& run_;
  std::function<void()> refresh_;
  std::vector<Strike> strikes_;
  int crossed_ = kNone;  ///< The last reader acted on at a crossing, since the world was solved.
};

}  // namespace isqs
