#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "world/failure.hpp"
#include "world/gauge.hpp"
#include "world/readers.hpp"

namespace isqs {

/// A name of some entity.
struct Place {
  int entity = kNone;
  const Layout::Entry* entry = nullptr;
};

/// The one operation that an arithmetic operator or function comes to.
Op plain_op(Operator op);

/// Gives expressions their meaning in a world, by partial evaluation: what is settled becomes a number, and what
/// moves becomes a graph over cells. So statements, conditions and equations all mean the same by the same words.
class Evaluator {
 public:
  enum class Purpose : std::uint8_t {
    kValue,      ///< A value at one time.
    kCondition,  ///< Something to be kept up to date. Continuous comparisons get watches.
    kEquation,   ///< Likewise, and choices between discrete values are left to the kernel.
  };

  /// An expression under `der` that needs a state of its own.
  struct HiddenState {
    NodeId node = 0;
    const Expression* source = nullptr;
  };

  /// A comparison of continuous values that an observer has made, and how it came out.
  struct Comparison {
    NodeId difference = 0;
    NodeId size = 0;
    double side = 0;
  };

  Evaluator(World& world, Purpose purpose);
  /// For an observer, who can change nothing.
  Evaluator(const World& world, double time);

  Value evaluate(const Expression& expression, Frame& frame);
  /// With each term made a number. One that is not finite is a failure.
  Value numbers(const Expression& expression, Frame& frame);
  double number(const Expression& expression, Frame& frame) { return numbers(expression, frame).number(); }
  bool holds(const Expression& expression, Frame& frame) { return number(expression, frame) != 0; }
  /// The part, port or process that an expression names.
  int entity(const Expression& expression, Frame& frame);
  /// What a `kMember` names.
  Place place(const Expression& member, Frame& frame);
  std::string key(const std::string& word, std::span<const ExpressionPtr> indices, Frame& frame);
  /// The values that a `for` runs over, whatever its `within` says.
  std::vector<double> range(const Iteration& iteration, Frame& frame);
  /// Those that a statement runs over.
  std::vector<double> turns(const Iteration& iteration, Frame& frame);

  Value read(Place place, Location location, double actor = 0);
  /// False for a sensor whose `when` does not hold for the actor.
  bool is_in_sight(Place place, double actor);
  /// Makes a term a number, and from now on depends on all that went into it.
  double freeze(Term term);
  /// -1, 0 or 1 as the left is below, equal to or above the right.
  Term compare(Term left, Term right);
  Term trend(Term term);
  Term apply(Op op, Term a, Term b = {}, Term c = {});
  NodeId node(Term term) { return term.is_number() ? cells_.graph.constant(term.number) : term.node; }
  bool varies(Term term) const { return !term.is_number() && cells_.graph[term.node].varies; }
  /// How far a term may be off now.
  double band(Term term) { return varies(term) ? gauge_.band(cells_, term.node) : 0; }
  /// The value of a cell that decides structure.
  double structural(int cell);
  const Facts& facts(const Relation& relation);

  /// The left side less the right of each continuous comparison that an observer has made.
  const std::vector<double>& margins() const { return margins_; }
  /// Has an observer compare the distance of every instance that moves, and not only of those that are near.
  void compare_all() { compares_all_ = true; }
  /// Has an observer add each cell that it reads to a list.
  void list_reads_in(std::vector<int>& cells) { reads_ = &cells; }
  const std::vector<Comparison>& comparisons() const { return comparisons_; }
  /// For an observer, between expressions. Whether the terms found since the last call will be right for as long as
  /// only time passes, and the comparisons come out the same.
  bool end_reading();
  CellGraph& cells() { return cells_; }
  Dependencies& dependencies() { return dependencies_; }
  const std::vector<HiddenState>& hidden_states() const { return hidden_states_; }

  /// Copies nodes into a fragment of their own, with its leaves numbered in order of use, and lists their cells.
  std::vector<NodeId> extract(std::span<const NodeId> roots, Fragment& fragment, Lowered& lowered) const;

 private:
  class Nesting;

  Value dispatch(const Expression& expression, Frame& frame);
  Value member(const Expression& expression, Frame& frame);
  int find_added(const std::string& name);
  const Layout::Entry* find_entry(int holder, const std::string& name);
  Value definition(Place place, Location location, double actor);
  Value driven(Place place);
  Term cell(int id);
  std::optional<std::span<const int>> parameter_cells(const Expression& vector, Frame& frame);
  Value element(const Expression& expression, Frame& frame);
  Value call(const Expression& expression, Frame& frame);
  Term is_in_mode(const Expression& expression, Frame& frame);
  Term is_active(const Expression& expression, Frame& frame);
  std::vector<double> tuple(const Expression& expression, Frame& frame);
  std::vector<double> candidates(const Iteration& iteration, Frame& frame);
  Value aggregate(const Expression& expression, Frame& frame);
  Term extreme(const Expression& expression, const std::vector<double>& keys, const std::vector<Value>& values);

  Value operation(const Expression& expression, Frame& frame);
  Value logic(const Expression& expression, Frame& frame);
  Term decided(Term condition);
  Term comparison(const Expression& expression, Frame& frame);
  Term is_below(Term left, Term right);
  Term kinked(Op op, Term a, Term b);
  Term floor(Term term);
  Term watch(NodeId value, NodeId size, WatchKind kind);
  Value derivative(const Expression& expression, Frame& frame);
  Value under(bool Evaluator::* flag, const Expression& expression, Frame& frame);
  Term structure_test(const Expression& expression, Frame& frame);
  Value arithmetic(const Expression& expression, const std::vector<Value>& operands);
  Value elementwise(Op op, const Value& a, const Value& b, Location location);
  Term sum(std::vector<Term> terms);
  Term table(const std::vector<Value>& operands, Location location);
  Term term(NodeId id) const { return cells_.graph.is_constant(id) ? Term{cells_.graph[id].value} : Term{0, id}; }

  const World& world_;
  World* writable_ = nullptr;
  Purpose purpose_;
  double time_;
  CellGraph cells_;
  Gauge gauge_;
  Dependencies dependencies_;
  std::vector<HiddenState> hidden_states_;
  std::map<std::tuple<int, const Layout::Entry*, double>, Value> definitions_;
  std::vector<double> margins_;
  std::vector<Comparison> comparisons_;
  std::vector<int>* reads_ = nullptr;
  int depth_ = 0;
  int calls_ = 0;
  std::int64_t steps_ = 0;
  bool before_instant_ = false;
  bool no_event_ = false;
  bool momentary_ = false;
  bool compares_all_ = false;
};

}  // namespace isqs
