#include "cognition/situation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "world/describe.hpp"
#include "world/gauge.hpp"
#include "world/wiring.hpp"

namespace isqs {
namespace {

constexpr double kShades = 256;
// A state below this share of the largest size that it has had counts as gone.
constexpr double kNegligible = 1e-4;

/// With the finalizer of SplitMix64.
std::uint64_t mixed(std::uint64_t hash, double number) {
  hash = (hash + 0x9e3779b97f4a7c15) ^ std::bit_cast<std::uint64_t>(number + 0.0);
  hash = (hash ^ (hash >> 30U)) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ (hash >> 27U)) * 0x94d049bb133111eb;
  return hash ^ (hash >> 31U);
}

std::uint64_t hash_of(int subject, const std::vector<double>& numbers) {
  std::uint64_t hash = mixed(0, subject);
  for (const double number : numbers) hash = mixed(hash, number);
  return hash;
}

double rounded(double number) {
  int exponent = 0;
  const double mantissa = std::frexp(number, &exponent);
  return std::ldexp(std::round(mantissa * kShades), exponent);
}

class Survey {
 public:
  explicit Survey(const World& world) : world_(world), gauge_(world, world.time) {}

  Situation situation;

  void add(std::uint64_t feature) {
    situation.features.push_back(feature);
    situation.outline += feature;
    situation.detail += feature;
  }

  void add_entity(int id) {
    const Entity& entity = world_.entities[id];
    if (entity.reference == 0 || entity.kind == Entity::Kind::kFree) return;
    if (entity.kind == Entity::Kind::kPort) return add_port(id);
    // A process has another place and reference each time that it starts.
    const bool is_process = entity.kind == Entity::Kind::kProcess;
    const std::uint64_t name =
        is_process ? hash_of(entity.layout->definition->index, entity.participants) : mixed(1, entity.reference);
    add(mixed(name, is_present(world_, id) ? 1 : 0));
    const auto add_cell = [&](int offset) { add(mixed(mixed(name, offset), value(entity.cells[offset]))); };
    for (const Layout::Choice& choice : entity.layout->choices) add_cell(choice.offset);
    for (const Layout::Item& item : entity.layout->items) {
      if (item.member->kind == Member::Kind::kGoal) add_cell(item.offset + 1);
    }
    for (const Layout::Entry& entry : entity.layout->entries) {
      for (int offset = entry.offset; entry.child == kNone && offset < entry.offset + entry.size; ++offset)
        add_number(mixed(name, offset), *entry.declaration, entity.cells[offset]);
    }
  }

 private:
  double value(int cell) const { return world_.cells[cell].value(); }

  void add_port(int port) {
    const Entity& entity = world_.entities[port];
    if (world_.entities[entity.parent].kind == Entity::Kind::kProcess) return;
    const Terminal first = std::ranges::min(world_.junctions[junction_of(world_, outside(port))].terminals);
    add(mixed(mixed(mixed(2, port), first), value(entity.cells[Layout::kExposed])));
  }

  void add_number(std::uint64_t name, const Member& declaration, int id) {
    const Cell& cell = world_.cells[id];
    if (cell.has(Cell::kSolved)) {
      if (!is_state(world_, id)) return;
      const double number = gauge_.read(id, 0);
      situation.detail += mixed(name, std::fabs(number) < kNegligible * cell.scale ? 0 : rounded(number));
    } else if (declaration.kind == Member::Kind::kDiscrete && declaration.type.kind == Type::Kind::kNumber) {
      situation.detail += mixed(name, rounded(cell.value()));
    } else if (!cell.has(Cell::kMoving)) {
      add(mixed(name, cell.value()));
    }
  }

  const World& world_;
  Gauge gauge_;
};

}  // namespace

Situation situation_of(const Simulation& simulation, std::uint32_t thresholds) {
  const World& world = simulation.world();
  Survey survey(world);
  for (int entity = 0; entity < world.entities.size(); ++entity) survey.add_entity(entity);
  for (const auto& [fact, unused] : world.told.all()) survey.add(hash_of(-1 - fact.first, fact.second));
  survey.add(mixed(3, thresholds));
  survey.add(mixed(4, static_cast<double>(simulation.running_actions().size())));
  return std::move(survey.situation);
}

}  // namespace isqs
