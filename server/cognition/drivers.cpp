#include "cognition/drivers.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "solver/influence.hpp"
#include "world/body.hpp"
#include "world/handover.hpp"
#include "world/readers.hpp"
#include "world/scopes.hpp"

namespace isqs {
namespace {

using Kind = Member::Kind;

constexpr double kProbe = 1e-5;
// Shares of the variable's size: below which an effect is none, and above which a store's earlier value matters.
constexpr double kNoEffect = 1e-7;
constexpr double kRemembered = 0.1;
// What has only just changed is given this share of the time so far to show its effect.
constexpr double kShortest = 1e-3;
// Of an even share of all effects.
constexpr double kSlight = 0.02;
constexpr std::size_t kMostStores = 2;

bool is_later(const std::shared_ptr<const Change>& a, const std::shared_ptr<const Change>& b) {
  return a && (!b || a->serial > b->serial);
}

bool tests_a_mode(const Expression& expression) {
  return expression.kind == Expression::Kind::kIs ||
         std::ranges::any_of(expression.operands,
                             [](const ExpressionPtr& operand) { return operand && tests_a_mode(*operand); });
}

bool lies_within(const Layout& layout, int scope, int choice) {
  while (scope != 0 && layout.scopes[scope].choice != choice)
    scope = layout.choices[layout.scopes[scope].choice].parent;
  return scope != 0;
}

Instant instant_of(const World& world, int island, Counters& counters) {
  Island::Start start = start_of(world, island);
  const Island& solver = *world.islands[island].solver;
  const std::vector<double> point = solver.point_at(world.time);
  for (int column = 0; column < std::ssize(start.unknowns); ++column) {
    for (int order = 0; order < kHighestOrder && order * solver.columns() < std::ssize(point); ++order) {
      start.unknowns[column].values[order] = point[order * solver.columns() + column];
    }
    start.unknowns[column].scale = solver.largest(column);
  }
  return {start.system, std::move(start.knowns), std::move(start.unknowns), world.time, world.tolerance, counters};
}

class Analysis {
 public:
  Analysis(const World& world, int cell, int island)
      : world_(world),
        cell_(cell),
        island_(island),
        assembly_(*world.islands[island].assembly),
        instant_(instant_of(world, island, counters_)) {
    for (const auto& [timer, unused] : world.timers.all()) {
      const Reader& ramp = world.readers[timer.second];
      const std::size_t targets = ramp.kind == Reader::Kind::kRamp ? (ramp.cells.size() - 2) / 3 : 0;
      for (std::size_t i = 0; i < targets; ++i) ramped_[ramp.cells[2 * targets + i]] = ramp.cells[i];
    }
    for (const int watch : assembly_.watches) compared_[world.readers[watch].cells.front()] = watch;
  }

  std::optional<Drivers> run(int most) {
    const double age = world_.time > 0 ? world_.time : 1;
    if (!measure(1 / age)) return std::nullopt;
    // The present equations have had only the time since their last change to take effect.
    if (last_ && last_->time > 0 && !measure(1 / std::max(world_.time - last_->time, kShortest * age)))
      return std::nullopt;
    Drivers drivers{.last = last_};
    find_stores(drivers);
    find_loop(drivers);
    select(most, drivers);
    find_ways(drivers.strongest);
    return drivers;
  }

 private:
  struct Lane {
    int batch = 0;
    int lane = 0;
    int body = kNone;
    Contribution contribution;
    bool explained = false;  ///< A setting of its own stands for it.
    Driver best_parameter;
  };

  const Batch& batch_of(const Lane& lane) const { return assembly_.system->equations[lane.batch]; }
  int entity_of(const Lane& lane) const { return world_.readers[lane.body].entity; }

  /// Calls `visit` with each of a lane's items in an array of its batch.
  template <class Visit>
  void for_each_of(const Lane& lane, std::vector<int> Batch::* array, Visit visit) const {
    const Batch& batch = batch_of(lane);
    for (std::size_t i = lane.lane; i < (batch.*array).size(); i += batch.count) visit((batch.*array)[i]);
  }

  // An eliminated variable is a formula in its part's columns and knowns.
  void find_gradient(double s) {
    gradient_.clear();
    direct_.clear();
    const Cell& cell = world_.cells[cell_];
    if (cell.column >= 0) {
      gradient_[cell.column] = 1;
      size_ = std::max(instant_.sizes[cell.column], std::fabs(instant_.point[cell.column]));
      return;
    }
    const int body = world_.entities[cell.owner].body;
    int index = 0;
    while (std::ranges::count(assembly_.batches[index].bodies, body) == 0) ++index;
    const Batch& batch = assembly_.system->equations[index];
    const auto lane =
        std::ranges::find(assembly_.batches[index].bodies, body) - assembly_.batches[index].bodies.begin();
    const auto item = [&](const Node& leaf) { return leaf.a * batch.count + lane; };
    const auto value_of = [&](const Node& leaf) {
      if (leaf.op == Op::kTime) return world_.time;
      if (leaf.op == Op::kKnown) return (*instant_.knowns)[batch.first_known + item(leaf)];
      return instant_.point[leaf.b * instant_.columns() + batch.columns[item(leaf)]];
    };
    const Graph& graph = batch.kernel->graph();
    const NodeId formula = batch.kernel->definition(-2 - cell.column);
    const double value = graph.evaluate(formula, value_of);
    size_ = std::max(cell.scale, std::fabs(value));
    for (const NodeId id : graph.reachable(formula)) {
      const Node& moved = graph[id];
      const auto with = [&](double other) {
        return graph.evaluate(formula, [&](const Node& leaf) { return leaf == moved ? other : value_of(leaf); });
      };
      if (moved.op == Op::kKnown) {
        const int known = batch.first_known + static_cast<int>(item(moved));
        direct_[known] = with(alternative(assembly_.knowns[known]).value) - value;
      } else if (moved.op == Op::kUnknown) {
        const double step = kProbe * (value_of(moved) != 0 ? std::fabs(value_of(moved)) : 1);
        const double slope = (with(value_of(moved) + step) - with(value_of(moved) - step)) / (2 * step);
        if (std::isfinite(slope) && slope != 0) gradient_[batch.columns[item(moved)]] += slope * std::pow(s, moved.b);
      }
    }
  }

  /// What a known is compared with to measure its effect, and what to multiply the difference by.
  struct Alternative {
    double value = 0;
    double factor = 1;
    int setting = kNone;
    std::shared_ptr<const Change> last;
  };

  Alternative alternative(int known) const {
    const double value = world_.cells[known].value();
    if (world_.cells[known].owner == kNone) {
      const auto ramp = ramped_.find(known);
      if (ramp == ramped_.end()) return {compared_.contains(known) ? (value > 0 ? -1 : 1) : value};
      const std::shared_ptr<const Change> last = last_change(world_, ramp->second);
      return {last ? last->before : value, 1, ramp->second, last};
    }
    if (std::shared_ptr<const Change> last = last_change(world_, known)) return {last->before, 1, known, last};
    const Member* declaration = world_.cells[known].declaration;
    if (declaration == nullptr) return {value};
    if (declaration->type.kind != Type::Kind::kNumber) return {value != 0 ? 0.0 : 1.0, 1, known};
    return {value * (1 - kProbe), 1 / kProbe, known};
  }

  bool measure(double s) {
    find_gradient(s);
    std::optional<Influence> influence =
        find_influence(instant_, world_.islands[island_].solver->is_singular(), gradient_, s);
    if (!influence) return false;
    influence_ = std::move(*influence);
    lanes_.clear();
    found_.clear();
    for (int batch = 0; batch < std::ssize(assembly_.batches); ++batch) add_batch(batch);
    for (const Lane& lane : lanes_) add_part(lane);
    last_ = nullptr;
    for (const Driver& driver : found_) {
      if (is_later(driver.last, last_)) last_ = driver.last;
    }
    return true;
  }

  bool matters(double effect) const { return std::fabs(effect) > kNoEffect * size_; }

  // A valve that has shut on no flow changes no row as it stands, but it would if anything moved.
  std::vector<double> effects_nearby(const Batch& batch, int known, const std::vector<double>& others) {
    const std::vector<double> here = instant_.point;
    for (int place = 0; place < std::ssize(here); ++place) instant_.nudge(place, 0);
    std::vector<double> found = effects(instant_, batch, influence_, known, others);
    instant_.point = here;
    return found;
  }

  void add_batch(int index) {
    const Batch& batch = assembly_.system->equations[index];
    std::vector<Contribution> found = contributions(instant_, batch, influence_);
    const int own = world_.entities[world_.cells[cell_].owner].body;
    std::vector<int> lane_of(batch.count, kNone);
    const std::size_t first = lanes_.size();
    for (int lane = 0; lane < batch.count; ++lane) {
      const int body = assembly_.batches[index].bodies[lane];
      if (!found[lane].touches && body != own) continue;
      lane_of[lane] = static_cast<int>(lanes_.size());
      lanes_.push_back({index, lane, body, found[lane]});
    }
    for (int known = 0; lanes_.size() > first && known < batch.kernel->knowns(); ++known) {
      const int first_known = batch.first_known + known * batch.count;
      std::vector<Alternative> alternatives(batch.count);
      std::vector<double> others(batch.count);
      for (int lane = 0; lane < batch.count; ++lane) {
        alternatives[lane] = alternative(assembly_.knowns[first_known + lane]);
        others[lane] = alternatives[lane].value;
      }
      const std::vector<double> measured = effects(instant_, batch, influence_, known, others);
      const bool any_changed =
          std::ranges::any_of(alternatives, [](const Alternative& one) { return one.last != nullptr; });
      const std::vector<double> nearby = any_changed ? effects_nearby(batch, known, others) : measured;
      for (int lane = 0; lane < batch.count; ++lane) {
        if (lane_of[lane] == kNone) continue;
        const auto direct = direct_.find(first_known + lane);
        const double effect =
            -alternatives[lane].factor * (measured[lane] + (direct == direct_.end() ? 0 : direct->second));
        if (!matters(effect) && !(alternatives[lane].last && nearby[lane] != 0)) continue;
        add_known(lanes_[lane_of[lane]], assembly_.knowns[first_known + lane], alternatives[lane], effect);
      }
    }
  }

  void add_known(Lane& lane, int known, const Alternative& other, double effect) {
    if (const auto watch = compared_.find(known); watch != compared_.end()) {
      return add_compared(lane, watch->second, std::fabs(effect));
    }
    if (other.setting == kNone) return;
    const Cell& setting = world_.cells[other.setting];
    const Driver driver{Driver::Kind::kCell,          other.setting,     entity_of(lane),
                        matters(effect) ? effect : 0, std::fabs(effect), other.last};
    if (!other.last && setting.declaration->kind == Kind::kParameter) {
      if (driver.weight > lane.best_parameter.weight) lane.best_parameter = driver;
    } else if (other.last || setting.declaration->kind != Kind::kFault || setting.value() != 0) {
      lane.explained = true;
      found_.push_back(driver);
    }
  }

  void add_cell(const Lane& lane, int cell, double weight) {
    const Cell& record = world_.cells[cell];
    if (record.owner == kNone || cell == cell_) return;
    std::shared_ptr<const Change> last = last_change(world_, cell);
    const bool is_dull = record.declaration == nullptr
                             ? record.offset == Layout::kPresence
                             : record.declaration->kind == Kind::kParameter ||
                                   (record.declaration->kind == Kind::kFault && record.value() == 0);
    if (last || !is_dull)
      found_.push_back({.cell = cell, .part = entity_of(lane), .weight = weight, .last = std::move(last)});
  }

  // A part that compares its own variables only shapes its own law.
  void add_compared(const Lane& lane, int watch, double weight) {
    const Lowered& comparison = *world_.readers[watch].lowered;
    const auto is_foreign = [&](int cell) { return world_.cells[cell].owner != entity_of(lane); };
    if (std::ranges::none_of(comparison.unknowns, is_foreign) && entity_of(lane) != world_.cells[cell_].owner) return;
    for (const int cell : comparison.unknowns) {
      const Kind kind = world_.cells[cell].declaration->kind;
      if (is_foreign(cell) || (kind != Kind::kPotential && kind != Kind::kFlow)) add_cell(lane, cell, weight);
    }
    for (const int cell : comparison.knowns) add_cell(lane, cell, weight);
  }

  /// Whether the equations that a region or an `if` has put in force can have any weight.
  bool has_a_say(const Lane& lane, int choice) const {
    const Entity& entity = world_.entities[entity_of(lane)];
    const Layout& layout = *entity.layout;
    const Lowered& lowered = *world_.readers[lane.body].lowered;
    const Batch& batch = batch_of(lane);
    const std::vector<int>& kept = batch.kernel->equation_of_row();
    const auto is_weightless = [&](const Member* member) {
      const auto source = std::ranges::find(lowered.sources, member) - lowered.sources.begin();
      const auto row = std::ranges::find(kept, source) - kept.begin();
      if (row == std::ssize(kept)) return false;
      const int number = batch.rows[row * batch.count + lane.lane];
      return number < assembly_.system->rows && influence_.weights[number] == 0 &&
             !world_.islands[island_].solver->is_singular();
    };
    bool has_equations = false;
    bool has_some_in_force = false;
    for (const int index : layout.equations) {
      const Layout::Item& item = layout.items[index];
      if (!lies_within(layout, item.scope, choice)) continue;
      has_equations = true;
      if (!is_in_force(world_, entity, item.scope)) continue;
      has_some_in_force = true;
      if (!is_weightless(item.member)) return true;
    }
    if (has_equations) return !has_some_in_force;
    return lowered.relative && std::ranges::any_of(layout.items, [](const Layout::Item& item) {
             const auto tests = [](const ExpressionPtr& expression) { return expression && tests_a_mode(*expression); };
             return tests(item.member->value) || std::ranges::any_of(item.member->operands, tests);
           });
  }

  void add_choices(const Lane& lane, double weight) {
    const Entity& entity = world_.entities[entity_of(lane)];
    const Layout& layout = *entity.layout;
    for (int choice = 0; choice < std::ssize(layout.choices); ++choice) {
      const int cell = entity.cells[layout.choices[choice].offset];
      const int scope = static_cast<int>(world_.cells[cell].value());
      if (scope == 0 || !has_a_say(lane, choice)) continue;
      if (layout.scopes[scope].mode != nullptr) {
        add_cell(lane, cell, weight);
        continue;
      }
      for (const int reader : readers_of(world_, entity_of(lane))) {
        const Reader& branch = world_.readers[reader];
        if (branch.kind != Reader::Kind::kBranch || layout.items[branch.item].choice != choice) continue;
        std::vector<int> reads;
        list_reads(world_, reader, reads);
        for (const int read : reads) add_cell(lane, read, weight);
      }
    }
  }

  void add_part(const Lane& lane) {
    const int part = entity_of(lane);
    const Entity& entity = world_.entities[part];
    const auto& [touches, activity, injection] = lane.contribution;
    const double weight = matters(activity) ? activity / 2 : 0;
    const std::shared_ptr<const Change> arrival = last_change(world_, entity.cells[Layout::kPresence]);
    if (entity.kind == Entity::Kind::kProcess) {
      const std::optional<double> effect = matters(injection) ? std::optional(injection) : std::nullopt;
      if (weight > 0) found_.push_back({Driver::Kind::kProcess, kNone, part, effect, weight, arrival});
      return;
    }
    if (!lane.explained && matters(injection)) {
      found_.push_back({lane.best_parameter.cell == kNone ? Driver::Kind::kPart : Driver::Kind::kCell,
                        lane.best_parameter.cell, part, lane.best_parameter.effect.value_or(injection),
                        std::fabs(injection)});
    }
    add_choices(lane, weight);
    for (const int entry : entity.layout->ports) {
      const int joint = world_.entities[entity.children[entity.layout->entries[entry].child]].cells[Layout::kLoose];
      if (world_.changes.find(joint) != nullptr && last_change(world_, joint)) add_cell(lane, joint, weight);
    }
    for (int id = world_.readers[lane.body].first_edge; id != kNone; id = world_.edges[id].next_of_reader) {
      const Edge& edge = world_.edges[id];
      if (edge.structural && !world_.cells[edge.cell].has(Cell::kMoving)) add_cell(lane, edge.cell, weight);
    }
  }

  void find_stores(Drivers& drivers) const {
    std::vector<std::pair<double, int>> shares;
    for (int column = 0; column < instant_.columns(); ++column) {
      const int cell = assembly_.columns[column].cell;
      const double share =
          std::fabs(influence_.memory[column]) * std::max(instant_.sizes[column], std::fabs(instant_.point[column]));
      if (cell != kNone && share > kRemembered * size_) shares.emplace_back(cell == cell_ ? -kInfinity : -share, cell);
    }
    std::ranges::sort(shares);
    for (std::size_t i = 0; i < std::min(shares.size(), kMostStores); ++i) drivers.stores.push_back(shares[i].second);
    const bool is_at_rest = std::ranges::all_of(drivers.stores, [this](int cell) {
      const int column = world_.cells[cell].column;
      return std::fabs(instant_.point[instant_.columns() + column]) * world_.time <= 1e-4 * instant_.sizes[column];
    });
    drivers.is_trapped =
        !drivers.stores.empty() && is_at_rest &&
        std::ranges::none_of(lanes_, [this](const Lane& lane) { return matters(lane.contribution.injection); });
  }

  void find_loop(Drivers& drivers) const {
    for (const Lane& lane : lanes_) {
      bool in_loop = false;
      for_each_of(lane, &Batch::rows, [&](int row) { in_loop = in_loop || influence_.in_loop[row]; });
      if (!in_loop || !matters(lane.contribution.activity)) continue;
      drivers.loop.push_back(entity_of(lane));
      drivers.loop_has_store = drivers.loop_has_store || batch_of(lane).kernel->highest_order() > 0;
    }
  }

  // What has never changed and carries nothing, such as a valve that was always shut, counts only for want of all else.
  void select(int most, Drivers& drivers) {
    std::ranges::sort(found_, {}, [](const Driver& driver) {
      return std::tuple(driver.effect.value_or(0) == 0, -driver.weight, driver.part, driver.cell);
    });
    const auto is_idle = [](const Driver& driver) { return driver.weight == 0 && !driver.last; };
    if (!std::ranges::all_of(found_, is_idle)) std::erase_if(found_, is_idle);
    std::vector<std::int64_t> serials;
    for (const Driver& driver : found_) {
      drivers.total += std::fabs(driver.effect.value_or(0));
      if (driver.last) serials.push_back(driver.last->serial);
    }
    std::ranges::sort(serials, std::greater());
    const std::int64_t recent = std::ssize(serials) > most ? serials[most - 1] : 0;
    std::set<std::pair<int, int>> taken;
    for (Driver& driver : found_) {
      const bool is_slight = driver.effect && std::fabs(*driver.effect) * most < kSlight * drivers.total;
      if ((std::ssize(taken) >= most || is_slight) && !(driver.last && driver.last->serial >= recent)) {
        ++drivers.others;
      } else if (taken.emplace(driver.cell, driver.cell == kNone ? driver.part : kNone).second) {
        drivers.strongest.push_back(std::move(driver));
      }
    }
  }

  // A flow passes through the sums of junctions. An ideal source is in no sum that has weight, and hangs on a column
  // other than the ground.
  void find_ways(std::vector<Driver>& drivers) const {
    const int rows = assembly_.system->rows + 1;
    std::vector<std::vector<int>> lanes_at(rows + instant_.columns());
    std::vector<int> came_from(lanes_.size(), kNone);
    std::deque<int> by_rows;
    std::deque<int> by_columns;
    for (int i = 0; i < std::ssize(lanes_); ++i) {
      if (entity_of(lanes_[i]) == world_.cells[cell_].owner) by_rows.push_back(came_from[i] = i);
      if (!matters(lanes_[i].contribution.activity)) continue;
      for_each_of(lanes_[i], &Batch::rows, [&](int row) {
        if (influence_.weights[row] != 0) lanes_at[row].push_back(i);
      });
      for_each_of(lanes_[i], &Batch::columns, [&](int column) {
        if (instant_.point[column] != 0) lanes_at[rows + column].push_back(i);
      });
    }
    while (!by_rows.empty() || !by_columns.empty()) {
      const bool is_row = !by_rows.empty();
      std::deque<int>& queue = is_row ? by_rows : by_columns;
      const int from = queue.front();
      queue.pop_front();
      if (is_row) by_columns.push_back(from);
      for_each_of(lanes_[from], is_row ? &Batch::rows : &Batch::columns, [&](int place) {
        for (const int next : std::exchange(lanes_at[is_row ? place : rows + place], {})) {
          if (came_from[next] != kNone) continue;
          came_from[next] = from;
          by_rows.push_back(next);
        }
      });
    }
    for (Driver& driver : drivers) {
      const auto lane = std::ranges::find(lanes_, world_.entities[driver.part].body, &Lane::body) - lanes_.begin();
      for (int i = came_from[lane]; i != kNone && came_from[i] != i; i = came_from[i])
        driver.through.push_back(entity_of(lanes_[i]));
    }
  }

  const World& world_;
  int cell_;
  int island_;
  const Assembly& assembly_;
  Counters counters_;
  Instant instant_;
  std::map<int, int> ramped_;    ///< From the cell that holds where a ramp goes to, to the one that it moves.
  std::map<int, int> compared_;  ///< From side cells to their watches.

  double size_ = 0;
  SparseVector gradient_;
  std::map<int, double> direct_;  ///< By known: its effect on an eliminated variable's own formula.
  Influence influence_;
  std::vector<Lane> lanes_;  ///< Those with weight.
  std::vector<Driver> found_;
  std::shared_ptr<const Change> last_;
};

}  // namespace

std::optional<Drivers> find_drivers(const World& world, int cell, int most) {
  const Cell& record = world.cells[cell];
  if (!record.has(Cell::kLive) || record.column == kNone) return std::nullopt;
  const int island = world.readers[world.entities[record.owner].body].island;
  if (island == kNone || world.islands[island].halted) return std::nullopt;
  return Analysis(world, cell, island).run(most);
}

}  // namespace isqs
