#include "world/slides.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "solver/boundary.hpp"
#include "world/conditions.hpp"
#include "world/failure.hpp"
#include "world/grips.hpp"
#include "world/handover.hpp"
#include "world/islands.hpp"
#include "world/options.hpp"
#include "world/readers.hpp"
#include "world/rests.hpp"

namespace isqs {
namespace {

// The second turn is the first sign of chatter. If no slide comes of it, other things may have to settle first.
constexpr int kFirstTry = 2;
constexpr int kTurnsBetweenTries = 4;
// How many tolerances a state may differ by between the sides.
constexpr double kSameState = 10;

bool is_held(const World& world, int watch) {
  const Reader& record = world.readers[watch];
  return record.kind == Reader::Kind::kWatch && record.item != kNone && record.watch.grip != Grip::kResting;
}

/// The same for the same equations with the same coefficients, however they are numbered.
std::uint64_t fingerprint(const World& world, int island) {
  const Assembly& assembly = *world.islands[island].assembly;
  std::uint64_t sum = 0;
  for (const Batch& batch : assembly.system->equations) {
    for (int lane = 0; lane < batch.count; ++lane) {
      std::uint64_t key = std::bit_cast<std::uintptr_t>(batch.kernel.get());
      for (int known = 0; known < batch.kernel->knowns(); ++known) {
        const double value = world.cells[assembly.knowns[batch.first_known + known * batch.count + lane]].value();
        key = std::rotl(key * 0x9e3779b97f4a7c15, 29) ^ std::bit_cast<std::uint64_t>(value + 0.0);
      }
      sum += std::rotl(key * 0x9e3779b97f4a7c15, 29);
    }
  }
  return sum;
}

/// Names a variable, or an expression under `der`, whatever its column.
using Identity = std::pair<int, std::string>;

Identity identity_of(const World& world, const Assembly::Column& column) {
  if (column.cell != kNone) return {column.cell, ""};
  return {column.body, world.readers[column.body].lowered->expressions[column.expression]};
}

std::map<Identity, int> columns_of(const World& world, const Assembly& assembly) {
  std::map<Identity, int> columns;
  for (int i = 0; i < std::ssize(assembly.columns); ++i) columns[identity_of(world, assembly.columns[i])] = i;
  for (const auto& [cell, column] : assembly.cells) columns[{cell, ""}] = column;
  return columns;
}

/// Those of the islands that are still there and running, once each.
std::set<int> running(const World& world, const std::vector<int>& islands) {
  std::set<int> found;
  for (const int island : islands) {
    const IslandRecord& record = world.islands[island];
    if (record.solver && world.schedule.find({record.solver->end(), island}) != nullptr) found.insert(island);
  }
  return found;
}

}  // namespace

/// What a trial finds on the far side.
struct Slides::Survey {
  FarSide side;
  double heading = 0;
  std::set<double> parts;                  ///< Whose equations it has.
  std::set<std::pair<int, double>> reads;  ///< The cells that decide it, with their owners.
  std::uint64_t on_return = 0;             ///< The fingerprint after crossing back.
};

void put_off_slides(World& world, const Assembly& assembly, std::vector<Watch>& watches) {
  const std::size_t waiting = world.agenda.sliding.size();
  std::ranges::copy_if(assembly.watches, std::back_inserter(world.agenda.sliding),
                       [&](int watch) { return is_held(world, watch); });
  if (world.agenda.sliding.size() == waiting) return;
  for (Watch& watch : watches) {
    if (watch.grip == Grip::kFree) watch.grip = Grip::kKept;
  }
}

bool Slides::can_stay(int watch, double side) {
  const Transaction trial(world_);
  set_side(world_, watch, side);
  refresh_();
  return std::ranges::none_of(readers_of_side(world_, watch), [this](int reader) {
    return world_.readers[reader].kind == Reader::Kind::kTransition && !is_optional(world_, reader) &&
           is_due(world_, reader);
  });
}

void Slides::note_turns(const std::vector<int>& watches) {
  for (const int watch : watches) {
    if (!is_at_boundary(world_, watch) || world_.readers[watch].item != kNone) continue;
    const int turns = ++turns_[key_of(*world_.readers[watch].lowered, WatchKind::kSign)];
    const double side = -world_.readers[watch].watch.side;
    if (turns % kTurnsBetweenTries != kFirstTry || !can_stay(watch, side)) continue;
    close_grip(world_, add_grip(world_, watch), Grip::kSliding, side);
  }
}

// Gives the islands that the crossing changes.
std::set<int> Slides::cross(int watch, double side, Survey& survey) {
  set_side(world_, watch, side);
  Trial trial = trial_();
  std::set<int> islands = running(world_, trial.islands);
  for (const int island : islands) {
    for (const int member : world_.islands[island].assembly->members) list_reads(world_, member, trial.reads);
  }
  for (const int id : trial.reads) {
    const Cell& cell = world_.cells[id];
    if (cell.owner != kNone && !cell.has(Cell::kSolved))
      survey.reads.emplace(id, world_.entities[cell.owner].reference);
  }
  return islands;
}

// False if the far side is no part of a chatter: it cannot be solved, or it sets a state.
bool Slides::look_across(int watch, Survey& survey) try {
  const int near_island = world_.readers[watch].island;
  const Watch near = world_.readers[watch].watch;
  const Transaction trial(world_);
  halt(world_, near_island);
  const std::map<Identity, int> near_columns = columns_of(world_, *world_.islands[near_island].assembly);
  const std::vector<Unknown> near_values = start_of(world_, near_island).unknowns;
  const std::shared_ptr<const Island> near_solver = world_.islands[near_island].solver;

  const std::set<int> islands = cross(watch, -near.side, survey);
  if (!is_held(world_, watch) || world_.readers[watch].watch.grip != Grip::kSliding) return false;
  survey.heading = world_.readers[watch].watch.heading;
  survey.side.grazes = near.grazes && world_.readers[watch].watch.grazes;
  for (const int island : islands) {
    halt(world_, island);
    const Assembly& assembly = *world_.islands[island].assembly;
    FarSide::Piece& piece = survey.side.pieces.emplace_back(FarSide::Piece{.start = start_of(world_, island)});
    for (int column = 0; column < std::ssize(assembly.columns); ++column) {
      const auto found = near_columns.find(identity_of(world_, assembly.columns[column]));
      piece.counterparts.push_back(found == near_columns.end() ? kNone : found->second);
      if (found == near_columns.end() || world_.islands[island].solver->order(column) == 0) continue;
      const double change = piece.start.unknowns[column].values[0] - near_values[found->second].values[0];
      const double allowed = std::max(near_solver->allowance(found->second, world_.time),
                                      world_.islands[island].solver->allowance(column, world_.time));
      if (std::fabs(change) > kSameState * allowed) return false;
    }
    for (const int member : assembly.members) {
      if (world_.readers[member].kind != Reader::Kind::kBody) continue;
      survey.parts.insert(world_.entities[world_.readers[member].entity].reference);
    }
  }
  for (const int island : cross(watch, near.side, survey)) survey.on_return += fingerprint(world_, island);
  return true;
} catch (const Failure&) {
  return false;
}

// All that the crossing changes must be in one island. True if that takes a new assembly.
bool Slides::tie(int watch, const Survey& survey) {
  const int island = world_.readers[watch].island;
  bool any_tied = false;
  for (const double part : survey.parts) {
    const int entity = entity_of(world_, part);
    const int body = entity == kNone ? kNone : world_.entities[entity].body;
    if (body == kNone || world_.readers[body].island == kNone || world_.readers[body].island == island) continue;
    rewire(world_, island);
    world_.readers.edit(watch).numbers.push_back(part);
    any_tied = true;
  }
  return any_tied;
}

void Slides::let_go(int watch, double side) {
  opened_.push_back(world_.readers[watch].item);
  open_grip(world_, opened_.back());
  set_side(world_, watch, side);
}

// Chatter that is no slide may come of switching a little early. Then it ends once the boundary is truly crossed.
void Slides::give_up(int watch) {
  let_go(watch, world_.readers[watch].watch.side);
  if (turns_[key_of(*world_.readers[watch].lowered, WatchKind::kSign)] > kFirstTry) {
    world_.readers.edit(watch).watch.grip = Grip::kWaiting;
  }
}

void Slides::slide(int island) {
  const std::shared_ptr<const Assembly> assembly = world_.islands[island].assembly;
  std::vector<int> held;
  std::ranges::copy_if(assembly->watches, std::back_inserter(held),
                       [this](int watch) { return is_held(world_, watch); });
  for (const int watch : held) read_too(world_, world_.readers[watch].item, {});

  std::vector<FarSide> sides;
  std::vector<double> passing;  ///< The side that each heads to from both sides, or 0.
  for (const int watch : held) {
    const Watch near = world_.readers[watch].watch;
    Survey survey;
    if (near.grip != Grip::kSliding || !look_across(watch, survey)) return give_up(watch);
    if (tie(watch, survey)) return;
    const bool repels = near.heading == near.side && survey.heading == -near.side;
    if (repels) return let_go(watch, near.side);
    if (survey.on_return != fingerprint(world_, island)) return give_up(watch);
    passing.push_back(near.heading == survey.heading ? near.heading : 0);
    if (held.size() == 1 && passing.back() != 0) return let_go(watch, passing.back());

    std::vector<int> reads;
    for (const auto& [cell, owner] : survey.reads) {
      if (entity_of(world_, owner) != kNone) reads.push_back(cell);
    }
    read_too(world_, world_.readers[watch].item, std::move(reads));
    survey.side.watch = static_cast<int>(std::ranges::find(assembly->watches, watch) - assembly->watches.begin());
    sides.push_back(std::move(survey.side));
  }

  halt(world_, island);
  const Restarted restarted(
      world_, with_rests(world_, island, sliding(start_of(world_, island), sides, world_.library->kernels())));
  if (!restarted.solver || !restarted.upheaval.jumps.empty()) {
    const std::size_t i = std::ranges::find_if(passing, [](double side) { return side != 0; }) - passing.begin();
    if (i < held.size()) return let_go(held[i], passing[i]);
    if (!restarted.solver) return give_up(held.back());
  }
  if (end_broken_rests(world_, island, restarted)) return;
  std::vector<double> shares(held.size());
  for (int i = 0; i < std::ssize(held); ++i) {
    shares[i] = restarted.solver->value(assembly->system->columns + i, 0, world_.time);
  }
  const auto worst = std::ranges::max_element(shares, {}, [](double share) { return std::fabs(share - 0.5); });
  if (std::fabs(*worst - 0.5) > 0.5 + kShareMargin / 2 * world_.tolerance) {
    const int watch = held[worst - shares.begin()];
    return let_go(watch, (*worst < 0 ? 1 : -1) * world_.readers[watch].watch.side);
  }
  std::erase(world_.agenda.halted, island);
  resume(world_, island, restarted.solver);
}

bool Slides::begin() {
  std::set<int> islands;
  for (const int watch : std::exchange(world_.agenda.sliding, {})) {
    if (is_held(world_, watch)) islands.insert(world_.readers[watch].island);
  }
  for (const int island : islands) {
    // A trial needs a world with nothing else to do.
    if (is_solved(world_) && world_.agenda.stale.empty()) {
      slide(island);
    } else {
      std::ranges::copy(world_.islands[island].assembly->watches, std::back_inserter(world_.agenda.sliding));
    }
  }
  if (!islands.empty()) return true;
  for (const int grip : opened_) {
    if (is_grip(world_, grip)) remove_grip(world_, grip);
  }
  return !std::exchange(opened_, {}).empty();
}

}  // namespace isqs
