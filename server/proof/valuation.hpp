#pragma once

#include <cstdint>
#include <vector>

#include "proof/moment.hpp"

namespace isqs::proof {

/// A number. Truth values, texts and references are constants, since a comparison is decided by the path.
struct Quantity {
  Form form;
  bool moving = false;  ///< A continuous value enters it.
};

/// A scalar, which stands for itself at every index, or a vector.
using Quantities = std::vector<Quantity>;

inline const Quantity& element(const Quantities& all, std::size_t index) { return all[all.size() == 1 ? 0 : index]; }

/// Where an expression stands.
struct Context {
  Context() = default;
  explicit Context(const Frame& frame);
  Context(const Automaton& automaton, Site site) : Context(frame_of(automaton.world(), site.entity, *site.item)) {}
  void bind(int local, Quantities value);

  int self = kScenario;
  std::vector<Quantities> locals;
};

/// An expression names what does not exist now. As a condition, it does not hold.
struct Absent : Trouble {};

/// By comparison, for each time that it was made.
using Differences = std::map<const Expression*, std::vector<Form>>;

class Unknowns;

/// Gives expressions the meaning that `Evaluator` does, as linear forms. It throws a `Trouble` at any other.
class Valuation {
 public:
  enum class Purpose : std::uint8_t {
    kProbe,      ///< Only to find whether a continuous value enters it. If one does, the result means nothing.
    kCondition,  ///< Equal sides are compared by where they are heading, and watched.
    kStatement,  ///< Likewise, by the rates as they were last solved, and it may make open choices.
    kGuess,      ///< Before the equations are solved.
    kPoint,      ///< At one time, with no heading.
    kEquation,
  };

  Valuation(Moment& moment, Purpose purpose, Unknowns* unknowns = nullptr)
      : moment_(moment), automaton_(*moment.automaton), path_(*moment.path), purpose_(purpose), unknowns_(unknowns) {}

  Quantities evaluate(const Expression& expression, Context& context);
  /// As it is now, with no live variable.
  Quantities freeze(const Expression& expression, Context& context);
  Form number(const Expression& expression, Context& context) { return freeze(expression, context).front().form; }
  Rational constant(const Expression& expression, Context& context);
  bool holds(const Expression& expression, Context& context) { return constant(expression, context).sign() != 0; }
  /// What a `kMember` names.
  Place place(const Expression& member, Context& context);
  /// What a `for` runs over.
  std::vector<Rational> range(const Iteration& iteration, Context& context);
  /// Those of them that a statement runs over.
  std::vector<Rational> turns(const Iteration& iteration, Context& context);
  Quantities read(Place place, Location location);
  /// Gives a name its start value, unless it has a value.
  void start(Place place);
  /// Refuses a value that the simulator would.
  void check_value(Place place, const Form& value, Location location);
  Quantity product(const Quantity& a, const Quantity& b, Location location);
  Quantity quotient(const Quantity& a, const Quantity& b, Location location);
  /// -1, 0 or 1. With a `tie`, 0 may be given as that.
  int side(const Quantity& difference, Location location, int tie = 0);

  /// The difference of the sides of each comparison of numbers in a formula, also of those that its truth does not
  /// need.
  Differences differences(const Expression& formula);

  bool is_tainted() const { return tainted_; }
  const std::vector<Watch>& watches() const { return watches_; }
  /// The slots of the continuous values that it has read.
  const std::set<int>& reads() const { return reads_; }

 private:
  // In valuation.cpp: names and aggregates.
  Quantities dispatch(const Expression& expression, Context& context);
  int entity(const Expression& expression, Context& context);
  Quantities member(const Expression& expression, Context& context);
  Quantities definition(Place place, Location location);
  Quantity read_slot(Place place, int slot, Location location);
  Quantity pace(int slot, Location location);
  void heed(const Definition& process) const;
  bool is_active(const Expression& expression, Context& context);
  Quantities aggregate(const Expression& expression, Context& context);

  // In operators.cpp.
  Quantities operation(const Expression& expression, Context& context);
  Quantities logic(const Expression& expression, Context& context);
  void survey(const Expression& expression, Context& context);
  bool comparison(const Expression& expression, const Quantities& left, const Quantities& right);
  int side_in_motion(const Quantity& difference, const Form& value, int tie);
  Quantity extreme(const Quantity& a, const Quantity& b, int sense, Location location);
  Quantity floor(const Quantity& quantity, Location location);
  Quantity power(const Expression& expression, const Quantity& base, const Quantity& exponent);
  Quantity function(const Expression& expression, const std::vector<Quantity>& arguments);
  Quantity table(const std::vector<Quantities>& operands, Location location);
  Quantity derivative(const Quantity& quantity, Location location);
  Quantity draw(const Expression& expression, Context& context);
  Quantity scalar_operation(const Expression& expression, const std::vector<Quantity>& operands);
  std::optional<Rational> fixed(const Quantity& quantity);
  Interval bounds_of(const Quantity& quantity, Location location);
  Form relaxed(const std::vector<Form>& key, const std::vector<Rational>& corners);

  Moment& moment_;
  const Automaton& automaton_;
  Path& path_;
  Purpose purpose_;
  Unknowns* unknowns_;
  bool tainted_ = false;
  std::vector<Watch> watches_;
  std::set<int> reads_;
  std::optional<Differences> differences_;  ///< While they are being gathered.
  int depth_ = 0;
  int steps_ = 0;
};

}  // namespace isqs::proof
