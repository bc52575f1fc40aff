#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "language/property.hpp"

namespace isqs {

/// How a property stands in one run.
struct PropertyStatus {
  enum class State : std::uint8_t {
    kHolds,     ///< So far.
    kOpen,      ///< It waits for something that may still come. That is no violation.
    kMet,       ///< Whatever comes.
    kViolated,  ///< Whatever comes.
  };

  std::shared_ptr<const Property> property;
  State state = State::kHolds;
  /// In SI: how far the compared values are from turning the outcome, or if it compares none, the time that its
  /// windows have to spare. It is negative past that point. There is none if it is all a matter of true and false.
  std::optional<double> margin;
  std::optional<Unit> unit;  ///< Of the margin. There is none if it compares quantities of different kinds.
  double time = 0;           ///< Of the violation: the first at which nothing could save it.
  std::vector<const Expression*> culprits;  ///< The conditions in it that stood against it then.
};

/// `holds`, `open`, `met` or `violated`.
std::string_view state_name(PropertyStatus::State state);
/// Such as `0.1 m`; empty if there is none.
std::string margin_text(const PropertyStatus& status);
/// At the end of a run, such as `violated at 11.1 s, margin -0.9 m`.
std::string outcome_text(const PropertyStatus& status);

}  // namespace isqs
