#include "world/body.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/derivative.hpp"
#include "world/evaluator.hpp"
#include "world/islands.hpp"
#include "world/wiring.hpp"

namespace isqs {
namespace {

using Kind = Member::Kind;

/// All that the equations of a part depend on, if they name nothing outside it.
std::vector<int> situation_of(const World& world, const Entity& entity) {
  constexpr int kMatters = Cell::kLive | Cell::kPinned | Cell::kGiven | Cell::kMoving;
  const Layout& layout = *entity.layout;
  std::vector<int> situation;
  situation.reserve(entity.cells.size() + layout.choices.size() + 1);
  for (const int cell : entity.cells) situation.push_back(world.cells[cell].flags & kMatters);
  for (const Layout::Choice& choice : layout.choices) {
    situation.push_back(static_cast<int>(world.cells[entity.cells[choice.offset]].value()));
  }
  situation.push_back(world.agenda.starting ? 1 : 0);
  return situation;
}

class Lowering {
 public:
  Lowering(World& world, int entity)
      : world_(world),
        entity_(entity),
        layout_(*world.entities[entity].layout),
        evaluator_(world, Evaluator::Purpose::kEquation) {}

  Lowered run() {
    for (const int index : layout_.equations) {
      const Layout::Item& item = layout_.items[index];
      if (is_in_force(world_, world_.entities[entity_], item.scope)) add_member(item);
    }
    for (const Evaluator::HiddenState& state : std::vector(evaluator_.hidden_states())) add_hidden_state(state);
    for (const int port : layout_.ports) add_flows(layout_.entries[port]);
    for (const Layout::Entry& entry : layout_.entries) add_variable(entry);
    compile();
    return std::move(lowered_);
  }

  Dependencies& dependencies() { return evaluator_.dependencies(); }

 private:
  Graph& graph() { return evaluator_.cells().graph; }

  void add_member(const Layout::Item& item) {
    const Member& member = *item.member;
    Frame frame = frame_of(world_, entity_, item);
    if (member.kind == Kind::kConnect) return add_link(member, frame);
    if (member.kind == Kind::kContribution) return add_contribution(member, frame);
    if (member.kind == Kind::kInitial && !world_.agenda.starting) return;
    const Value left = evaluator_.evaluate(*member.operands[0], frame);
    const Value right = evaluator_.evaluate(*member.operands[1], frame);
    if (left.is_vector() && right.is_vector() && left.size() != right.size()) {
      throw Failure(Reason::kInvalidModel, member.location,
                    fmt::format("the sides of this equation have {} and {} elements", left.size(), right.size()));
    }
    for (int i = 0; i < std::max(left.size(), right.size()); ++i) {
      const NodeId residual = evaluator_.node(evaluator_.apply(Op::kSubtract, left[i], right[i]));
      if (member.kind == Kind::kInitial) {
        // As a term it is safe from elimination, which would put it in force for good.
        terms_.push_back(residual);
        lowered_.sums.push_back({.initial = &member});
      } else {
        equations_.push_back(residual);
        lowered_.sources.push_back(&member);
      }
    }
  }

  void add_link(const Member& member, Frame& frame) {
    std::vector<Terminal> link;
    for (const ExpressionPtr& operand : member.operands) {
      const int port = evaluator_.entity(*operand, frame);
      if (evaluator_.structural(world_.entities[port].cells[Layout::kPresence]) == 0) continue;
      link.push_back(terminal_from(world_, entity_, port));
    }
    lowered_.links.push_back(std::move(link));
  }

  void add_contribution(const Member& member, Frame& frame) {
    const Value total = evaluator_.evaluate(*member.operands[0], frame);
    const Value amount = evaluator_.evaluate(*member.operands[1], frame);
    for (int i = 0; i < total.size(); ++i) {
      // The total of a part that is removed is a number, and takes nothing.
      if (!evaluator_.varies(total[i])) continue;
      lowered_.sums.push_back({.cell = evaluator_.cells().unknowns[graph()[total[i].node].a]});
      terms_.push_back(evaluator_.node(amount[i]));
    }
  }

  void add_hidden_state(const Evaluator::HiddenState& state) {
    const NodeId own = evaluator_.cells().unknown(-1 - static_cast<int>(lowered_.expressions.size()));
    equations_.push_back(graph().apply(Op::kSubtract, own, state.node));
    lowered_.sources.push_back(nullptr);
    lowered_.expressions.emplace_back(source_text(state.source->location));
    formulas_.push_back(state.node);
    formulas_.push_back(time_derivative(graph(), state.node));
  }

  void add_flows(const Layout::Entry& entry) {
    const int id = world_.entities[entity_].children[entry.child];
    const Entity& port = world_.entities[id];
    const bool passed_on = port.passed_on || std::ranges::any_of(lowered_.links, [&](const auto& link) {
                             return std::ranges::count(link, outside(id) + 1) > 0;
                           });
    for (const Layout::Entry& field : port.layout->entries) {
      if (field.declaration->kind != Kind::kFlow) continue;
      for (int offset = field.offset; offset < field.offset + field.size; ++offset) {
        const NodeId flow = evaluator_.cells().unknown(port.cells[offset]);
        for (int side = 0; side <= (passed_on ? 1 : 0); ++side) {
          terms_.push_back(side == 0 ? flow : graph().apply(Op::kNegate, flow));
          lowered_.sums.push_back({.child = entry.child, .side = side, .cell = offset});
        }
        ++lowered_.written;
      }
    }
  }

  /// A variable is an unknown even if no equation in force holds it.
  void add_variable(const Layout::Entry& entry) {
    for (int i = 0; entry.child == kNone && i < entry.size; ++i) {
      const int cell = world_.entities[entity_].cells[entry.offset + i];
      if (!world_.cells[cell].has(Cell::kLive)) continue;
      unused_.push_back(evaluator_.cells().unknown(cell));
      if (entry.declaration->kind != Kind::kTotal) continue;
      terms_.push_back(graph().apply(Op::kNegate, unused_.back()));
      lowered_.sums.push_back({.cell = cell});
      ++lowered_.written;
    }
  }

  UnknownKind kind_of_unknown(int cell) const {
    if (cell < 0) return UnknownKind::kOwn;
    const Cell& record = world_.cells[cell];
    const Kind kind = record.declaration->kind;
    if (kind == Kind::kPotential) return UnknownKind::kPotential;
    if (record.owner != entity_ || kind == Kind::kTotal) return UnknownKind::kKept;
    if (kind == Kind::kFlow) return record.has(Cell::kPinned) ? UnknownKind::kKept : UnknownKind::kFlow;
    return record.has(Cell::kPinned) || record.has(Cell::kGiven) ? UnknownKind::kOwn : UnknownKind::kVariable;
  }

  void compile() {
    std::vector<NodeId> roots = equations_;
    for (const auto* more : {&terms_, &formulas_, &unused_}) roots.insert(roots.end(), more->begin(), more->end());
    Fragment fragment;
    const std::vector<NodeId> copies = evaluator_.extract(roots, fragment, lowered_);
    const auto first_term = copies.begin() + std::ssize(equations_);
    const auto first_formula = first_term + std::ssize(terms_);
    fragment.equations.assign(copies.begin(), first_term);
    fragment.terms.assign(first_term, first_formula);
    fragment.formulas.assign(first_formula, first_formula + std::ssize(formulas_));
    std::ranges::transform(lowered_.unknowns, fragment.unknowns.begin(),
                           [this](int cell) { return kind_of_unknown(cell); });
    lowered_.written += static_cast<int>(equations_.size());
    lowered_.kernel = world_.library->kernels().compile(std::move(fragment));
    if (lowered_.kernel->highest_order() > kHighestOrder) {
      throw Failure(Reason::kInvalidModel, layout_.definition->location,
                    fmt::format("`der` may be nested at most {} deep", kHighestOrder));
    }
  }

  World& world_;
  int entity_;
  const Layout& layout_;
  Evaluator evaluator_;
  Lowered lowered_;
  std::vector<NodeId> equations_;
  std::vector<NodeId> terms_;
  std::vector<NodeId> formulas_;
  std::vector<NodeId> unused_;
};

/// Rewrites the cells as offsets, if all like parts in a like situation would come to the same.
bool make_relative(const World& world, int entity, const Dependencies& dependencies, Lowered& lowered) {
  const Layout& layout = *world.entities[entity].layout;
  const auto is_own = [&](int cell) { return cell < 0 || world.cells[cell].owner == entity; };
  const auto is_choice = [&](int cell) {
    return is_own(cell) && std::ranges::count(layout.choices, world.cells[cell].offset, &Layout::Choice::offset) > 0;
  };
  const auto is_total = [](const Lowered::Sum& sum) { return sum.child == kNone && sum.initial == nullptr; };
  if (!layout.shared || !lowered.links.empty() || !dependencies.watches.empty() ||
      !std::ranges::all_of(dependencies.passed, is_own) || !std::ranges::all_of(dependencies.structural, is_choice) ||
      !world.entities[entity].participants.empty()) {
    return false;
  }
  const auto to_offset = [&](int& cell) { cell = cell < 0 ? cell : world.cells[cell].offset; };
  std::ranges::for_each(lowered.unknowns, to_offset);
  std::ranges::for_each(lowered.knowns, to_offset);
  for (Lowered::Sum& sum : lowered.sums) {
    if (is_total(sum)) to_offset(sum.cell);
  }
  lowered.relative = true;
  return true;
}

bool is_same(const Lowered& a, const Lowered& b) {
  return a.kernel == b.kernel && a.relative == b.relative && a.unknowns == b.unknowns && a.knowns == b.knowns &&
         a.sums == b.sums && a.links == b.links && a.sources == b.sources;
}

void install(World& world, int body, const std::shared_ptr<const Lowered>& lowered) {
  const std::shared_ptr<const Lowered> old = world.readers[body].lowered;
  if (old == lowered || (old && lowered && is_same(*old, *lowered))) return;
  leave_island(world, body);
  const int entity = world.readers[body].entity;
  for (const int cell : world.entities[entity].cells) {
    if (world.cells[cell].column != kNone) world.cells.edit(cell).column = kNone;
  }
  if (world.entities[entity].kind != Entity::Kind::kProcess) {
    if (lowered) count_links(world, lowered->links, 1);
    if (old) count_links(world, old->links, -1);
  }
  world.readers.edit(body).lowered = lowered;
  if (!lowered) return;
  int mark = kNone;
  for (const int unknown : lowered->kernel->eliminated()) {
    world.cells.edit(cell_of(world, body, lowered->unknowns[unknown])).column = --mark;
  }
  if (!lowered->unknowns.empty() || !lowered->links.empty() || lowered->kernel->rows() > 0 ||
      !world.entities[entity].layout->ports.empty()) {
    world.agenda.homeless.push_back(body);
  }
}

}  // namespace

void lower_body(World& world, int body) {
  const int entity = world.readers[body].entity;
  const Layout& layout = *world.entities[entity].layout;
  std::vector<int> situation;
  std::shared_ptr<const Lowered> lowered;
  Dependencies dependencies;
  if (layout.shared) {
    situation = situation_of(world, world.entities[entity]);
    lowered = world.library->body(*layout.definition, situation);
  }
  if (!lowered) {
    Lowering lowering(world, entity);
    Lowered made = lowering.run();
    dependencies = std::move(lowering.dependencies());
    for (const int cell : made.unknowns) {
      if (cell >= 0 && world.cells[cell].owner != entity) pin(world, cell);
    }
    const bool shared = make_relative(world, entity, dependencies, made);
    lowered = std::make_shared<const Lowered>(std::move(made));
    if (shared) world.library->remember(*layout.definition, std::move(situation), lowered);
  }
  install(world, body, lowered);
  // Whether or not it came from the library, it must depend on the same cells, or forks would restart differently.
  if (lowered->relative) dependencies = {};
  for (const int known : lowered->knowns) {
    dependencies.passed.push_back(lowered->relative ? world.entities[entity].cells[known] : known);
  }
  depend(world, body, std::move(dependencies));
  // One of its own watches may have pinned a variable after its kind was settled.
  for (const int unknown : lowered->kernel->eliminated()) {
    if (world.cells[cell_of(world, body, lowered->unknowns[unknown])].has(Cell::kPinned)) mark_stale(world, body);
  }
}

void clear_body(World& world, int body) {
  install(world, body, nullptr);
  depend(world, body, {});
}

}  // namespace isqs
