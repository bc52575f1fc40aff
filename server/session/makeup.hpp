#pragma once

#include <optional>
#include <string>
#include <vector>

namespace isqs {

struct World;

/// Tells what a change of structure has touched, at far less cost than describing every part. In a crowd, some part
/// changes its mode between almost any two frames.
class Makeup {
 public:
  struct Standing {
    std::string path;
    bool present = true;
    std::vector<std::string> modes;  ///< Outer first.
  };

  /// The parts whose modes or presence may have changed since the last call. There is no list at first, nor if parts
  /// were added, connections have changed or the actor is another.
  std::optional<std::vector<Standing>> follow(const World& world, double actor);

 private:
  std::vector<double> skeleton_;  ///< The actor, which parts there are, and how their ports are joined.
  std::vector<double> choices_;   ///< For each part, whether it is present, and then its modes and branches.
};

}  // namespace isqs
