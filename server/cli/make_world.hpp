#pragma once

#include <functional>
#include <optional>

#include "actions/simulation.hpp"
#include "cli/world_options.hpp"
#include "formats/model.hpp"

namespace isqs {

/// Refuses a role or tolerance that makes no sense.
Result<void> check_options(const WorldOptions& options);

Result<Simulation> make_world(const Model& model, const WorldOptions& options, std::function<void(bool)> on_edit = {});

/// Reads and checks a file of statements.
Result<std::shared_ptr<const Script>> load_script(const std::string& path, const Model& model, const AddedParts& added);

}  // namespace isqs
