#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "world/grid.hpp"
#include "world/unison/columns.hpp"
#include "world/unison/roster.hpp"

namespace isqs::unison {

struct Holder;

/// A scalar or a vector of columns. For parts, it may also have the way to their members.
struct Bundle {
  Bundle() = default;
  Bundle(const Column& only) : scalar(only) {}
  explicit Bundle(std::span<Column> all) : elements(all), is_vector(true) {}

  int size() const { return is_vector ? static_cast<int>(elements.size()) : 1; }
  /// A scalar stands for itself at every index.
  const Column& operator[](int index) const { return is_vector ? elements[index] : scalar; }

  Column scalar;
  std::span<Column> elements;
  bool is_vector = false;
  Holder* holder = nullptr;
};

/// The lanes of a level whose values count. Those of the others may be anything.
struct Mask {
  const Level* level = nullptr;
  Column active{1};
  const Mask* outer = nullptr;
  const Mask* base = nullptr;  ///< Another that it lies within.

  bool lies_within(const Mask* other) const;
};

/// A part for each lane of a level.
struct Holder {
  struct Memo {
    std::string name;
    bool before = false;
    bool is_defined = false;
    const Mask* mask = nullptr;  ///< Null if it is right in all lanes.
    Bundle value;
    std::vector<const Field*> heeded;
  };

  Roster* roster = nullptr;
  const Level* level = nullptr;  ///< Null for one part in all lanes.
  int first = 0;
  const int* places = nullptr;  ///< In the roster. Without them, the lanes go on from the `first`.
  std::optional<Column> references;
  std::vector<Memo> memos;
};

/// What lasts while a block is run for part after part, with nothing else in between.
struct Pass {
  World& world;
  Rosters& rosters;
  Roster& roster;
  const std::set<std::string>& assigned;  ///< The names that the block may assign.
  std::map<const Definition*, std::shared_ptr<Roster>> populations;
  std::set<const Roster*> strangers;  ///< Those of them that have none of the roster's parts.
  std::map<std::pair<const Roster*, double>, Grid> grids;
};

/// The evaluator's counterpart, for some lanes at once. It gives the same bits.
class Reckoner {
 public:
  struct Locals {
    Holder* self = nullptr;
    std::vector<Bundle> values;

    void bind(int local, const Bundle& value) {
      if (local >= std::ssize(values)) values.resize(local + 1);
      values[local] = value;
    }
  };

  /// For some parts of the pass's roster, each with its stream of random numbers.
  Reckoner(Pass& pass, int first, std::span<std::uint64_t> streams);
  Reckoner(const Reckoner&) = delete;
  Reckoner& operator=(const Reckoner&) = delete;
  ~Reckoner() = default;

  Bundle evaluate(const Expression& expression, Locals& locals);
  /// As for a statement: they are finite, and no longer move.
  Bundle numbers(const Expression& expression, Locals& locals);
  /// A whole number that is the same in all lanes.
  int whole(const Expression& expression, Locals& locals);
  Bundle own(const std::string& name) { return member_of(self_, name); }
  /// From now on it is read as this.
  void set_own(const std::string& name, const Bundle& value);

  /// Does something in those of the present lanes where a condition holds, if there are any.
  template <class Act>
  void where(const Column& condition, Act act) {
    const Column active = narrowed(condition);
    if (!Workspace::any(active)) return;
    const Mask* outer = std::exchange(mask_, &masks_.emplace_back(Mask{mask_->level, active, mask_}));
    act();
    mask_ = outer;
  }
  const Column& active() const { return mask_->active; }
  /// Nothing is right in the present lanes where this holds, and their parts are left to the interpreter.
  void give_up_where(const Column& condition);
  /// How many lanes come before the first of those.
  int sound_lanes() const { return sound_lanes_; }

  Column apply(Op op, const Column& a, const Column& b = {}, const Column& c = {}) { return space_.apply(op, a, b, c); }
  Column negated(const Column& truth) { return apply(Op::kSubtract, {1}, truth); }
  std::span<Column> columns(int count);
  Holder& self() { return self_; }
  /// The fields of its own parts that have been read.
  std::vector<const Field*>& heeded() { return heeded_; }
  std::int64_t effort() const { return space_.effort(); }

 private:
  /// The turns of an aggregate.
  struct Turns {
    Level level;
    Mask mask;
    Holder holder;
    Bundle keys;
    const Mask* made_in = nullptr;
    const Definition* type = nullptr;
    std::optional<std::pair<Bundle, Column>> ball;
  };

  // In reckoner.cpp: names.
  Bundle dispatch(const Expression& expression, Locals& locals);
  Bundle argument(const Expression& expression, Locals& locals);
  Bundle reference(Holder& holder);
  Holder& holder_of(const Expression& expression, Locals& locals);
  Column pick(const Holder& holder, const std::vector<double>& numbers, bool uniform = false);
  Bundle member(const Expression& expression, Locals& locals);
  Bundle member_of(Holder& holder, const std::string& name);
  void expect_unassigned(const Roster& roster, const std::string& name);
  Bundle definition(Holder& holder, const Expression& value, Holder::Memo& memo);
  Bundle element(const Expression& expression, Locals& locals);
  Column narrowed(const Column& condition);
  void expect_nowhere(const Column& condition);
  Column draw();

  // In arithmetic.cpp.
  Bundle operation(const Expression& expression, Locals& locals);
  Bundle choice(const Expression& expression, Locals& locals);
  Column logic(const Expression& expression, Locals& locals);
  Column comparison(const Expression& expression, Locals& locals);
  Column settled(Column value, const Column& left, const Column& right);
  Column floor(const Column& value);
  Bundle elementwise(Op op, const Bundle& a, const Bundle& b);
  Column dot(const Bundle& a, const Bundle& b);
  Bundle cross(const Bundle& a, const Bundle& b);
  Column table(const Column& x, const Bundle& xs, const Bundle& ys);
  Bundle arithmetic(Operator op, const Bundle& a, const Bundle& b, const Bundle& c);

  // In aggregates.cpp.
  Bundle aggregate(const Expression& expression, Locals& locals);
  Turns& turns_of(const Iteration& iteration, Locals& locals);
  Turns& instances(const Definition& type, const std::optional<std::pair<Bundle, Column>>& ball);
  const Grid& grid_of(Roster& roster, double radius, int dimensions);
  template <class List>
  Turns& add_turns(int most_each, List list);
  Bundle sums(const Level& level, const Bundle& values, const Column& kept);
  Column extreme(const Expression& expression, const Turns& turns, const Column& values, const Column& kept);

  Pass& pass_;
  const World& world_;
  std::span<std::uint64_t> streams_;
  Workspace space_;
  Level lanes_;
  Holder self_;
  std::deque<Mask> masks_;
  const Mask* mask_ = nullptr;
  std::deque<Level> lone_levels_;
  std::deque<Roster> own_rosters_;
  std::deque<std::tuple<Column, const Mask*, Holder>> holders_;
  std::deque<Turns> turns_;
  std::vector<const Field*> heeded_;
  int sound_lanes_;
  int depth_ = 0;
  std::int64_t steps_ = 0;
  bool before_instant_ = false;
  bool no_event_ = false;
};

}  // namespace isqs::unison
