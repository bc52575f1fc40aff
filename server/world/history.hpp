#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "world/world.hpp"

namespace isqs {

// The last change to each discrete thing, with what brought it about. That is bounded, and it is enough: a replay to
// an earlier time has the changes that were the last then.

/// A running action, within those that wait for it.
struct Call {
  std::string text;  ///< `close(inlet)`
  const Action* action = nullptr;
  double time = 0;
  std::shared_ptr<const Call> caller;
  std::shared_ptr<const Script> source;  ///< Keeps a taught action alive.
};

/// A cell as a condition found it.
struct Premise {
  int cell = kNone;
  double owner = 0;  ///< The reference of its part; 0 for a cell of the whole world.
  double value = 0;
  std::shared_ptr<const Change> last;
};

/// Somebody's statement, or a member whose time or condition has come.
struct Occasion {
  std::string runner;
  std::string statement;
  std::shared_ptr<const Call> call;

  const Member* member = nullptr;         ///< Null for a statement, a process or a binding.
  const Expression* condition = nullptr;  ///< Or what a binding follows.
  bool held = true;
  double owner = 0;  ///< The reference of the part whose condition it is.
  std::vector<Value> locals;
  std::vector<Premise> premises;
  int depth = 0;  ///< Of the occasions behind it.
};

struct Change {
  double time = 0;
  double until = 0;         ///< Later, for a ramp.
  std::int64_t serial = 0;  ///< How many changes came before it.
  double owner = 0;
  double before = 0;
  double after = 0;
  std::shared_ptr<const Occasion> occasion;
};

/// Puts the changes that are made while it lasts down to an occasion. With none, they are not noted.
class Because {
 public:
  Because(World& world, std::shared_ptr<const Occasion> occasion)
      : world_(world),
        outer_(std::exchange(world.occasion, std::move(occasion))),
        heeded_(std::exchange(world.heeded, {})) {}
  Because(const Because&) = delete;
  Because& operator=(const Because&) = delete;
  ~Because() {
    world_.occasion = std::move(outer_);
    world_.heeded = std::move(heeded_);
  }

 private:
  World& world_;
  std::shared_ptr<const Occasion> outer_;
  std::vector<int> heeded_;
};

/// Gives the value of `evaluate`, and has the cells that it reads count among the premises of the next changes.
template <class Evaluate>
auto heeding(World& world, Evaluate evaluate) {
  struct Stop {
    World& world;
    ~Stop() { world.heeding = false; }
  };
  const Stop stop{world};
  world.heeding = world.occasion != nullptr;
  return evaluate();
}

/// A reader's condition or time, with all that it reads now.
std::shared_ptr<const Occasion> occasion_of(const World& world, int reader);

void note_change(World& world, int cell, double before, double after, double until = 0);
/// Of what has no cell that outlasts it.
void note_change(World& world, const std::string& key, double after);
/// Sets a discrete for the `every` block at `item`, and notes that with no premises and at no cost: a discrete has no
/// derivatives, so their places hold the note. Its readers have yet to be told.
inline void set_sample(World& world, int cell, double value, int item) {
  Cell& record = world.cells.edit(cell);
  if (std::exchange(record.instant, world.instant) != world.instant) record.before = record.value();
  record.values = {value, world.time, static_cast<double>(world.agenda.changes++), static_cast<double>(item)};
  record.flags |= Cell::kSampled;
}
/// Null if the cell has not changed since its part was made.
std::shared_ptr<const Change> last_change(const World& world, int cell);

/// `start Leak(pipe.a)`, `emit alarm()`
std::string key_of(EventKind kind, const std::string& name, const std::string& subject);
std::string key_of(const Relation& relation, const Facts::Tuple& arguments);

}  // namespace isqs
