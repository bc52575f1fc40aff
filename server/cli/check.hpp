#pragma once

#include <string>
#include <vector>

#include "cli/world_options.hpp"

namespace isqs {

struct CheckOptions {
  std::vector<std::string> models;
  WorldOptions world;  ///< Its model is not used.
  std::string script;
};

/// `isqs check`: reports every mistake in each model or library, and returns the exit status.
int check(const CheckOptions& options);

}  // namespace isqs
