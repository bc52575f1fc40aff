#include "world/population.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "world/body.hpp"
#include "world/budget.hpp"
#include "world/cohorts.hpp"
#include "world/controls.hpp"
#include "world/islands.hpp"

namespace isqs {
namespace {

constexpr std::size_t kMostCandidates = 1'000'000;

/// Adds a candidate for each way of filling the remaining places with distinct instances.
void add_candidates(World& world, const Definition& process, std::vector<double>& tuple, std::size_t next) {
  if (next == tuple.size()) {
    if (world.candidates.all().size() >= kMostCandidates) {
      throw Failure(
          Reason::kLimitExceeded, process.location,
          fmt::format("with `{}`, the processes have more than {} possible instances", process.name, kMostCandidates));
    }
    // One whose part was removed and put back with no settling in between has never noticed.
    const int* old = world.candidates.find({process.index, tuple});
    if (old != nullptr && world.readers[*old].end == Reader::End::kNotYet) return;
    world.candidates.set({process.index, tuple},
                         add_reader(world, {.kind = Reader::Kind::kCandidate, .numbers = tuple, .process = &process}));
    return;
  }
  if (tuple[next] != 0) return add_candidates(world, process, tuple, next + 1);
  for (const int instance : instances_of(world, *process.participants[next].type.definition)) {
    const double reference = world.entities[instance].reference;
    spend(world, 1, process.location);
    if (std::ranges::count(tuple, reference) > 0) continue;
    tuple[next] = reference;
    add_candidates(world, process, tuple, next + 1);
    tuple[next] = 0;
  }
}

bool counts_in_population(const World& world, int entity) {
  const Entity& record = world.entities[entity];
  if (record.kind == Entity::Kind::kPort) return world.entities[record.parent].kind != Entity::Kind::kProcess;
  return entity != kScenario;
}

void enrol(World& world, int entity) {
  if (!counts_in_population(world, entity)) return;
  const std::vector<const Definition*>& types = world.entities[entity].layout->definition->ancestors;
  const double reference = world.entities[entity].reference;
  for (const Definition* process : *world.processes) {
    for (std::size_t place = 0; place < process->participants.size(); ++place) {
      if (std::ranges::count(types, process->participants[place].type.definition) == 0) continue;
      std::vector<double> tuple(process->participants.size());
      tuple[place] = reference;
      add_candidates(world, *process, tuple, 0);
    }
  }
  for (const Definition* type : types) {
    world.population.set({type->index, reference}, entity);
    bump(world, world.globals.first_population + type->index);
  }
}

void strike_off(World& world, int entity) {
  if (!counts_in_population(world, entity)) return;
  for (const Definition* type : world.entities[entity].layout->definition->ancestors) {
    world.population.erase({type->index, world.entities[entity].reference});
    bump(world, world.globals.first_population + type->index);
  }
}

/// The entity and the sub-parts that come and go with it, parents first.
std::vector<int> parts_within(const World& world, int entity) {
  std::vector<int> parts{entity};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    for (const int child : world.entities[parts[i]].children) {
      if (world.entities[child].kind == Entity::Kind::kPart && !world.entities[child].removed) parts.push_back(child);
    }
  }
  return parts;
}

std::vector<int> with_ports(const World& world, int part) {
  const Entity& record = world.entities[part];
  std::vector<int> entities{part};
  for (const int port : record.layout->ports) entities.push_back(record.children[record.layout->entries[port].child]);
  return entities;
}

void wake(World& world, int part) {
  const double absence = world.time - world.entities[part].since;
  for (const int reader : readers_of(world, part)) {
    Reader& record = world.readers.edit(reader);
    record.asleep = false;
    record.began += absence;
    if (record.paused < kInfinity) set_due(world, reader, std::exchange(record.paused, kInfinity) + absence);
    mark_stale(world, reader);
  }
}

void put_to_sleep(World& world, int part) {
  world.entities.edit(part).since = world.time;
  for (const int reader : readers_of(world, part)) {
    if (world.readers[reader].kind == Reader::Kind::kBody) clear_body(world, reader);
    dissolve_cohort(world, reader);
    depend(world, reader, {});
    Reader& record = world.readers.edit(reader);
    record.asleep = true;
    record.paused = record.due;
    set_due(world, reader, kInfinity);
  }
}

std::string subject_of(const World& world, const std::vector<double>& participants) {
  std::string subject;
  for (const double participant : participants) {
    subject += (subject.empty() ? "" : ", ") + path_of(world, entity_of(world, participant));
  }
  return subject;
}

void announce_process(World& world, EventKind kind, const Reader& candidate, int instance) {
  std::vector<Value> subjects;
  subjects.reserve(candidate.numbers.size());
  for (const double participant : candidate.numbers) subjects.emplace_back(participant);
  announce(world,
           {.kind = kind,
            .name = candidate.process->name,
            .subject = world.entities[instance].label,
            .hazard = candidate.process->hazard},
           std::move(subjects));
}

/// Nothing may ever read a `let`, so its indices are tried now.
void check_definitions(World& world) {
  for (int entity = 0; entity < world.entities.size(); ++entity) {
    const std::shared_ptr<const Layout> layout = world.entities[entity].layout;
    if (!layout || layout->shared) continue;
    Evaluator evaluator(world, Evaluator::Purpose::kValue);
    for (const Layout::Entry& entry : layout->entries) {
      if (entry.declaration->kind != Member::Kind::kLet && entry.declaration->kind != Member::Kind::kSensor) continue;
      try {
        evaluator.read({entity, &entry}, entry.declaration->location);
      } catch (const Missing&) {
        continue;
      } catch (const Failure& failure) {
        if (failure.error().reason == Reason::kUnknownName) throw;
      }
    }
  }
}

}  // namespace

void create_world(World& world, std::vector<Override> settings, const BlockRunner& run) {
  const Program& program = *world.program;
  const auto add_cells = [&](std::size_t count) {
    const int first = world.cells.size();
    for (std::size_t i = 0; i < count; ++i) world.cells.add({});
    return first;
  };
  world.globals = {
      add_cells(1), add_cells(1), add_cells(program.definitions.size()), add_cells(program.relations.size()),
      add_cells(1), add_cells(1)};
  for (const Relation& relation : program.relations) world.facts.set(relation.index, std::make_shared<const Facts>());
  std::vector<const Definition*> processes;
  for (const Definition& definition : program.definitions) {
    if (definition.kind == Definition::Kind::kProcess) processes.push_back(&definition);
  }
  world.processes = std::make_shared<const std::vector<const Definition*>>(std::move(processes));

  Builder(world).build({.kind = Entity::Kind::kPart}, *program.scenario, std::move(settings));
  if (!program.relations.empty()) add_reader(world, {.kind = Reader::Kind::kRules});
  bring_in(world, kScenario, run);
  check_definitions(world);
  for (const Definition* process : *world.processes) {
    std::vector<double> nobody;
    if (process->participants.empty()) add_candidates(world, *process, nobody, 0);
  }
}

void bring_in(World& world, int entity, const BlockRunner& run) {
  const std::vector<int> parts = parts_within(world, entity);
  std::vector<int> new_parts;
  for (const int part : parts) {
    write(world, world.entities[part].cells[Layout::kPresence], 1);
    if (world.entities[part].body == kNone) {
      new_parts.push_back(part);
      const int body = add_reader(world, {.kind = Reader::Kind::kBody, .entity = part});
      world.entities.edit(part).body = body;
      for (const int binding : world.entities[part].bindings) {
        if (world.readers[binding].first_edge == kNone) mark_stale(world, binding);
      }
    } else {
      wake(world, part);
    }
    update_liveness(world, part, true);
    for (const int member : with_ports(world, part)) enrol(world, member);
  }
  ++world.agenda.structure_version;
  for (const int part : new_parts) enter_body(world, part, run);
}

void take_out(World& world, int entity) {
  const std::vector<int> parts = parts_within(world, entity);
  for (const int part : parts) freeze_controls(world, part);
  for (const int part : parts) {
    update_liveness(world, part, false);
    put_to_sleep(world, part);
    write(world, world.entities[part].cells[Layout::kPresence], 0);
    for (const int member : with_ports(world, part)) strike_off(world, member);
  }
  ++world.agenda.structure_version;
}

void destroy(World& world, int entity) {
  const Entity record = world.entities[entity];
  for (const int child : record.children) destroy(world, child);
  if (record.kind == Entity::Kind::kPort) {
    for (int side = 0; side < 2; ++side) {
      if (record.junctions[side] == kNone) continue;
      std::vector<Terminal>& terminals = world.junctions.edit(record.junctions[side]).terminals;
      std::erase(terminals, 2 * entity + side);
      if (terminals.empty()) world.junctions.release(record.junctions[side]);
    }
  } else {
    for (const int reader : readers_of(world, entity)) remove_reader(world, reader);
    for (const int cell : record.cells) {
      notify(world, cell);
      world.cells.release(cell);
    }
  }
  world.entities.release(entity);
}

void start_process(World& world, int candidate, const BlockRunner& run) {
  const Reader record = world.readers[candidate];
  Entity blank{.kind = Entity::Kind::kProcess,
               .name = fmt::format("{}({})", record.process->name, subject_of(world, record.numbers)),
               .label = subject_of(world, record.numbers),
               .participants = record.numbers,
               .since = world.time};
  const int instance = Builder(world).build(std::move(blank), *record.process, {});
  world.readers.edit(candidate).entity = instance;
  if (record.process->until) mark_stale(world, candidate);
  announce_process(world, EventKind::kStart, record, instance);
  bring_in(world, instance, run);
}

void end_process(World& world, int candidate) {
  const Reader record = world.readers[candidate];
  if (record.entity != kNone) {
    announce_process(world, EventKind::kEnd, record, record.entity);
    take_out(world, record.entity);
    destroy(world, record.entity);
    world.readers.edit(candidate).entity = kNone;
    mark_stale(world, candidate);
  }
  if (record.end == Reader::End::kNotYet) return;
  const std::pair key{record.process->index, record.numbers};
  if (const int* newest = world.candidates.find(key); newest != nullptr && *newest == candidate)
    world.candidates.erase(key);
  remove_reader(world, candidate);
}

}  // namespace isqs
