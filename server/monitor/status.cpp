#include "monitor/status.hpp"

#include <fmt/core.h>

#include <array>

namespace isqs {

std::string_view state_name(PropertyStatus::State state) {
  constexpr auto kNames = std::to_array<std::string_view>({"holds", "open", "met", "violated"});
  return kNames.at(static_cast<std::size_t>(state));
}

std::string margin_text(const PropertyStatus& status) {
  if (!status.margin) return {};
  return status.unit ? format_quantity(*status.margin, *status.unit)
                     : fmt::format("{:.6g} in mixed SI units", *status.margin);
}

std::string outcome_text(const PropertyStatus& status) {
  using State = PropertyStatus::State;
  const std::string outcome = status.state == State::kViolated ? fmt::format("violated at {:.6g} s", status.time)
                              : status.state == State::kOpen   ? "still open at the end"
                                                               : "held";
  return status.margin ? fmt::format("{}, margin {}", outcome, margin_text(status)) : outcome;
}

}  // namespace isqs
