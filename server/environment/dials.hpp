#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "environment/exercise.hpp"
#include "environment/glance.hpp"

namespace isqs {

/// An exercise's observations and mask, for one world. While only time passes, it puts new numbers into the formulas
/// that it has found, and does not read their expressions again.
class Dials {
 public:
  explicit Dials(const Exercise& exercise);

  void update(const Simulation& simulation, const std::vector<GoalInfo>& goals);
  const std::vector<double>& observations() const { return observations_; }
  const std::string& mask() const { return mask_; }

 private:
  struct Moving {
    const Exercise::Sense* sense = nullptr;
    std::size_t column = 0;
    std::optional<Value> formula;  ///< Empty if it must be read anew each time.
  };

  void read_all(const Simulation& simulation, const std::vector<GoalInfo>& goals, Gauge& gauge);
  void read_moving(const World& world, Gauge& gauge);
  void show(const Exercise::Sense& sense, std::size_t column, const std::optional<Value>& value);

  const Exercise* exercise_;
  std::vector<double> observations_;
  std::string mask_;
  std::optional<std::uint64_t> structure_seen_;
  std::optional<std::uint64_t> revision_seen_;
  std::unique_ptr<Glance> glance_;
  std::vector<Moving> moving_;
  std::vector<std::size_t> moving_masks_;
};

}  // namespace isqs
