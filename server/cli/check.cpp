#include "cli/check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/exit_status.hpp"
#include "cli/make_world.hpp"
#include "cli/output.hpp"

namespace isqs {
namespace {

int check_model(const std::string& name, const CheckOptions& options) {
  const auto model = load_model(name);
  if (!model) return refuse(model.error());
  const bool is_library = model->program->scenario == nullptr;
  if (is_library && options.script.empty() && options.world.settings.empty()) {
    return print(fmt::format("{}: ok\n", name));
  }

  // Indices, ranges and start values are known only once the parts are made.
  const auto simulation = make_world(*model, options.world);
  if (!simulation) return refuse(simulation.error());
  if (!options.script.empty()) {
    if (auto script =
            load_script(options.script, *model, simulation->added_parts(), role_of(*simulation, options.world));
        !script) {
      return refuse(script.error());
    }
  }
  if (const auto& stop = simulation->stopped()) {
    // The text is sound, and a script may yet repair the world.
    report({.message = fmt::format("{}: warning: the world stops at 0 s\n{}", name, stop->message)}, kExitDone);
  }
  return print(fmt::format("{}: ok\n", name));
}

}  // namespace

int check(const CheckOptions& options) {
  int status = kExitDone;
  for (const std::string& name : options.models) status = std::max(status, check_model(name, options));
  return status;
}

}  // namespace isqs
