#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace isqs {

/// The options of every command that makes a world.
struct WorldOptions {
  std::string model;
  std::vector<std::pair<std::string, std::string>> settings;
  std::string role = "instructor";
  std::string body;  ///< Empty for the role's first.
  double tolerance = 1e-6;
  std::uint64_t seed = 0;
};

}  // namespace isqs
