#include "session/makeup.hpp"

#include <utility>

#include "world/world.hpp"

namespace isqs {
namespace {

bool is_part(const Entity& entity) { return entity.kind == Entity::Kind::kPart && entity.reference != 0; }

std::vector<double> skeleton_of(const World& world, double actor) {
  std::vector<double> skeleton{actor};
  for (int index = 0; index < world.entities.size(); ++index) {
    const Entity& entity = world.entities[index];
    if (is_part(entity)) skeleton.push_back(entity.reference);
    if (entity.kind != Entity::Kind::kPort || entity.reference == 0 || entity.junctions[0] == kNone) continue;
    const std::vector<Terminal>& terminals = world.junctions[entity.junctions[0]].terminals;
    skeleton.push_back(world.cells[entity.cells[Layout::kExposed]].value());
    skeleton.push_back(static_cast<double>(terminals.size()));
    skeleton.insert(skeleton.end(), terminals.begin(), terminals.end());
  }
  for (const auto& [name, part] : world.added.all()) skeleton.push_back(world.entities[part].reference);
  return skeleton;
}

Makeup::Standing standing_of(const World& world, int part) {
  const Entity& entity = world.entities[part];
  Makeup::Standing standing{.path = path_of(world, part), .present = is_present(world, part)};
  for (int scope = 1; scope < std::ssize(entity.layout->scopes); ++scope) {
    const Member* mode = entity.layout->scopes[scope].mode;
    if (mode != nullptr && is_in_force(world, entity, scope)) standing.modes.push_back(mode->name.word);
  }
  return standing;
}

}  // namespace

std::optional<std::vector<Makeup::Standing>> Makeup::follow(const World& world, double actor) {
  const std::vector<double> before = std::exchange(skeleton_, skeleton_of(world, actor));
  const bool same_parts = before == skeleton_;
  std::vector<Standing> changed;
  std::size_t place = 0;
  const auto differs = [&](double now) {
    if (place == choices_.size()) choices_.push_back(now);
    return std::exchange(choices_[place++], now) != now;
  };
  for (int part = 0; part < world.entities.size(); ++part) {
    const Entity& entity = world.entities[part];
    if (!is_part(entity)) continue;
    bool moved = differs(is_present(world, part) ? 1 : 0);
    for (const Layout::Choice& choice : entity.layout->choices)
      moved |= differs(world.cells[entity.cells[choice.offset]].value());
    if (moved && same_parts) changed.push_back(standing_of(world, part));
  }
  if (!same_parts) return std::nullopt;
  return changed;
}

}  // namespace isqs
