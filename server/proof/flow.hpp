#pragma once

#include <vector>

#include "proof/moment.hpp"

namespace isqs::proof {

/// Time passing in a settled world, for a length that is a new variable of the moment's path. No watch changes its
/// side before the end, and no timer runs out.
class Flow {
 public:
  /// It moves the moment's values to the end.
  Flow(Moment& moment, std::vector<Watch> watches);

  const Form& length() const { return length_; }
  /// Narrows a path to flows that end before anything happens, and perhaps at once.
  void end_early(Path& path) const;
  /// Narrows a path to flows that end as something happens.
  void end_in_event(Path& path) const;

 private:
  struct Boundary {
    Form distance;  ///< At the end.
    bool may_start_there = false;
  };

  Form change(Moment& moment, const Form& rate);
  void advance(Moment& moment);

  Form length_;
  std::map<int, Form> integrals_;  ///< Of the variables in rates.
  std::vector<Boundary> boundaries_;
};

/// Whether a slot holds the time that is left until something is due.
bool is_timer(const Automaton& automaton, int slot);

}  // namespace isqs::proof
