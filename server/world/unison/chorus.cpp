// Which parts go side by side, and which alone.

#include "world/unison/chorus.hpp"

#include <algorithm>

#include "world/unison/stanza.hpp"

namespace isqs::unison {
namespace {

// Enough lanes to hide the cost of walking the text, and few enough for their columns to stay in the cache.
constexpr int kLanes = 128;

void list_assigned(const Block& block, std::set<std::string>& names) {
  for (const Statement& statement : block) {
    if (statement.kind == Statement::Kind::kAssign) names.insert(variable_of(statement).name);
    for (const Block& inner : statement.blocks) list_assigned(inner, names);
  }
}

constexpr int kLeastCrowd = 256;

bool surveys_crowd(const World& world, const Expression& expression, int calls) {
  if (const Definition* type = expression.iteration.instances_of; type != nullptr) {
    // That many have come or gone, at least.
    if (world.cells[world.globals.first_population + type->index].value() >= kLeastCrowd) return true;
  }
  if (expression.function != nullptr && calls > 0 && surveys_crowd(world, *expression.function->body, calls - 1))
    return true;
  return std::ranges::any_of(expression.operands, [&](const ExpressionPtr& operand) {
    return operand && surveys_crowd(world, *operand, calls);
  });
}

class Chorus {
 public:
  Chorus(World& world, const Member& every, std::span<const double> parts,
         const std::function<void(std::size_t)>& alone)
      : world_(world), every_(every), parts_(parts), alone_(alone), stream_(world.agenda.random) {
    list_assigned(every.block, assigned_);
  }

  void run() {
    // To begin again costs about as much as this many parts that go alone.
    const std::size_t worthwhile = 2 + parts_.size() / 1000;
    std::size_t stretch = 1;
    while (next_ < parts_.size()) {
      const std::size_t began = next_;
      if (!side_by_side()) stretch = parts_.size();
      for (const std::size_t end = std::min(next_ + stretch, parts_.size()); next_ < end; ++next_) go_alone();
      stretch = next_ - stretch - began < worthwhile ? 2 * stretch : 1;
    }
    if (has_drawn_) draw_random(world_);
  }

 private:
  void go_alone() {
    const std::uint64_t own = world_.agenda.random = branch_of(stream_, next_);
    alone_(next_);
    has_drawn_ = std::exchange(world_.agenda.random, stream_) != own || has_drawn_;
  }

  /// Goes on up to a part that must go alone. False if the block is unfit.
  bool side_by_side() {
    if (!world_.shortcuts.rosters) world_.shortcuts.rosters = std::make_shared<Rosters>();
    const std::shared_ptr<Rosters> rosters = world_.shortcuts.rosters;
    rosters->begin_pass();
    try {
      const std::shared_ptr<Roster> roster = rosters->of(world_, parts_);
      Pass pass{world_, *rosters, *roster, assigned_};
      const std::size_t end = roster->are_present(world_) ? parts_.size() : first_absent();
      while (next_ < end && sing(pass, std::min<std::size_t>(lanes_, end - next_))) {
      }
      return true;
    } catch (const Unfit&) {
      return false;
    }
  }

  std::size_t first_absent() const {
    const auto is_there = [this](double part) { return is_present(world_, entity_of(world_, part)); };
    return std::ranges::find_if_not(parts_.subspan(next_), is_there) - parts_.begin();
  }

  /// False if it has come to one that must go alone.
  bool sing(Pass& pass, std::size_t count) {
    streams_.resize(count);
    for (std::size_t i = 0; i < count; ++i) streams_[i] = branch_of(stream_, next_ + i);
    std::size_t done = 0;
    try {
      done = run_stanza(pass, every_, static_cast<int>(next_), streams_);
    } catch (const TooWide&) {
      if (count == 1) throw Unfit{};
      lanes_ = (count + 3) / 4;
      return true;
    }
    for (std::size_t i = 0; i < done && !has_drawn_; ++i) has_drawn_ = streams_[i] != branch_of(stream_, next_ + i);
    next_ += done;
    return done == count;
  }

  World& world_;
  const Member& every_;
  std::span<const double> parts_;
  const std::function<void(std::size_t)>& alone_;
  std::uint64_t stream_;
  std::set<std::string> assigned_;
  std::vector<std::uint64_t> streams_;
  std::size_t next_ = 0;
  std::size_t lanes_ = kLanes;
  bool has_drawn_ = false;
};

}  // namespace

bool surveys_crowd(const World& world, const Block& block) {
  if (world.entities.in_use() < kLeastCrowd) return false;
  return std::ranges::any_of(block, [&](const Statement& statement) {
    const auto in_operand = [&](const ExpressionPtr& operand) { return operand && surveys_crowd(world, *operand, 2); };
    return std::ranges::any_of(statement.operands, in_operand) ||
           std::ranges::any_of(statement.blocks, [&](const Block& inner) { return surveys_crowd(world, inner); });
  });
}

void run(World& world, const Member& every, std::span<const double> parts,
         const std::function<void(std::size_t)>& alone) {
  Chorus(world, every, parts, alone).run();
}

}  // namespace isqs::unison
