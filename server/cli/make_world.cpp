#include "cli/make_world.hpp"

#include <fmt/core.h>

#include "formats/text_file.hpp"

namespace isqs {

Result<void> check_options(const WorldOptions& options) {
  if (!(options.tolerance > 0 && options.tolerance < 1)) {
    return Error{Reason::kInvalidArgument,
                 fmt::format("--tolerance {}: it must be a small fraction, such as 1e-6", options.tolerance)};
  }
  return {};
}

const Role* role_of(const Simulation& simulation, const WorldOptions& options) {
  const Role* role = *find_role(*simulation.program(), options.role, options.body);
  if (role == nullptr || role->bodies.empty() || !options.body.empty()) return role;
  return *find_role(*simulation.program(), options.role, role->bodies.front());
}

Result<Simulation> make_world(const Model& model, const WorldOptions& options, std::function<void(bool)> on_edit) {
  if (auto sound = check_options(options); !sound) return sound.error();
  if (auto runnable = require_scenario(model); !runnable) return runnable.error();
  if (auto role = find_role(*model.program, options.role, options.body); !role) return role.error();
  return Simulation::create(model.program, {.tolerance = options.tolerance,
                                            .seed = options.seed,
                                            .settings = options.settings,
                                            .on_edit = std::move(on_edit)});
}

Result<std::shared_ptr<const Script>> load_script(const std::string& path, const Model& model, const AddedParts& added,
                                                  const Role* role) {
  auto file = read_text_file(path);
  if (!file) return file.error();
  return check_statements(model.program, std::move(*file), added, role);
}

}  // namespace isqs
