#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "actions/simulation.hpp"
#include "cognition/how_to.hpp"

namespace isqs {

struct Role;

/// The call or structural statement that a step's script comes to, within any `as`.
const Statement& deed_of(const Script& step);

/// One statement that a plan may have.
struct Move {
  std::string statement;
  std::shared_ptr<const Script> script;
  bool structural = false;
  std::string body;  ///< Whose move it is, if it is for another of the role's bodies.

  const Statement& deed() const { return deed_of(*script); }
  PlanStep step() const { return {.statement = statement, .body = body}; }
};

/// What a role can do with the parts that there are. The moves last as long as this does.
class Moves {
 public:
  /// Whether the role's other bodies join in, with the actions for which it matters who acts.
  enum class Crew : std::uint8_t { kAlone, kWithPartners };

  Moves(const Simulation& simulation, const Role* role, Crew crew = Crew::kAlone);

  /// Every call of an action, then the structural statements that would change something.
  std::vector<const Move*> in(const Simulation& simulation);
  /// False if some were left out for being too many.
  bool are_all() const { return are_all_; }

 private:
  /// Null if the role may not do it.
  const Move* checked(const std::string& statement, bool structural, const std::string& body = {});
  void add_call(const std::string& call, const std::string& body = {});
  std::vector<std::string> calls_of(const Action& action, const std::vector<PartInfo>& parts);

  std::shared_ptr<const Program> program_;
  AddedParts added_;
  const Role* role_;
  std::map<std::pair<std::string, std::string>, Move> known_;
  std::vector<const Move*> calls_;
  bool are_all_ = true;
};

}  // namespace isqs
