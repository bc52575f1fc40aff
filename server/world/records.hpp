#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "solver/system.hpp"
#include "solver/watch.hpp"
#include "world/layout.hpp"
#include "world/value.hpp"

namespace isqs {

class Island;
struct Spot;

constexpr int kNone = -1;

/// One number of the world: a variable, a parameter, the mode in force, the side of a comparison. Whatever depends
/// on the world depends on cells, and so can be told when it is out of date.
struct Cell {
  enum Flag : std::uint16_t {
    kSolved = 1U << 0U,            ///< A variable, total, potential or flow.
    kLive = 1U << 1U,              ///< Solved for now: its part is present and its mode is in force.
    kPinned = 1U << 2U,            ///< Read from outside its part's equations, and so never eliminated.
    kGiven = 1U << 3U,             ///< It has a start value or guess.
    kNew = 1U << 4U,               ///< Started or assigned since it was last solved, so that a jump is no event.
    kKnown = 1U << 5U,             ///< It has been solved at least once.
    kState = 1U << 6U,             ///< It stood under `der` when it was last solved.
    kMoving = 1U << 7U,            ///< An input that is ramped, or follows something continuous.
    kUnset = 1U << 8U,             ///< Its part is still being made.
    kDecidesStructure = 1U << 9U,  ///< A parameter that shaped its part.
    kPreset = 1U << 10U,           ///< Declared in a mode, and given a value for its first entry.
    kSized = 1U << 11U,            ///< Its start value is not zero, so it needs no peers to tell its size.
    kSampled = 1U << 12U,          ///< A discrete whose last change is noted in its `values`: see `history.hpp`.
  };

  /// It and its derivatives. While its island runs, these are the values at the last restart.
  std::array<double, kHighestOrder> values{};
  double scale = 0;
  double nominal = 0;
  double before = 0;         ///< For `pre`.
  std::int64_t instant = 0;  ///< The one that `before` belongs to.
  const Member* declaration = nullptr;
  int owner = kNone;   ///< The part or process, also for a port's cell.
  int offset = 0;      ///< Among the owner's cells.
  int column = kNone;  ///< In its island; or -2 - n for the nth unknown that its owner's kernel eliminates.
  int driver = kNone;  ///< The reader that sets it: a binding, ramp, hold or watch.
  int first_edge = kNone;
  std::uint16_t flags = 0;

  double value() const { return values[0]; }
  bool has(Flag flag) const { return (flags & flag) != 0; }
};

/// Says that a reader depends on a cell.
struct Edge {
  int cell = kNone;
  int reader = kNone;
  int previous = kNone;  ///< Among the cell's.
  int next = kNone;
  int next_of_reader = kNone;
  bool structural = false;  ///< The value is built into the reader, rather than passed to its kernel.
};

/// One side of a port: twice the port, and 1 more for the side within its part.
using Terminal = int;

/// A part, port or process instance. The scenario is entity 0.
struct Entity {
  enum class Kind : std::uint8_t { kFree, kPart, kPort, kProcess };

  Kind kind = Kind::kFree;
  double reference = 0;  ///< The number that stands for it in values. No other entity ever has the same.
  int parent = kNone;
  std::string name;
  std::shared_ptr<const Layout> layout;
  std::vector<int> cells;
  std::vector<int> children;
  int body = kNone;
  std::vector<int> bindings;
  const Member* declaration = nullptr;
  std::string label;  ///< Of a part that a statement added; of a process, its participants' names.
  bool removed = false;
  std::shared_ptr<const Spot> spot;  ///< Of a part that a statement added and placed.

  // A process.
  std::vector<double> participants;
  double since = 0;  ///< When it started; for a part, when it was removed.

  // A port.
  std::array<int, 2> junctions{kNone, kNone};
  int links = 0;           ///< Connections to it that modes and branches have made.
  bool passed_on = false;  ///< Connected inside its part for good.
  bool away = false;
  std::vector<std::pair<double, int>> former;  ///< Some ports, with their sides, of the junction that it last left.
};

struct Junction {
  std::vector<Terminal> terminals;
  int lost = 0;  ///< How many more ports it has lost than regained.
};

/// A fragment compiled, and the cells that it stands for.
struct Lowered {
  /// What a kernel's term is added to: a junction's sum for one flow, or a total.
  struct Sum {
    int child = kNone;  ///< The port, among the entity's children.
    int side = 0;
    int cell = 0;                     ///< The flow's offset in its port, or the total's cell.
    const Member* initial = nullptr;  ///< Set if it is no sum after all, but an initial equation.

    bool operator==(const Sum&) const = default;
  };

  std::shared_ptr<const Kernel> kernel;
  bool relative = false;      ///< Cells are offsets into the entity's, so that like parts share this.
  std::vector<int> unknowns;  ///< Or -1 - n for the nth state that stands for an expression under `der`.
  std::vector<int> knowns;
  std::vector<Sum> sums;
  std::vector<const Member*> sources;  ///< For each of the fragment's equations.
  std::vector<std::string> expressions;
  std::vector<std::vector<Terminal>> links;
  int written = 0;  ///< Equations, with one for each port's potential or flow.
};

/// Anything that stands in force and depends on cells or on time.
struct Reader {
  enum class Kind : std::uint8_t {
    kFree,
    kBody,     ///< The equations of a part or process.
    kWatch,    ///< A comparison of continuous values. `cells` holds its side; `numbers`, parts to share an island with.
    kBinding,  ///< Keeps a derived parameter or following input, in `cells`, up to date.
    kRamp,     ///< `cells` holds the targets, then where each comes from and goes to, then the two times.
    kHold,     ///< `cells` holds the targets; `numbers`, what they go back to.
    kRules,
    kBranch,
    kTransition,
    kInvariant,
    kWhen,
    kEvery,  ///< The leader of a cohort has all its readers in `cells`, and their parts in `numbers`.
    kOn,
    kGoal,
    kLandmark,   ///< Landmark `count` of the declaration `item`.
    kCandidate,  ///< A process with participants `numbers`, which is active if `entity` is set.
    kWait,       ///< A running action waits for `expression`, or for `due`.
    /// Keeps the one watch that it holds on its boundary; that watch's `item` is this reader. For a rest, `cells` holds
    /// the states that it pushes, `numbers` how much, and `value` the sense of the push.
    kGrip,
  };

  /// How a wait, ramp or hold ended.
  enum class End : std::uint8_t { kNotYet, kReached, kOverridden, kPartRemoved };

  Kind kind = Kind::kFree;
  End end = End::kNotYet;
  bool stale = false;
  bool asleep = false;   ///< Its part is removed.
  bool tainted = false;  ///< A continuous value enters it, so it counts only on solved values.
  bool rung = false;     ///< Its time has come.
  int entity = kNone;
  int item = kNone;
  int island = kNone;
  int leader = kNone;  ///< Of its cohort.
  int first_edge = kNone;
  double value = 0;  ///< What its condition comes to.
  double acted = 0;  ///< What it came to when it was last acted on.
  double began = 0;
  double due = kInfinity;
  double paused = kInfinity;  ///< When it was due before its part was removed.
  std::int64_t count = 0;     ///< Of an `every`, its next turn; of a watch, its users.
  std::vector<int> watches;
  std::vector<int> cells;
  std::vector<double> numbers;
  Watch watch;
  std::shared_ptr<const Lowered> lowered;
  const Definition* process = nullptr;
  const Expression* expression = nullptr;
  std::shared_ptr<const Frame> frame;
};

/// How an island's rows and columns stand for the world's cells.
struct Assembly {
  struct Lanes {
    std::vector<int> bodies;
    std::vector<int> eliminated;  ///< Cells, in the order of the kernel's outputs.
  };
  struct Column {
    int cell = kNone;  ///< The variable that it is, or else the first of the potentials.
    int peers = 0;
    int body = kNone;  ///< Where there is no cell: the body, and which of its expressions under `der` this is.
    int expression = 0;
  };

  std::shared_ptr<const System> system;
  std::vector<int> members;  ///< Bodies and watches.
  std::vector<Lanes> batches;
  std::vector<int> watches;
  std::vector<int> knowns;
  std::vector<Column> columns;
  std::vector<std::pair<int, int>> cells;  ///< With their columns.
  int written = 0;
};

struct IslandRecord {
  std::shared_ptr<const Assembly> assembly;
  std::shared_ptr<Island> solver;  ///< Forks and marks share it until one of them steps it.
  bool halted = false;             ///< Its values are in their cells, and it waits to restart.
  bool rewired = false;
};

/// The facts of one relation, each with what supports it.
struct Facts {
  using Tuple = std::vector<double>;
  struct Support {
    const Rule* rule = nullptr;  ///< Null for a fact that was told.
    std::vector<std::pair<const Relation*, Tuple>> premises;
  };

  std::map<Tuple, Support> tuples;
  bool tainted = false;
};

}  // namespace isqs
