// Statements for some lanes at once, and the writing back of what they assign.

#include "world/unison/stanza.hpp"

#include <algorithm>

#include "world/budget.hpp"
#include "world/history.hpp"
#include "world/readers.hpp"

namespace isqs::unison {
namespace {

/// So many operations on one lane take as long as one of the evaluator's.
constexpr std::int64_t kLanesToStep = 16;

class Stanza {
 public:
  Stanza(Pass& pass, const Member& every, int first, std::span<std::uint64_t> streams)
      : pass_(pass),
        world_(pass.world),
        every_(every),
        first_(first),
        reckoner_(pass, first, streams),
        locals_{.self = &reckoner_.self()} {}

  int run() {
    block(every_.block);
    const int lanes = reckoner_.sound_lanes();
    world_.work += lanes;
    spend(world_, reckoner_.effort() / kLanesToStep, every_.location);
    write_back(lanes);
    return lanes;
  }

 private:
  /// Of one element.
  struct Assignment {
    Field* field = nullptr;
    int element = 0;
    Column values;
    /// A change of quality is noted with the fields that it went by. Quantities change too often for that.
    std::optional<std::vector<const Field*>> premises;
  };

  void block(const Block& statements) {
    for (const Statement& statement : statements) {
      const std::size_t heeded = reckoner_.heeded().size();
      carry_out(statement);
      if (statement.kind != Statement::Kind::kLet) reckoner_.heeded().resize(heeded);
    }
  }

  void carry_out(const Statement& statement) {
    using Kind = Statement::Kind;
    switch (statement.kind) {
      case Kind::kLet:
        return locals_.bind(statement.local, reckoner_.numbers(*statement.operands[0], locals_));
      case Kind::kAssign:
        return assign(statement);
      case Kind::kBlock:
        return block(statement.blocks[0]);
      case Kind::kIf: {
        const Column condition = reckoner_.numbers(*statement.operands[0], locals_).scalar;
        reckoner_.where(condition, [&] { block(statement.blocks[0]); });
        if (statement.blocks.size() > 1)
          reckoner_.where(reckoner_.negated(condition), [&] { block(statement.blocks[1]); });
        return;
      }
      case Kind::kFor:
        if (statement.iteration.instances_of == nullptr) return repeat(statement);
        [[fallthrough]];
      default:
        return reckoner_.give_up_where({1});
    }
  }

  void repeat(const Statement& loop) {
    const int from = reckoner_.whole(*loop.iteration.from, locals_);
    const int to = reckoner_.whole(*loop.iteration.to, locals_);
    for (int turn = from; turn <= to; ++turn) {
      if (++turns_ > kMostLoopTurns) throw Unfit{};
      locals_.bind(loop.iteration.local, Column{static_cast<double>(turn)});
      block(loop.blocks[0]);
    }
  }

  void assign(const Statement& statement) {
    const Expression& variable = variable_of(statement);
    if (variable.operands.size() > 1 || variable.operands[0]->kind != Expression::Kind::kSelf)
      return reckoner_.give_up_where({1});
    Field& field = pass_.roster.field(world_, pass_.rosters, variable.name);
    const Member& declaration = *field.declaration;
    if (declaration.kind != Member::Kind::kDiscrete || declaration.resource) return reckoner_.give_up_where({1});

    const Bundle value = reckoner_.numbers(*statement.operands[1], locals_);
    const Bundle old = reckoner_.own(variable.name);
    reckoner_.heeded().pop_back();
    const bool is_whole = &variable == statement.operands[0].get();
    const int only = is_whole ? kNone : reckoner_.whole(*statement.operands[0]->operands[1], locals_) - 1;
    if (is_whole ? value.is_vector && value.size() != old.size() : only < 0 || only >= old.size()) throw Unfit{};
    std::optional<std::vector<const Field*>> premises;
    if (declaration.type.kind > Type::Kind::kInt) premises = reckoner_.heeded();

    const std::span<Column> now = reckoner_.columns(old.size());
    for (int i = 0; i < old.size(); ++i) {
      now[i] = old[i];
      if (!is_whole && i != only) continue;
      expect_in_range(declaration, value[i]);
      const Column& active = reckoner_.active();
      now[i] = active.is(1) ? value[i] : reckoner_.apply(Op::kSelect, active, value[i], old[i]);
      assignments_.push_back({&field, i, now[i], premises});
    }
    reckoner_.set_own(variable.name, field.is_vector ? Bundle(now) : Bundle(now.front()));
  }

  void expect_in_range(const Member& declaration, const Column& value) {
    if (declaration.type.kind == Type::Kind::kInt)
      reckoner_.give_up_where(reckoner_.apply(Op::kLess, reckoner_.apply(Op::kFloor, value), value));
    if (!declaration.low || !declaration.high) return;
    Reckoner::Locals none{.self = &reckoner_.self()};
    reckoner_.give_up_where(reckoner_.apply(Op::kLess, value, reckoner_.numbers(*declaration.low, none).scalar));
    reckoner_.give_up_where(reckoner_.apply(Op::kLess, reckoner_.numbers(*declaration.high, none).scalar, value));
  }

  // GCC drops a call that does nothing but prefetch, unless it is inlined early.
  [[gnu::flatten]] void write_back(int lanes) {
    if (lanes == 0 || assignments_.empty()) return;
    const std::vector<int>& items = pass_.roster.items(every_);
    world_.shortcuts.locators = nullptr;
    // A column may be the very numbers of a field that is about to be written.
    std::vector<double> values(assignments_.size());
    for (int lane = 0; lane < lanes; ++lane) {
      const int part = first_ + lane;
      const int ahead = std::min(part + kPrefetched, pass_.roster.size() - 1);
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = assignments_[i].values[lane];
        world_.cells.prefetch(assignments_[i].field->cells[assignments_[i].element][ahead]);
      }
      for (std::size_t i = 0; i < values.size(); ++i) {
        const Assignment& assignment = assignments_[i];
        double& number = assignment.field->numbers[assignment.element][part];
        if (number == values[i]) continue;
        number = values[i];
        const int cell = assignment.field->cells[assignment.element][part];
        if (assignment.premises) {
          write_with_premises(*assignment.premises, part, cell, number);
        } else {
          set_sample(world_, cell, number, items[part]);
          if (world_.cells[cell].first_edge != kNone) tell_readers(world_, cell);
        }
      }
    }
    for (const Assignment& assignment : assignments_) {
      Field& field = *assignment.field;
      pass_.rosters.note_edit(*field.declaration);
      field.stamp = pass_.rosters.last_edit(*field.declaration);
      field.uniform[assignment.element] = false;
    }
  }

  void write_with_premises(const std::vector<const Field*>& premises, int part, int cell, double value) {
    const Occasion occasion{.member = &every_, .owner = pass_.roster.references()[part]};
    const Because because(world_, std::make_shared<const Occasion>(occasion));
    for (const Field* field : premises) {
      for (const std::vector<int>& cells : field->cells) world_.heeded.push_back(cells[part]);
    }
    write(world_, cell, value);
  }

  static constexpr int kPrefetched = 6;
  static constexpr int kMostLoopTurns = 10'000;

  Pass& pass_;
  World& world_;
  const Member& every_;
  int first_;
  Reckoner reckoner_;
  Reckoner::Locals locals_;
  std::vector<Assignment> assignments_;
  int turns_ = 0;
};

}  // namespace

const Expression& variable_of(const Statement& assignment) {
  const Expression& target = *assignment.operands[0];
  return target.kind == Expression::Kind::kElement ? *target.operands[0] : target;
}

int run_stanza(Pass& pass, const Member& every, int first, std::span<std::uint64_t> streams) {
  return Stanza(pass, every, first, streams).run();
}

}  // namespace isqs::unison
