#pragma once

#include <functional>
#include <optional>

#include "actions/sight.hpp"
#include "cli/world_options.hpp"
#include "formats/model.hpp"

namespace isqs {

/// Refuses a tolerance that makes no sense.
Result<void> check_options(const WorldOptions& options);

/// The role that `--as` names. It is known to exist once `make_world` has succeeded.
const Role* role_of(const Simulation& simulation, const WorldOptions& options);

Result<Simulation> make_world(const Model& model, const WorldOptions& options, std::function<void(bool)> on_edit = {});

/// Reads and checks a file of statements.
Result<std::shared_ptr<const Script>> load_script(const std::string& path, const Model& model, const AddedParts& added,
                                                  const Role* role);

}  // namespace isqs
