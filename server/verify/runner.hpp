#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cognition/trial_run.hpp"
#include "verify/variant.hpp"
#include "world/choices.hpp"

namespace isqs::verifying {

/// What came of one run.
struct Run {
  std::vector<PropertyStatus> statuses;  ///< Empty if it could not start.
  std::vector<Draw> draws;
  std::optional<Mishap::Kind> mishap;
  Error error;
  double end = 0;
  Effort effort = 0;
  std::shared_ptr<const Simulation> last;  ///< As it was at the end, if it was followed or stopped at a violation.

  bool violates(std::size_t property) const {
    return property < statuses.size() && statuses[property].state == PropertyStatus::State::kViolated;
  }
};

/// Makes runs just as `isqs run` would. Any thread may use it.
struct Runner {
  /// The world is about to move on to `until`, and can be read at any time before it.
  using OnStretch = std::function<void(const Simulation& simulation, double until)>;

  /// To the end time or, if there is none, to the end of the script.
  Run run(const Variant& variant) const { return play(variant, until, std::nullopt); }
  /// Up to the violation of a property. The end may be infinite.
  Run run_to_violation(const Variant& variant, std::size_t property, double end) const {
    return play(variant, end, property);
  }
  /// As `run`, for one who reads the world on its way and at its end.
  Run follow(const Variant& variant, const OnStretch& on_stretch) const {
    return play(variant, until, std::nullopt, on_stretch);
  }
  Run play(const Variant& variant, std::optional<double> end, std::optional<std::size_t> awaited,
           const OnStretch& on_stretch = nullptr) const;

  const Inquiry* inquiry = nullptr;
  std::shared_ptr<const Program> program;
  SimulationOptions options;
  std::shared_ptr<const Script> script;  ///< Null for the scenario's own.
  std::vector<std::string> statements;   ///< Those of the script.
  std::optional<double> until;
  std::vector<std::shared_ptr<const Property>> properties;
  std::optional<Effort> allowance;  ///< For each run. If there is none, only a run with no end time has a limit.
};

}  // namespace isqs::verifying
