#include "language/literal.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "language/units.hpp"

namespace isqs {
namespace {

/// A type may be `1/s`, but a unit after a number begins with a symbol. `rad` is one that changes nothing.
std::string after_a_number(const std::string& unit) {
  if (!unit.starts_with('1')) return unit;
  const bool is_one_reciprocal = unit.starts_with("1/") && unit.find_first_of("/*^(", 2) == std::string::npos;
  return is_one_reciprocal ? unit.substr(2) + "^-1" : "rad" + unit.substr(1);
}

}  // namespace

std::string literal(double number, const Type& type) {
  if (type.unit.text.empty()) return fmt::format("{:.12g}", number);
  return fmt::format("{:.12g} {}", (number - type.unit.offset) / type.unit.factor, after_a_number(type.unit.text));
}

std::string exact_literal(double number, const Type& type) {
  std::string shown = literal(number, type);
  if (type.unit.offset == 0 && std::strtod(shown.c_str(), nullptr) * type.unit.factor == number) return shown;
  const std::string unit = language::si_unit(type.dimension);
  return fmt::format("{}{}{}", number, unit.empty() ? "" : " ", after_a_number(unit));
}

}  // namespace isqs
