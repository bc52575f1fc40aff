#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "verify/candidates.hpp"

namespace isqs::verifying {

/// What a search has found of one property.
struct Quarry {
  std::size_t property = 0;  ///< Among the runner's.
  std::optional<PropertyStatus> worst;
  Variant variant;  ///< That of the worst run.
  double end = 0;   ///< Likewise.
  int open_runs = 0;

  bool is_caught() const { return worst && worst->state == PropertyStatus::State::kViolated; }
};

struct SearchResult {
  std::vector<Quarry> quarries;
  int runs = 0;
  std::vector<Mishap> mishaps;
  bool complete = true;
};

struct SearchPlan {
  std::vector<std::size_t> properties;
  std::vector<Variant> leads;  ///< To be tried first.
  int runs = 0;                ///< As in `Verification`.
  std::function<void(const std::string&)> on_progress;
  std::function<void(const Quarry&)> on_caught;  ///< Once for each, between two batches.
};

/// Drives the margins of properties down until each is violated or the runs are spent. Half of each batch of runs
/// explores, and half climbs down from the best found. Batches have one size, so threads do not change the result.
SearchResult search(const Runner& runner, Candidates candidates, const SearchPlan& plan);

}  // namespace isqs::verifying
