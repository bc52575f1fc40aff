#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "world/event.hpp"
#include "world/journal.hpp"
#include "world/library.hpp"
#include "world/records.hpp"
#include "world/shortcuts.hpp"

namespace isqs {

class Builder;
struct Change;
struct Choices;
struct Draw;
struct Occasion;

constexpr int kScenario = 0;

/// An event that `on` blocks have yet to hear of.
struct Notice {
  EventKind kind = EventKind::kEmit;
  std::string name;
  std::vector<Value> subjects;
};

/// An action or order that a statement in an atomic block asks for, once the block has stood.
struct Launch {
  const Action* action = nullptr;
  std::vector<Value> arguments;
  std::string runner;
  double actor = 0;
  const Statement* order = nullptr;  ///< Or a dismissal. The `actor` is its agent.
  std::shared_ptr<const Frame> frame;
  double priority = 0;
};

/// What is left to do before the world is settled, and its few lone values. A mark keeps a copy.
struct Agenda {
  std::vector<int> stale;                        ///< Readers to evaluate again.
  std::vector<int> stale_bodies;                 ///< Likewise, but only once the discrete changes are done.
  std::vector<int> alert;                        ///< Readers that may have something to do.
  std::vector<int> homeless;                     ///< Bodies and watches that need an island.
  std::vector<int> halted;                       ///< Islands.
  std::vector<int> after_instant;                ///< Readers that used `pre`.
  std::vector<int> restarted;                    ///< Islands, in the last round.
  std::vector<int> turned;                       ///< Watches whose side their heading changed, in the last round.
  std::vector<int> sliding;                      ///< Watches that are to slide, and whose islands have yet to be told.
  std::vector<std::pair<int, double>> assigned;  ///< The states that a block has set, with their values before.
  std::vector<Notice> notices;
  std::vector<Launch> launches;

  bool starting = true;  ///< Initial equations are in force.
  std::uint64_t random = 0;
  std::uint64_t entities_made = 0;
  std::uint64_t structure_version = 0;
  std::int64_t changes = 0;  ///< How many have been noted.
  std::optional<Verdict> verdict;
};

/// Cells that stand for things that have no part to hold them.
struct GlobalCells {
  int names = kNone;   ///< Changes when a statement adds a part.
  int wiring = kNone;  ///< Changes with any junction.
  int first_population = kNone;
  int first_relation = kNone;
  int told = kNone;  ///< Changes with `tell` and `retract`.
  int score = kNone;
};

/// The whole state of a plant, as plain data: a copy is a fork. The other files of this folder act on it.
struct World {
  using WatchKey = std::tuple<const Kernel*, WatchKind, std::vector<int>>;

  std::shared_ptr<const Program> program;
  std::shared_ptr<Library> library;
  std::shared_ptr<const std::vector<const Definition*>> processes;
  double tolerance = 1e-6;
  bool unharmed = false;  ///< The scenario and its statements cannot bring faults about. For diagnosis.
  GlobalCells globals;
  std::shared_ptr<const Choices> choices;  ///< Null unless open choices are fixed or recorded.

  double time = 0;
  std::int64_t instant = 1;  ///< Counts the times at which something has happened.
  Agenda agenda;
  std::vector<Event> events;

  Pool<Cell> cells;
  Pool<Edge> edges;
  Pool<Entity> entities;
  Pool<Junction> junctions;
  Pool<Reader> readers;
  Pool<IslandRecord> islands;
  Index<std::string, int> added;                        ///< Parts that statements have put into the scenario, by name.
  SharedIndex<std::pair<int, double>, int> population;  ///< Present entities, by each type that they are and by age.
  Index<std::pair<double, int>, bool> timers;           ///< Readers, by when they are due.
  Index<std::pair<double, int>, bool> schedule;         ///< Islands, by how far they have stepped.
  Index<std::pair<double, int>, bool> interruptions;    ///< Those of them that must restart there.
  Index<WatchKey, int> watches;
  Index<std::pair<int, std::vector<double>>, int> candidates;  ///< By process and participants.
  Index<int, bool> listeners;                                  ///< The readers of `on` blocks.
  Index<int, bool> unwatched;                                  ///< Conditions that no crossing will bring up to date.
  Index<int, std::shared_ptr<const Facts>> facts;              ///< By relation.
  Index<std::pair<int, Facts::Tuple>, bool> told;
  Index<int, std::shared_ptr<const Change>> changes;             ///< The last to each cell.
  Index<std::string, std::shared_ptr<const Change>> happenings;  ///< Likewise for events and told facts.
  Index<std::string, int> turns;                                 ///< How often each open choice has been made.
  Index<int, std::shared_ptr<const Draw>> draws;                 ///< In order, if they are recorded.

  Counters counters;
  std::int64_t assemblies = 0;
  std::int64_t work = 0;       ///< Roughly microseconds of effort, counted so that every run stops at the same place.
  Builder* builder = nullptr;  ///< Set only while parts are being made.
  std::shared_ptr<const Occasion> occasion;  ///< Set only while a change is being made.
  std::vector<int> heeded;                   ///< The cells that the statement under way has gone by.
  bool heeding = false;
  int transactions = 0;
  std::int64_t allowance = INT64_MAX;  ///< See `Budget`.
  mutable Shortcuts shortcuts;

  template <class Self>
  static auto journals(Self& self) {
    return std::tie(self.cells, self.edges, self.entities, self.junctions, self.readers, self.islands, self.added,
                    self.population, self.timers, self.schedule, self.interruptions, self.watches, self.candidates,
                    self.listeners, self.unwatched, self.facts, self.told, self.changes, self.happenings, self.turns,
                    self.draws);
  }
};

/// Takes the world back to how it was when this began, unless it is kept. Transactions nest.
class Transaction {
 public:
  explicit Transaction(World& world);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void keep() { kept_ = true; }

 private:
  static auto marks_of(World& world) {
    return std::apply([](auto&... journal) { return std::tuple(journal.mark()...); }, World::journals(world));
  }
  template <class... Journals>
  static std::tuple<typename Journals::Mark...> mark_types(std::tuple<Journals&...>);

  World& world_;
  Agenda agenda_;
  std::size_t events_;
  decltype(mark_types(World::journals(std::declval<World&>()))) marks_;
  bool kept_ = false;
};

/// The entity that a value refers to, or `kNone` if it is `none` or gone for good.
int entity_of(const World& world, double reference);
double new_reference(World& world, int entity);
bool is_present(const World& world, int entity);
/// `pump.motor.a`; for a process, `Leak(pipe.a)`; empty for the scenario.
std::string path_of(const World& world, int entity);
std::string path_of_cell(const World& world, int cell);
/// The present instances of a type, oldest first.
std::vector<int> instances_of(const World& world, const Definition& type);
bool is_in_force(const World& world, const Entity& entity, int scope);
Frame frame_of(const World& world, int entity, const Layout::Item& item);
/// Uniform in [0, 1).
double draw_random(World& world);
/// Likewise, from another stream than the world's.
double draw_random(std::uint64_t& stream);
/// One of many streams that have nothing to do with each other, or with this one.
std::uint64_t branch_of(std::uint64_t stream, std::uint64_t number);
/// Logs an event, and lets `on` blocks hear of it.
void announce(World& world, Event event, std::vector<Value> subjects = {});

}  // namespace isqs
