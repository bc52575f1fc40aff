#include "world/assembly.hpp"

#include <algorithm>
#include <unordered_map>

#include "world/body.hpp"
#include "world/id_map.hpp"
#include "world/islands.hpp"
#include "world/wiring.hpp"

namespace isqs {
namespace {

using Kind = Member::Kind;

class DisjointSets {
 public:
  int add() {
    parents_.push_back(static_cast<int>(parents_.size()));
    return parents_.back();
  }
  int find(int item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }
  void join(int a, int b) {
    a = find(a);
    b = find(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<int> parents_;
};

/// The bodies and watches that an edit may affect, and what ties them.
class Survey {
 public:
  explicit Survey(World& world) : world_(world) {}

  /// Its members, in groups that are to be islands.
  std::vector<std::vector<int>> run() {
    for (const int island : std::vector(world_.agenda.halted)) {
      if (world_.islands[island].rewired) take_island(island);
    }
    for (const int reader : std::exchange(world_.agenda.homeless, {})) {
      if (is_member(reader)) take(reader);
    }
    for (std::size_t next = 0; next < members_.size(); ++next) explore(static_cast<int>(next));

    std::vector<std::vector<int>> groups;
    std::vector<int> group_of(members_.size());
    for (int i = 0; i < std::ssize(members_); ++i) {
      const int root = ties_.find(i);
      if (root == i) {
        group_of[i] = static_cast<int>(groups.size());
        groups.emplace_back();
      }
      groups[group_of[root]].push_back(members_[i]);
    }
    return groups;
  }

  const std::vector<int>& islands() const { return islands_; }
  int junctions() const { return static_cast<int>(junction_owners_.size()); }
  /// Numbers the junctions whose flows sum to zero together.
  int sum_of(Terminal terminal) { return sums_.find(junction_numbers_.at(junction_of(world_, terminal))); }
  /// Numbers the junctions that have one potential.
  int net_of(int port) { return nets_.find(junction_numbers_.at(junction_of(world_, outside(port)))); }

 private:
  bool is_member(int reader) const {
    const Reader& record = world_.readers[reader];
    return record.lowered && (record.kind == Reader::Kind::kBody || record.kind == Reader::Kind::kWatch);
  }

  void take_island(int island) {
    if (!taken_islands_.insert(island, 0).second) return;
    rewire(world_, island);
    islands_.push_back(island);
    for (const int member : world_.islands[island].assembly->members) {
      if (is_member(member) && world_.readers[member].island == island) take(member);
    }
  }

  int take(int reader) {
    const auto [number, is_new] = member_numbers_.insert(reader, static_cast<int>(members_.size()));
    if (is_new) {
      members_.push_back(reader);
      ties_.add();
      if (world_.readers[reader].island != kNone) take_island(world_.readers[reader].island);
    }
    return number;
  }

  void tie_to_entity(int member, int entity) {
    const int body = world_.entities[entity].body;
    if (body != kNone && is_member(body)) ties_.join(member, take(body));
  }

  int visit(int member, Terminal terminal) {
    const int junction = junction_of(world_, terminal);
    const auto [number, is_new] = junction_numbers_.insert(junction, junctions());
    if (!is_new) {
      ties_.join(member, junction_owners_[number]);
      return number;
    }
    junction_owners_.push_back(member);
    sums_.add();
    nets_.add();
    for (const Terminal other : world_.junctions[junction].terminals) {
      tie_to_entity(member, world_.entities[port_of(other)].parent);
    }
    return number;
  }

  void explore(int member) {
    const Reader& reader = world_.readers[members_[member]];
    const Lowered& lowered = *reader.lowered;
    if (!lowered.relative) {
      for (const int cell : lowered.unknowns) {
        if (cell >= 0) tie_to_entity(member, world_.cells[cell].owner);
      }
    }
    if (reader.kind == Reader::Kind::kWatch) {
      for (const double part : reader.numbers) {
        if (const int entity = entity_of(world_, part); entity != kNone) tie_to_entity(member, entity);
      }
      return;
    }
    const Entity& entity = world_.entities[reader.entity];
    for (const int entry : entity.layout->ports)
      visit(member, outside(entity.children[entity.layout->entries[entry].child]));
    for (const Lowered::Sum& sum : lowered.sums) {
      if (sum.side == 1) {
        const Terminal terminal = outside(entity.children[sum.child]);
        const int inner = visit(member, terminal + 1);
        nets_.join(inner, visit(member, terminal));
      } else if (sum.child == kNone && sum.initial == nullptr && !lowered.relative) {
        tie_to_entity(member, world_.cells[sum.cell].owner);
      }
    }
    for (const std::vector<Terminal>& link : lowered.links) {
      for (const Terminal terminal : link) {
        const int first = visit(member, link.front());
        const int other = visit(member, terminal);
        sums_.join(first, other);
        nets_.join(first, other);
      }
    }
  }

  World& world_;
  std::vector<int> members_;
  std::vector<int> islands_;
  std::vector<int> junction_owners_;
  IdMap member_numbers_;
  IdMap junction_numbers_;
  IdMap taken_islands_;
  DisjointSets ties_;
  DisjointSets sums_;
  DisjointSets nets_;
};

/// What each junction of a survey has been given so far, by its number there.
struct Allotments {
  std::vector<int> first_column;
  std::vector<int> first_row;
};

/// Numbers the rows and columns of one island.
class Wirer {
 public:
  Wirer(World& world, Survey& survey, Allotments& allotments)
      : world_(world), survey_(survey), allotments_(allotments) {}

  std::shared_ptr<const Assembly> run(std::vector<int> members) {
    std::vector<int> bodies;
    std::vector<int> watches;
    for (const int member : members) {
      (world_.readers[member].kind == Reader::Kind::kBody ? bodies : watches).push_back(member);
    }
    for (const int body : bodies) number_potentials(body);
    for (const int body : bodies) number_variables(body);
    for (std::vector<int>& lanes : by_kernel(bodies)) add_equations(std::move(lanes));
    for (Batch& batch : system_.equations) std::ranges::replace(batch.rows, kNone, system_.rows);
    for (const std::vector<int>& lanes : by_kernel(watches)) {
      system_.watches.push_back(batch_of(lanes));
      assembly_.watches.insert(assembly_.watches.end(), lanes.begin(), lanes.end());
    }
    system_.columns = static_cast<int>(assembly_.columns.size());
    assembly_.system = std::make_shared<const System>(std::move(system_));
    assembly_.members = std::move(members);
    return std::make_shared<const Assembly>(std::move(assembly_));
  }

 private:
  int peers_of(const void* declaration) {
    const auto [found, is_new] = peers_.try_emplace(declaration, groups_);
    return is_new ? groups_++ : found->second;
  }

  int add_column(int cell) {
    assembly_.columns.push_back({.cell = cell, .peers = peers_of(world_.cells[cell].declaration)});
    return static_cast<int>(assembly_.columns.size()) - 1;
  }

  void assign(int cell, int column) {
    if (world_.cells[cell].column != column) world_.cells.edit(cell).column = column;
    assembly_.cells.emplace_back(cell, column);
  }

  void number_potentials(int body) {
    const Entity& entity = world_.entities[world_.readers[body].entity];
    for (const int entry : entity.layout->ports) {
      const int id = entity.children[entity.layout->entries[entry].child];
      const Entity& port = world_.entities[id];
      int& first = allotments_.first_column[survey_.net_of(id)];
      const bool is_new = first == kNone;
      if (is_new) first = static_cast<int>(assembly_.columns.size());
      int column = first;
      for (const int cell : port.cells) {
        const Member* field = world_.cells[cell].declaration;
        if (field != nullptr && field->kind == Kind::kPotential) assign(cell, is_new ? add_column(cell) : column++);
      }
    }
  }

  // A variable that merely equals a potential takes the potential's column, if nothing else has. So a store at a
  // junction costs one unknown, and its state is still its own.
  void number_variables(int body) {
    const Lowered& lowered = *world_.readers[body].lowered;
    const Kernel& kernel = *lowered.kernel;
    const int entity = world_.readers[body].entity;
    assembly_.written += lowered.written;
    for (int column = 0; column < kernel.columns(); ++column) {
      const int number = lowered.unknowns[kernel.unknown_of_column()[column]];
      if (number < 0) {
        hidden_[{body, number}] = static_cast<int>(assembly_.columns.size());
        assembly_.columns.push_back(
            {.peers = peers_of(&kernel.unknown_of_column()[column]), .body = body, .expression = -1 - number});
        continue;
      }
      const int cell = cell_of(world_, body, number);
      if (world_.cells[cell].owner != entity || world_.cells[cell].declaration->kind == Kind::kPotential) continue;
      const auto alias = std::ranges::find(kernel.aliases(), column, &Kernel::Alias::variable);
      const int shared = alias == kernel.aliases().end() ? kNone : column_of(body, alias->potential);
      if (shared != kNone && world_.cells[assembly_.columns[shared].cell].declaration->kind == Kind::kPotential) {
        assembly_.columns[shared].cell = cell;
        assign(cell, shared);
      } else {
        assign(cell, add_column(cell));
      }
      if (world_.cells[cell].has(Cell::kSized)) assembly_.columns[world_.cells[cell].column].peers = groups_++;
    }
  }

  int column_of(int reader, int column) const {
    const Lowered& lowered = *world_.readers[reader].lowered;
    const int number = lowered.unknowns[lowered.kernel->unknown_of_column()[column]];
    return number < 0 ? hidden_.at({reader, number}) : world_.cells[cell_of(world_, reader, number)].column;
  }

  std::vector<std::vector<int>> by_kernel(const std::vector<int>& readers) const {
    std::unordered_map<const Kernel*, std::size_t> numbers;
    std::vector<std::vector<int>> groups;
    for (const int reader : readers) {
      const auto [found, is_new] = numbers.try_emplace(world_.readers[reader].lowered->kernel.get(), groups.size());
      if (is_new) groups.emplace_back();
      groups[found->second].push_back(reader);
    }
    return groups;
  }

  Batch batch_of(const std::vector<int>& lanes) {
    Batch batch{.kernel = world_.readers[lanes.front()].lowered->kernel,
                .count = static_cast<int>(lanes.size()),
                .first_known = static_cast<int>(assembly_.knowns.size())};
    batch.columns.resize(lanes.size() * batch.kernel->columns());
    assembly_.knowns.resize(assembly_.knowns.size() + lanes.size() * batch.kernel->knowns());
    for (int lane = 0; lane < batch.count; ++lane) {
      const int reader = lanes[lane];
      for (int i = 0; i < batch.kernel->columns(); ++i) batch.columns[i * batch.count + lane] = column_of(reader, i);
      for (int i = 0; i < batch.kernel->knowns(); ++i) {
        assembly_.knowns[batch.first_known + i * batch.count + lane] =
            cell_of(world_, reader, world_.readers[reader].lowered->knowns[i]);
      }
    }
    return batch;
  }

  int row_of(int body, const Lowered::Sum& sum) {
    if (sum.initial != nullptr) {
      system_.initial_rows.push_back(system_.rows);
      return system_.rows++;
    }
    if (sum.child == kNone) {
      const auto [row, is_new] = total_rows_.insert(cell_of(world_, body, sum.cell), system_.rows);
      return is_new ? system_.rows++ : row;
    }
    const int id = world_.entities[world_.readers[body].entity].children[sum.child];
    const std::vector<int>& cells = world_.entities[id].cells;
    const auto is_flow = [&](int cell) { return world_.cells[cell].declaration->kind == Kind::kFlow; };
    const auto fields = cells.begin() + Layout::kExposed + 1;
    int& first = allotments_.first_row[survey_.sum_of(outside(id) + sum.side)];
    if (first == kNone)
      first = std::exchange(system_.rows, system_.rows + static_cast<int>(std::count_if(fields, cells.end(), is_flow)));
    return first + static_cast<int>(std::count_if(fields, cells.begin() + sum.cell, is_flow));
  }

  void add_equations(std::vector<int> lanes) {
    Batch batch = batch_of(lanes);
    const Kernel& kernel = *batch.kernel;
    const int own_rows = static_cast<int>(kernel.equation_of_row().size());
    batch.rows.resize(lanes.size() * kernel.rows());
    std::vector<int> eliminated(lanes.size() * kernel.eliminated().size());
    for (int lane = 0; lane < batch.count; ++lane) {
      const Lowered& lowered = *world_.readers[lanes[lane]].lowered;
      const auto at = [&](std::vector<int>& array, int i) -> int& { return array[i * batch.count + lane]; };
      for (const Kernel::Alias& alias : kernel.aliases()) {
        const bool is_first = &alias == &*std::ranges::find(kernel.aliases(), alias.variable, &Kernel::Alias::variable);
        if (is_first && at(batch.columns, alias.variable) == at(batch.columns, alias.potential))
          at(batch.rows, alias.row) = kNone;
      }
      for (int row = 0; row < kernel.rows(); ++row) {
        if (at(batch.rows, row) == kNone) continue;
        at(batch.rows, row) = row < own_rows ? system_.rows++ : row_of(lanes[lane], lowered.sums[row - own_rows]);
      }
      for (int i = 0; i < std::ssize(kernel.eliminated()); ++i) {
        at(eliminated, i) = cell_of(world_, lanes[lane], lowered.unknowns[kernel.eliminated()[i]]);
      }
    }
    system_.equations.push_back(std::move(batch));
    assembly_.batches.push_back({std::move(lanes), std::move(eliminated)});
  }

  World& world_;
  Survey& survey_;
  Allotments& allotments_;
  Assembly assembly_;
  System system_;
  std::unordered_map<const void*, int> peers_;
  std::map<std::pair<int, int>, int> hidden_;
  IdMap total_rows_;
  int groups_ = 0;
};

}  // namespace

void reassemble(World& world) {
  Survey survey(world);
  std::vector<std::vector<int>> groups = survey.run();
  Allotments allotments{std::vector<int>(survey.junctions(), kNone), std::vector<int>(survey.junctions(), kNone)};

  // The largest group takes over the record that most of its members point to already.
  std::ranges::sort(groups, {},
                    [](const std::vector<int>& group) { return std::pair(-std::ssize(group), group.front()); });
  std::vector<int> spare = survey.islands();
  std::map<int, std::shared_ptr<Island>> solvers;
  for (const int island : spare) solvers[island] = world.islands[island].solver;
  for (std::vector<int>& group : groups) {
    const auto settled = std::ranges::find_if(group, [&](int member) { return world.readers[member].island != kNone; });
    const int former = settled == group.end() ? kNone : world.readers[*settled].island;
    IslandRecord record{.solver = former == kNone ? nullptr : solvers.at(former), .halted = true};
    int island = former;
    if (std::erase(spare, former) == 0) {
      island = world.islands.add({});
      world.agenda.halted.push_back(island);
    }
    for (const int member : group) {
      if (world.readers[member].island != island) world.readers.edit(member).island = island;
    }
    world.work += std::ssize(group);
    ++world.assemblies;
    record.assembly = Wirer(world, survey, allotments).run(std::move(group));
    world.islands.edit(island) = std::move(record);
  }
  std::ranges::sort(spare);
  std::erase_if(world.agenda.halted, [&](int island) { return std::ranges::binary_search(spare, island); });
  for (const int island : spare) world.islands.release(island);
}

}  // namespace isqs
