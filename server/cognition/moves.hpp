#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "actions/simulation.hpp"

namespace isqs {

struct Role;

/// One statement that a plan may have.
struct Move {
  std::string statement;
  std::shared_ptr<const Script> script;
  bool structural = false;
};

/// What a role can do with the parts that there are. The moves last as long as this does.
class Moves {
 public:
  Moves(const Simulation& simulation, const Role* role);

  /// Every call of an action, then the structural statements that would change something.
  std::vector<const Move*> in(const Simulation& simulation);
  /// False if some were left out for being too many.
  bool are_all() const { return are_all_; }

 private:
  /// Null if the role may not do it.
  const Move* checked(const std::string& statement, bool structural);
  std::vector<std::string> calls_of(const Action& action, const std::vector<PartInfo>& parts);

  std::shared_ptr<const Program> program_;
  AddedParts added_;
  const Role* role_;
  std::map<std::string, Move> known_;
  std::vector<const Move*> calls_;
  bool are_all_ = true;
};

}  // namespace isqs
