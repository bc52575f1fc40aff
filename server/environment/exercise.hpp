#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "environment/offer.hpp"
#include "isqs/v1/environment.pb.h"
#include "session/blueprint.hpp"

namespace isqs {

/// What all the episodes of an environment share: a checked `OpenEnvironment`. It never changes.
struct Exercise {
  struct Control {
    std::string path;
    std::string unit;  ///< In SI.
  };

  /// One or more columns of observations.
  struct Sense {
    std::shared_ptr<const Script> expression;  ///< Null for a goal.
    std::size_t goal = 0;                      ///< Its place among all goals.
    bool structural = false;
    int width = 1;
    double low = 0;
    double high = 1;
  };

  static Result<Exercise> check(const v1::OpenEnvironment& request);

  Blueprint blueprint;
  Simulation start;
  const Role* role = nullptr;
  std::vector<Offer> moves;
  std::vector<Control> controls;
  std::vector<Sense> senses;
  std::vector<std::size_t> final_goals;  ///< To meet them all ends an episode. None if the model has a `finish`.
  v1::Spaces spaces;
  double interval = 0;
  double patience = 0;
  double time_limit = 0;
  bool tells_events = false;
};

}  // namespace isqs
