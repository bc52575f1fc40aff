#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "proof/path.hpp"

namespace isqs::proof {

/// One way through a step, as much of it as a witness needs.
struct Link {
  Polyhedron region;
  std::vector<Path::Note> notes;
  std::map<int, Form> targets;
  bool relaxed = false;
};

/// One execution.
struct Witness {
  std::vector<std::pair<std::string, std::string>> settings;  ///< Those that make a simulation follow it.
  std::map<int, Rational> start;                              ///< The start values that were open.
  std::vector<double> flows;                                  ///< The length of each that takes time.
  double time = 0;                                            ///< When it ends.
  bool relaxed = false;                                       ///< It may be none of the model's.
};

/// An execution along links that lead from the start, each into the next. It keeps clear of ties where it can.
Witness witness_along(const std::vector<const Link*>& links);

}  // namespace isqs::proof
