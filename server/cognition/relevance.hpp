#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cognition/moves.hpp"
#include "cognition/requirements.hpp"

namespace isqs {

/// Guesses from the model's text, and from how its parts are joined, which moves bear on what is required.
class Relevance {
 public:
  static constexpr int kRemotest = 4;

  Relevance(const World& world, const std::vector<Requirement>& requirements);

  /// 0 for a move that changes what the first unmet requirement reads, on a part that it names. Up to `kRemotest`.
  int remoteness(const Move& move) const;

 private:
  struct Concern {
    std::set<std::string> names;   ///< Of the members and relations that it reads.
    std::map<int, int> distances;  ///< In junctions, from the parts that it names to those nearby.
    int delay = 0;                 ///< More for one that comes later, or is met.
  };

  const World& world_;
  std::vector<Concern> concerns_;
};

}  // namespace isqs
