#pragma once

#include <memory>
#include <string>

#include "actions/simulation.hpp"
#include "formats/model.hpp"
#include "store/records.hpp"

// Sessions of the same text share one checked program, which is most of what a small one weighs. Any thread may call
// these.

namespace isqs {

/// As `load_bundled_model`.
Result<Model> shared_bundled_model(const std::string& name);
/// As `reload_model`.
Result<Model> reload_shared_model(const ModelSources& sources);
/// The same model, with the program of an equal one if that is still in use.
Model share(Model model);

Result<Simulation> build_world(std::shared_ptr<const Program> program, const SessionSetup& setup);

}  // namespace isqs
