#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "language/program.hpp"
#include "proof/form.hpp"

namespace isqs::proof {

/// A script, a started action, or a branch of a `together` or `race`.
struct Task {
  /// A block under way.
  struct Level {
    const Block* block = nullptr;
    std::size_t next = 0;
    int depth = 0;                    ///< Of calls.
    int locals = 0;                   ///< The first slot of those that it names.
    const Statement* call = nullptr;  ///< If it is an action's body or `ensures`.
    bool looping = false;             ///< Its next statement is a `for` that has begun.
    std::vector<Rational> turns;      ///< What that has yet to run over.
  };

  int id = 0;
  int parent = -1;  ///< Of a branch.
  std::vector<Level> levels;
  bool waiting = false;  ///< In its next statement.
  bool reached = false;  ///< What it waits for has come about.
  int driven = -1;       ///< The slot that it ramps or holds.

  const Statement& statement() const { return (*levels.back().block)[levels.back().next]; }
};

/// A world between two steps, with a form for each of its numbers.
struct State {
  /// What the next step begins with.
  enum class Cue : std::uint8_t { kStart, kArrival, kOption, kStatement, kNothing };

  Cue cue = Cue::kStart;
  int option = 0;  ///< The slot of the `may` that is taken.
  std::map<int, Form> values;
  std::vector<int> processes;  ///< The active ones, oldest first.
  std::set<int> idle;          ///< The slots of transitions that have held while their target was in force.
  std::vector<Task> tasks;     ///< In the order of their turns. Branches come just before their parent.
  std::size_t turn = 0;
  std::vector<int> starters;  ///< Tasks that go on once the one that they have started waits.
  bool watched = false;       ///< The setup has first waited, so properties count.
  std::size_t stage = 0;      ///< Of the plot.
};

/// The same for two states just if they differ in nothing but forms that are not constant.
std::string location_of(const State& state);

}  // namespace isqs::proof
