#pragma once

#include <array>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "language/solids.hpp"

namespace isqs {
class Simulation;
struct Role;
}  // namespace isqs

// A plant in three dimensions, as plain data. proto/isqs/v1/scene.proto says what each field means.
namespace isqs::schematic {

struct Measure {
  struct Term {
    std::string variable;
    std::string mode;
    std::string path;
    int element = 0;
    double factor = 1;
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();

    auto operator<=>(const Term&) const = default;
  };

  double constant = 0;
  std::vector<Term> terms;

  auto operator<=>(const Measure&) const = default;
};

/// A solid of one part, with its parameters worked in.
struct Casting {
  Solid::Kind kind = Solid::Kind::kBox;
  std::vector<std::array<Measure, 3>> points;
  std::optional<Measure> amount;
  int axis = 0;
  std::string colour;
  std::vector<Measure> conditions;
  std::string part;
  int extent = 0;  ///< How many of the castings that follow are within it, at any depth.

  auto operator<=>(const Casting&) const = default;
};

struct Form {
  std::vector<Casting> castings;
  std::vector<std::string> parts;
};

/// The solids of every part, less those that follow what the role does not see. Parts that look alike share a form.
std::vector<Form> scene_of(const Simulation& simulation, const Role* role);

}  // namespace isqs::schematic
