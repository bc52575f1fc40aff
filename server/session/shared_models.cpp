#include "session/shared_models.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <tuple>

namespace isqs {
namespace {

bool same(const ModelSources& one, const ModelSources& other) {
  const auto facts = [](const ImportedSource& source) {
    const Import& request = source.request;
    return std::tie(request.name, request.bundled, request.importer, source.file.name, source.file.text);
  };
  return one.main.name == other.main.name && one.main.text == other.main.text &&
         std::ranges::equal(one.imports, other.imports, {}, facts, facts);
}

class Shelf {
 public:
  std::optional<Model> find(const ModelSources& sources) {
    const std::scoped_lock lock(mutex_);
    entries_.remove_if([](const Entry& entry) { return entry.program.expired(); });
    for (const Entry& entry : entries_) {
      if (!same(entry.model.sources, sources)) continue;
      Model model = entry.model;
      model.program = entry.program.lock();
      if (model.program) return model;
    }
    return std::nullopt;
  }

  void add(Model model) {
    const std::shared_ptr<const Program> program = std::move(model.program);
    const std::scoped_lock lock(mutex_);
    entries_.push_back({std::move(model), program});
  }

 private:
  struct Entry {
    Model model;  ///< With no program.
    std::weak_ptr<const Program> program;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;
};

Shelf& shelf() {
  static Shelf the_one;
  return the_one;
}

}  // namespace

Model share(Model model) {
  if (std::optional<Model> known = shelf().find(model.sources)) return std::move(*known);
  shelf().add(model);
  return model;
}

Result<Model> shared_bundled_model(const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, Model> loaded;
  const std::scoped_lock lock(mutex);
  if (const auto known = loaded.find(name); known != loaded.end()) return known->second;
  Result<Model> model = load_bundled_model(name);
  if (!model) return model;
  return loaded[name] = share(std::move(*model));
}

Result<Model> reload_shared_model(const ModelSources& sources) {
  if (std::optional<Model> known = shelf().find(sources)) return std::move(*known);
  Result<Model> model = reload_model(sources);
  if (!model) return model;
  return share(std::move(*model));
}

Result<Simulation> build_world(std::shared_ptr<const Program> program, const SessionSetup& setup) {
  return Simulation::create(std::move(program),
                            {.tolerance = setup.tolerance, .seed = setup.seed, .settings = setup.settings});
}

}  // namespace isqs
