#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "procedure/names.hpp"

namespace isqs::procedure {

/// What the instruments show at one moment, by path.
using Panel = std::map<std::string, Reading>;

/// The instruments of a plant: its sensors or, if it has none, its states.
class Instruments {
 public:
  explicit Instruments(const Names& names);

  Panel read(const Simulation& plant) const;
  /// Takes note of how large each reading gets. Readings are rounded by that, as a dial's are by its scale.
  void calibrate(const Panel& panel);

  /// `tank level 0.5 m`, for the first few that have something to show.
  std::vector<std::string> overview(const Panel& panel) const;
  /// Likewise for those that differ the most from what has been `told`, which is brought up to date. Each has its
  /// direction if it is not the same `soon` after.
  std::vector<std::string> changes(Panel& told, const Panel& after, const Panel& soon) const;

 private:
  struct Instrument {
    const VariableInfo* variable = nullptr;
    double low = std::numeric_limits<double>::infinity();  ///< In its own unit.
    double high = -low;
    std::optional<Reading> first;
    bool moves = false;

    double scale() const { return std::max(std::abs(low), std::abs(high)); }
  };

  /// As a share of the stretch over which it moves.
  static double difference(const Instrument& instrument, const Panel& a, const Panel& b);
  std::string shown(const Instrument& instrument, const Reading& reading) const;

  const Names& names_;
  std::vector<Instrument> instruments_;
};

}  // namespace isqs::procedure
