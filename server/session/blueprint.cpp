#include "session/blueprint.hpp"

#include <algorithm>
#include <cmath>

#include "language/role.hpp"
#include "session/clock.hpp"
#include "session/path.hpp"
#include "session/shared_models.hpp"
#include "store/recorder.hpp"

namespace isqs {
namespace {

Result<Model> load(const v1::CreateSessionRequest& request) {
  if (request.has_scenario()) return shared_bundled_model(request.scenario());
  if (!request.source().has_main()) return Error{Reason::kInvalidArgument, "a session needs a scenario or a source"};
  const v1::SourceFile& main = request.source().main();
  std::vector<SourceFile> imports;
  for (const v1::SourceFile& file : request.source().imports()) imports.push_back({file.name(), file.content()});
  Result<Model> model = load_model_text({main.name().empty() ? "model.isq" : main.name(), main.content()}, imports);
  if (!model) return model;
  return share(std::move(*model));
}

Result<Sampling> check_recording(const v1::Recording& recording, const Model& model) {
  Sampling sampling;
  sampling.interval = recording.has_interval() ? recording.interval() : default_sample_interval(model);
  if (!(sampling.interval > 0 && std::isfinite(sampling.interval))) {
    return Error{Reason::kInvalidArgument, "the recording's interval must be a finite time above 0"};
  }
  sampling.everything = recording.everything();
  for (const std::string& path : recording.variables()) {
    if (!is_path(path)) return Error{Reason::kInvalidArgument, quote(path) + " is not the path of a variable"};
    if (const auto known = check_expression(model.program, {"recording", path}, {}); !known) return known.error();
    sampling.variables.push_back(path);
  }
  return sampling;
}

}  // namespace

Result<Blueprint> Blueprint::check(const v1::CreateSessionRequest& request) {
  Result<v1::Clock> clock = check_clock(request.clock(), true);
  if (!clock) return clock.error();
  SessionSetup setup;
  if (request.has_tolerance()) setup.tolerance = request.tolerance();
  setup.seed = request.seed();
  for (const auto& setting : request.settings()) setup.settings.emplace_back(setting.first, setting.second);
  std::ranges::sort(setup.settings);

  Result<Model> model = load(request);
  if (!model) return model.error();
  if (auto runnable = require_scenario(*model); !runnable) return runnable.error();
  const Result<const Role*> role = find_role(*model->program, request.role());
  if (!role) return role.error();
  setup.role = name_of(*role);
  Result<Sampling> sampling = check_recording(request.recording(), *model);
  if (!sampling) return sampling.error();
  setup.sampling = std::move(*sampling);
  return Blueprint{std::move(*model), std::move(setup), std::move(*clock)};
}

Result<Simulation> Blueprint::build() const { return build_world(model.program, setup); }

}  // namespace isqs
