#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "actions/simulation.hpp"

namespace isqs {

struct Role;

/// A reading that a diagnosis has to explain.
struct Observation {
  std::string subject;  ///< What was read, as it was written.
  std::shared_ptr<const Script> expression;
  Reading value;
  double precision = 0;  ///< Half of its last written digit, in SI.
  double margin = 0;     ///< How far a prediction may be from it.
  bool margin_given = false;

  bool is_continuous() const { return expression->expression->type.kind == Type::Kind::kNumber; }
  /// Sets the margin, unless that was given, from the largest size that the subject has in a sound plant.
  void settle_margin(double usual_size);
  /// Appends how far off a world is, in margins, for each element.
  void add_misfits(const Simulation& simulation, std::vector<double>& misfits) const;
};

/// Reads `a = 2 bar; b = 1 m +- 5 cm; pump is Running`. For no text, it takes what the role's sensors read now.
Result<std::vector<Observation>> observations_of(const Simulation& simulation, std::string_view text, const Role* role);

}  // namespace isqs
