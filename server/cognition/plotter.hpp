#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cognition/what_if.hpp"

namespace isqs {

/// Takes the courses of some variables from a copy of the world as it runs.
///
/// Its times are evenly spread, whatever happens, since a point at each event would give hidden ones away.
class Plotter {
 public:
  /// One that takes nothing.
  Plotter() = default;
  static Result<Plotter> create(const Simulation& simulation, const std::vector<std::string>& paths, double until,
                                const Role* role);

  /// Adds a point for the present.
  void mark(const Simulation& simulation) { add(simulation, simulation.time()); }
  /// Adds those from the present to the horizon. Call it before each advance.
  void draw_ahead(Simulation& simulation);
  std::vector<Course> take() { return std::move(courses_); }

 private:
  void add(const Simulation& simulation, double time);

  std::vector<std::shared_ptr<const Script>> variables_;
  std::vector<Course> courses_;
  double from_ = 0;
  double until_ = 0;
  int next_ = 0;
};

}  // namespace isqs
