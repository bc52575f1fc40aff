#pragma once

#include <memory>
#include <string>
#include <vector>

#include "actions/simulation.hpp"

namespace isqs {

class Glance;

/// A move that has passed its role's checks once, for use in any number of worlds.
class Offer {
 public:
  /// `parts` are those of `start`, as the role sees them.
  static Result<Offer> check(const std::string& statements, const Simulation& start, const std::vector<PartInfo>& parts,
                             const Role* role);

  /// Null for doing nothing.
  const std::shared_ptr<const Script>& script() const { return script_; }
  /// False only if the role could tell for itself that the move would fail or change nothing.
  bool is_worth_trying(Glance& glance) const;
  /// Whether that can change only with the structure.
  bool depends_only_on_structure() const { return structural_; }

 private:
  bool meets_requirements(Glance& glance) const;

  std::shared_ptr<const Script> script_;
  std::shared_ptr<const Script> makes_a_change_;  ///< Null if that is not known.
  std::vector<const Expression*> requirements_;   ///< Of a call: the terms of its `requires` that the role sees.
  bool structural_ = true;
};

}  // namespace isqs
