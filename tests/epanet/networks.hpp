#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <string>

#include "formats/epanet.hpp"

namespace isqs {

/// A reservoir `R` at 50 m feeds 20 L/s to a junction `J` at 10 m, through a pipe `P` of 1 km and 200 mm.
inline const std::string kOnePipe =
    "[OPTIONS]\nUnits LPS\n[RESERVOIRS]\nR 50\n[JUNCTIONS]\nJ 10 20\n[PIPES]\nP R J 1000 200 100\n";

/// The loss in such a pipe, by the formula in EPANET's manual, which is in feet.
inline double hazen_williams(double flow) {
  return 4.727 * 1000 * std::pow(flow / std::pow(0.3048, 3), 1.852) /
         (std::pow(100, 1.852) * std::pow(0.2 / 0.3048, 4.871));
}

inline std::string translated(const std::string& text) {
  const Result<std::string> model = epanet_to_isq({.name = "net.inp", .text = text});
  REQUIRE_MESSAGE(static_cast<bool>(model), (model ? "" : model.error().message));
  return *model;
}

}  // namespace isqs
