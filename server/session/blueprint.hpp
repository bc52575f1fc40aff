#pragma once

#include "actions/simulation.hpp"
#include "formats/model.hpp"
#include "isqs/v1/simulator.pb.h"
#include "store/records.hpp"

namespace isqs {

/// A checked request for a session. Making it never touches the disk.
struct Blueprint {
  Model model;
  SessionSetup setup;
  v1::Clock clock;

  static Result<Blueprint> check(const v1::CreateSessionRequest& request);
  Result<Simulation> build() const;
};

}  // namespace isqs
