#include "world/cohorts.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "world/evaluator.hpp"

namespace isqs {
namespace {

/// The cells that a reader's period is made of, if it stays what it is for as long as they do.
std::optional<std::vector<int>> basis_of_period(const World& world, const Reader& every) {
  const Layout::Item& item = world.entities[every.entity].layout->items[every.item];
  std::vector<int> cells;
  Evaluator evaluator(world, world.time);
  evaluator.list_reads_in(cells);
  Frame frame = frame_of(world, every.entity, item);
  try {
    if (evaluator.number(*item.member->value, frame) != every.value) return std::nullopt;
  } catch (const Failure&) {
    return std::nullopt;
  }
  return evaluator.end_reading() && evaluator.comparisons().empty() ? std::optional(cells) : std::nullopt;
}

void form_cohort(World& world, std::vector<int>& alike) {
  const auto part_of = [&](int reader) { return world.entities[world.readers[reader].entity].reference; };
  std::ranges::sort(alike, {}, part_of);
  Cohort cohort;
  for (const int reader : alike) {
    std::optional<std::vector<int>> basis = basis_of_period(world, world.readers[reader]);
    if (!basis) continue;
    cohort.readers.push_back(reader);
    cohort.parts.push_back(part_of(reader));
    // The leader looks at its own period at each turn.
    if (cohort.readers.size() == 1) continue;
    depend(world, reader, {.structural = std::move(*basis)});
    Reader& follower = world.readers.edit(reader);
    follower.leader = cohort.readers.front();
    follower.rung = false;
  }
  if (cohort.readers.size() < 2) return;
  Reader& leader = world.readers.edit(cohort.readers.front());
  leader.leader = cohort.readers.front();
  leader.cells = std::move(cohort.readers);
  leader.numbers = std::move(cohort.parts);
}

}  // namespace

bool can_have_cohort(const World& world, int entity, const Layout::Item& item) {
  return item.member->kind == Member::Kind::kEvery && !item.member->optional && item.locals.empty() &&
         world.entities[entity].kind == Entity::Kind::kPart;
}

void form_cohorts(World& world, std::vector<int>& rung) {
  if (rung.size() < kLeastCohort) return;
  std::map<std::tuple<const Member*, double, double, std::int64_t>, std::vector<int>> kinds;
  for (const int reader : rung) {
    const Reader& record = world.readers[reader];
    const Layout::Item& item = world.entities[record.entity].layout->items[record.item];
    if (record.leader == kNone && !record.stale && can_have_cohort(world, record.entity, item))
      kinds[{item.member, record.value, record.began, record.count}].push_back(reader);
  }
  for (auto& [kind, alike] : kinds) {
    if (alike.size() >= kLeastCohort) form_cohort(world, alike);
  }
  std::erase_if(rung, [&](int reader) { return !world.readers[reader].rung; });
}

void dissolve_cohort(World& world, int reader) {
  const int first = world.readers[reader].leader;
  if (first == kNone) return;
  Reader& leader = world.readers.edit(first);
  leader.leader = kNone;
  leader.numbers.clear();
  for (const int id : std::exchange(leader.cells, {})) {
    if (id == first) continue;
    Reader& follower = world.readers.edit(id);
    follower.leader = kNone;
    follower.count = leader.count;
    follower.rung = leader.rung;
    if (leader.rung) {
      world.agenda.alert.push_back(id);
    } else if (leader.due < kInfinity) {
      set_due(world, id, leader.due);
    } else {
      mark_stale(world, id);
    }
  }
}

Cohort cohort_led_by(const World& world, int reader) {
  const Reader& record = world.readers[reader];
  return record.leader == reader ? Cohort{record.cells, record.numbers} : Cohort{};
}

Cohort merged(std::vector<Cohort> cohorts) {
  if (cohorts.size() == 1) return std::move(cohorts.front());
  std::vector<std::pair<double, int>> runs;
  for (const Cohort& cohort : cohorts) {
    for (std::size_t i = 0; i < cohort.parts.size(); ++i) runs.emplace_back(cohort.parts[i], cohort.readers[i]);
  }
  std::ranges::sort(runs);
  Cohort all;
  for (const auto& [part, reader] : runs) {
    all.parts.push_back(part);
    all.readers.push_back(reader);
  }
  return all;
}

}  // namespace isqs
