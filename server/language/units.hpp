#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "language/expression.hpp"

namespace isqs::language {

/// What a unit means. Powers of ten are kept apart, so that `1500 ms` is exactly 1.5 s.
struct Scale {
  Dimension dimension{};
  double decade = 0;
  double numerator = 1;
  double denominator = 1;
  double offset = 0;
};

constexpr Dimension kTime = {0, 0, 1, 0, 0, 0, 0};

/// A unit's symbol, perhaps with a prefix.
std::optional<Scale> find_unit(std::string_view symbol);

/// What to write in place of a word that is no unit; empty if nothing comes to mind.
std::string unit_advice(std::string_view word);

/// `a` times `b` to a power. Offsets are dropped: in `J/degC` a degree is a difference.
Scale product(const Scale& a, const Scale& b, double power);
Dimension product(const Dimension& a, const Dimension& b, double power);

double to_si(double number, const Scale& scale);

bool same_dimension(const Dimension& a, const Dimension& b);
bool is_dimensionless(const Dimension& dimension);

/// The SI unit as the language writes it, such as `m^3/s`; empty for a pure number.
std::string si_unit(const Dimension& dimension);

/// Such as "a pressure (Pa)".
std::string describe(const Dimension& dimension);

}  // namespace isqs::language
