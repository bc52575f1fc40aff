#include "world/rests.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "solver/boundary.hpp"
#include "world/failure.hpp"
#include "world/grips.hpp"
#include "world/handover.hpp"
#include "world/islands.hpp"
#include "world/readers.hpp"

namespace isqs {
namespace {

// A block is probed with this share of a state's size, and its response is trusted to the second.
constexpr double kProbe = 1e-3;
constexpr double kProbeError = 1e-6;

/// The grips of the island's rests.
std::vector<int> rests_on(const World& world, int island) {
  std::vector<int> grips;
  for (const int watch : world.islands[island].assembly->watches) {
    if (world.readers[watch].watch.grip == Grip::kResting) grips.push_back(world.readers[watch].item);
  }
  return grips;
}

int island_of_cell(const World& world, int cell) {
  const int body = world.entities[world.cells[cell].owner].body;
  return body == kNone || world.cells[cell].column < 0 ? kNone : world.readers[body].island;
}

bool has_jumped(const World& world, int grip, const Restarted& restarted) {
  const auto jumped = [&](int cell) {
    return std::ranges::count(restarted.upheaval.jumps, world.cells[cell].column, &StateJump::column) > 0;
  };
  return std::ranges::any_of(world.readers[grip].cells, jumped) ||
         std::ranges::any_of(world.readers[watch_of(world, grip)].lowered->unknowns, jumped);
}

double sense_of_push(const Restarted& restarted, std::size_t rest, std::size_t rests) {
  const std::vector<Watch> watches = restarted.solver->watches_at(-kInfinity);
  return watches[watches.size() - rests + rest].side;
}

}  // namespace

Island::Start with_rests(const World& world, int island, Island::Start start) {
  const std::vector<int>& watches = world.islands[island].assembly->watches;
  std::vector<Rest> rests;
  for (const int grip : rests_on(world, island)) {
    const Reader& record = world.readers[grip];
    Rest& rest = rests.emplace_back(Rest{.sense = record.value});
    rest.watch = static_cast<int>(std::ranges::find(watches, watch_of(world, grip)) - watches.begin());
    for (std::size_t i = 0; i < record.cells.size(); ++i) {
      const int cell = record.cells[i];
      if (island_of_cell(world, cell) == island) rest.direction[world.cells[cell].column] = record.numbers[i];
    }
  }
  return rests.empty() ? std::move(start) : resting(std::move(start), rests, world.library->kernels());
}

bool end_broken_rests(World& world, int island, const Restarted& restarted) {
  const std::vector<int> grips = rests_on(world, island);
  bool any_ended = false;
  for (std::size_t i = 0; i < grips.size(); ++i) {
    const bool holds = restarted.solver && !has_jumped(world, grips[i], restarted) &&
                       sense_of_push(restarted, i, grips.size()) != -world.readers[grips[i]].value;
    if (holds) continue;
    // The grip may be the watch's last reader, and the island must keep its members until it has restarted.
    open_grip(world, grips[i]);
    mark_stale(world, grips[i]);
    any_ended = true;
  }
  return any_ended;
}

// A block with no crossing of its own, as in a process that has just started, goes with the last one acted on.
int Strikes::find_crossing(int reader) {
  const auto is_struck = [this](int watch) {
    const Reader& record = world_.readers[watch];
    return is_at_boundary(world_, watch) && record.item == kNone && record.watch.side != 0 &&
           record.lowered->kernel->highest_order() == 0;
  };
  const auto among = [&](int owner) {
    const std::vector<int>& watches = world_.readers[owner].watches;
    const auto struck = std::ranges::find_if(watches, is_struck);
    return struck == watches.end() ? kNone : *struck;
  };
  if (among(reader) != kNone) crossed_ = reader;
  return crossed_ == kNone ? kNone : among(crossed_);
}

void Strikes::follow(int reader, const std::function<void(const BlockRunner&)>& act) {
  const int watch = find_crossing(reader);
  if (watch == kNone) return act(run_);

  Strike strike{.entity = world_.readers[crossed_].entity,
                .item = world_.readers[crossed_].item,
                .inward = world_.readers[watch].watch.side};
  strike.grip = add_grip(world_, watch);
  act([&](const Block& block, Frame frame) {
    world_.agenda.assigned.clear();
    run_(block, frame);
    if (!world_.agenda.assigned.empty()) strike.blocks.emplace_back(&block, std::move(frame));
    for (const auto& [cell, before] : world_.agenda.assigned) {
      if (std::ranges::count(strike.cells, cell) > 0) continue;
      strike.cells.push_back(cell);
      strike.before.push_back(before);
    }
  });
  if (strike.cells.empty()) return remove_grip(world_, strike.grip);
  for (const int cell : strike.cells) strike.after.push_back(world_.cells[cell].value());
  // Whichever side of the boundary rounding has left it on, only its heading counts now.
  halt(world_, world_.readers[watch].island);
  world_.readers.edit(watch).watch.side = std::numeric_limits<double>::quiet_NaN();
  read_too(world_, strike.grip, strike.cells);
  strikes_.push_back(std::move(strike));
}

// How the blocks would have changed the states, had one of them been larger by an amount.
std::vector<double> Strikes::replay(const Strike& strike, std::size_t moved, double amount) {
  const Transaction trial(world_);
  std::vector<double> changes = strike.before;
  changes[moved] += amount;
  for (const int cell : strike.cells) halt_at_cell(world_, cell);
  for (std::size_t i = 0; i < changes.size(); ++i) {
    Cell& record = edit_value(world_, strike.cells[i]);
    record.before = record.values[0] = changes[i];
  }
  try {
    for (const auto& [block, frame] : strike.blocks) run_(*block, frame);
  } catch (const Failure&) {
    return std::vector<double>(changes.size(), std::numeric_limits<double>::quiet_NaN());
  }
  for (std::size_t i = 0; i < changes.size(); ++i) changes[i] = world_.cells[strike.cells[i]].value() - changes[i];
  return changes;
}

// What the blocks have just done says little: it may be nothing at all, or mostly the friction of a bounce. Their
// response to each state shows which states they push together, and whether enough to stop an approach.
std::vector<std::vector<double>> Strikes::directions(const Strike& strike) {
  const std::size_t count = strike.cells.size();
  const std::vector<double> usual = replay(strike, 0, 0);
  std::vector<std::vector<double>> responses(count, std::vector<double>(count));
  for (std::size_t moved = 0; moved < count; ++moved) {
    const double size = std::max(std::fabs(strike.before[moved]), world_.cells[strike.cells[moved]].scale);
    for (const double way : {1, -1}) {
      const double amount = way * kProbe * (size > 0 ? size : 1);
      std::vector<double> response = replay(strike, moved, amount);
      for (std::size_t i = 0; i < count; ++i) response[i] = (response[i] - usual[i]) / amount;
      if (response[moved] < responses[moved][moved]) responses[moved] = std::move(response);
    }
  }
  std::vector<std::vector<double>> found;
  const std::vector<int>& compared = world_.readers[watch_of(world_, strike.grip)].lowered->unknowns;
  // A block that sets both a speed and the compared position is stopped by the speed.
  for (const bool is_compared : {false, true}) {
    for (std::size_t moved = 0; moved < count; ++moved) {
      double trace = 0;
      for (std::size_t i = 0; i < count; ++i) trace += responses[moved][i] != 0 ? responses[i][i] : 0;
      if (trace <= kProbeError - 1 && is_compared == (std::ranges::count(compared, strike.cells[moved]) > 0)) {
        found.push_back(responses[moved]);
      }
    }
  }
  return found;
}

bool Strikes::begin_rest(const Strike& strike, const std::vector<double>& direction, bool grazes) {
  Transaction transaction(world_);
  const int island = world_.readers[watch_of(world_, strike.grip)].island;
  close_grip(world_, strike.grip, Grip::kResting, 0);
  Event event{.kind = EventKind::kZeno};
  for (std::size_t i = 0; i < direction.size(); ++i) {
    if (direction[i] == 0) continue;
    Reader& grip = world_.readers.edit(strike.grip);
    grip.cells.push_back(strike.cells[i]);
    grip.numbers.push_back(direction[i]);
  }
  const Restarted restarted(world_, with_rests(world_, island, start_of(world_, island)));
  if (!restarted.solver || (!grazes && !restarted.upheaval.jumps.empty())) return false;
  const std::vector<int> grips = rests_on(world_, island);
  const double sense = sense_of_push(restarted, std::ranges::find(grips, strike.grip) - grips.begin(), grips.size());
  if (sense == 0) return false;
  world_.readers.edit(strike.grip).value = sense;

  keep_values(world_, *world_.islands[island].assembly, *restarted.solver);
  for (std::size_t i = 0; i < direction.size(); ++i) {
    if (direction[i] == 0) continue;
    event.jumps.push_back(
        {path_of_cell(world_, strike.cells[i]), strike.after[i], world_.cells[strike.cells[i]].value()});
    event.subject += (event.subject.empty() ? "" : ", ") + event.jumps.back().variable;
  }
  announce(world_, std::move(event));
  transaction.keep();
  return true;
}

bool Strikes::begin_rest(const Strike& strike) {
  const int watch = watch_of(world_, strike.grip);
  const Watch state = world_.readers[watch].watch;
  if (!is_at_boundary(world_, watch) || world_.readers[watch].item != kNone || state.heading != strike.inward)
    return false;
  std::vector<std::vector<double>> candidates = directions(strike);
  if (state.grazes && candidates.empty()) {
    // The blocks work from computed values, which do not answer a probe. What they did is all there is to go by.
    std::vector<double>& change = candidates.emplace_back(strike.after);
    for (std::size_t i = 0; i < change.size(); ++i) change[i] -= strike.before[i];
  }
  if (std::ranges::none_of(candidates,
                           [&](const auto& direction) { return begin_rest(strike, direction, state.grazes); })) {
    return false;
  }
  // The two sides are equal now. But a condition such as `height <= 0` must be ready to become true again.
  refresh_();
  if (!is_grip(world_, strike.grip)) return true;
  for (const int reader : readers_of_side(world_, watch)) {
    const Reader& record = world_.readers[reader];
    if (record.entity == strike.entity && record.item == strike.item && record.value != 0)
      set_side(world_, watch, -strike.inward);
  }
  return true;
}

bool Strikes::begin_rests() {
  crossed_ = kNone;
  if (strikes_.empty()) return false;
  // One at a time, since a rest leaves its island to be solved again.
  while (!strikes_.empty() && is_solved(world_)) {
    const Strike strike = std::move(strikes_.front());
    strikes_.erase(strikes_.begin());
    if (is_grip(world_, strike.grip) && !begin_rest(strike)) remove_grip(world_, strike.grip);
  }
  return true;
}

}  // namespace isqs
