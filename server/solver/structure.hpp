#pragma once

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "solver/instant.hpp"
#include "solver/offsets.hpp"
#include "solver/regularity.hpp"

namespace isqs {

/// A regular system of index 1 that has the same solutions as an island's rows.
struct Structure {
  /// Each row up to its offset. The extra rows are those set aside, and then the initial ones.
  std::shared_ptr<const Equations> equations;
  Offsets offsets;
  std::vector<SetAside> set_aside;
  std::shared_ptr<const Pattern> pattern;  ///< Of the system Jacobian, for reuse.
};

/// Where the analysis looks to decide which coefficients are zero.
enum class Vantage : std::uint8_t {
  kAround,  ///< Which are there at all, with every value moved a little; their rank, with only the guesses moved.
  kStates,  ///< Both with only the guesses moved, for a coefficient that a state makes zero.
  kExact,   ///< Both at the point, for a solution that is singular itself.
};

/// Makes the instant's rows regular, finds their offsets, and brings out the constraints that only a sum shows.
std::variant<Structure, Fault> analyse(Instant& instant, Vantage vantage,
                                       const std::shared_ptr<const Pattern>& reusable);

}  // namespace isqs
