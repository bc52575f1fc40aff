#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "environment/crew.hpp"
#include "environment/rollout.hpp"

namespace isqs {

/// Worlds of one exercise that step together, on all cores. It is for one thread at a time.
class Environment {
 public:
  /// What the server lends it. Any thread may call the functions.
  struct Host {
    Store store;
    std::function<std::string()> new_session_id;
    std::function<bool()> should_stop;
  };

  static Result<std::unique_ptr<Environment>> open(const v1::OpenEnvironment& request, Host host);
  ~Environment();

  const v1::Spaces& spaces() const { return exercise_.spaces; }
  /// Refuses a reset or step that makes no sense.
  Result<void> check(const v1::EnvironmentRequest& request) const;
  /// Carries out one that has been checked. If this fails, the worlds are of no further use.
  Result<void> obey(const v1::EnvironmentRequest& request, v1::Transition& transition);

 private:
  struct Slot {
    std::optional<Rollout> rollout;
    std::mt19937_64 seeds;
    Result<void> outcome;
    double reward = 0;
  };

  Environment(Exercise exercise, Host host, const v1::OpenEnvironment& request);

  Result<void> check(const v1::ResetWorlds& reset) const;
  Result<void> check(const v1::StepWorlds& step) const;
  Result<void> reset(int world, const v1::ResetWorlds& request);
  Result<void> step(int world, const v1::StepWorlds& request);
  Result<void> begin_episode(Slot& slot, std::uint64_t seed);
  void pack(v1::Transition& transition);

  const Exercise exercise_;
  const Host host_;
  const bool autoreset_;
  const bool stored_;
  std::vector<Slot> slots_;
  Crew crew_;
};

}  // namespace isqs
