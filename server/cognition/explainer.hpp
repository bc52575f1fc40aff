#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "cognition/drivers.hpp"
#include "cognition/why.hpp"
#include "world/evaluator.hpp"

namespace isqs {

using Causes = std::vector<Cause>;

/// What all the steps of one answer share.
struct Investigation {
  const Simulation& simulation;
  const Inquiry& inquiry;
  bool in_full = false;
  int replays = 0;  ///< How many more it may make.
  int budget = 0;   ///< Likewise for causes.
  bool complete = true;
  std::set<std::string> told;
  std::map<std::int64_t, std::shared_ptr<const World>> earlier;  ///< By the change that came next.
};

/// Adds the causes of things as they stand in one world, at one depth of an answer. What the role may not know is left
/// out, and its own causes take its place.
class Explainer {
 public:
  Explainer(Investigation& investigation, const World& world, int depth = 0)
      : investigation_(investigation), world_(world), depth_(depth) {}

  // In explain_expressions.cpp.
  void expression(const Expression& expression, Frame& frame, Causes& out) const;
  /// Those parts of a condition that make it come out as it does.
  void condition(const Expression& condition, Frame& frame, Causes& out) const;
  void goal(const Member& goal, Causes& out) const;
  /// `subject` lists the participants, or is empty for any. Unless `now`, it may tell of an instance that has ended.
  void process(const Definition& process, const std::string& subject, bool now, Causes& out) const;

  // In explain_history.cpp.
  void event(const std::string& subject, std::string text, const Change& change, bool seen, Causes& out) const;

 private:
  /// A cell's value at some time, and the last change to it then.
  struct Standing {
    int cell = kNone;
    double time = 0;
    double value = 0;
    std::shared_ptr<const Change> last;
  };

  const Role* role() const { return investigation_.inquiry.role; }
  bool is_present_time() const { return &world_ == &investigation_.simulation.world(); }
  Explainer deeper() const { return {investigation_, world_, depth_ + 1}; }
  Evaluator evaluator() const { return {world_, world_.time}; }
  Standing standing(int cell) const {
    return {cell, world_.time, world_.cells[cell].value(), last_change(world_, cell)};
  }

  // In explain_values.cpp.
  /// Adds a cause that has not been told yet, after `explain` has found its own.
  void add(Cause cause, bool seen, Causes& out,
           const std::function<void(const Explainer&, Causes&)>& explain = nullptr) const;
  void member(Place place, int element, Causes& out) const;
  void cell(const Standing& standing, Causes& out) const;
  void variable(int cell, Causes& out) const;
  void drivers(int cell, Causes& out) const;
  void driver(const Driver& driver, double total, Causes& out) const;
  void loop(int cell, const Drivers& drivers, Causes& out) const;
  void stores(int cell, const Drivers& drivers, Causes& out) const;
  void setting(const Standing& standing, Causes& out) const;
  void choice(const Standing& standing, Causes& out) const;
  void joint(const Standing& standing, Causes& out) const;

  // In explain_expressions.cpp.
  bool holds(const Expression& condition, Frame& frame) const;
  void operands(const Expression& expression, Frame& frame, Causes& out) const;
  void aggregate(const Expression& expression, Frame& frame, Causes& out) const;
  void mode(int part, const std::string& name, Causes& out) const;
  void ways_into(int part, int scope, Causes& out) const;
  void instance(int process, Causes& out) const;

  // In explain_facts.cpp.
  void fact(const Relation& relation, const Facts::Tuple& arguments, Causes& out) const;
  void support(const Facts::Support& support, const Facts::Tuple& arguments, Causes& out) const;
  void shortfall(const Rule& rule, std::size_t next, Frame frame, std::vector<bool> bound, Causes& out) const;

  // In explain_history.cpp.
  void change(const Change& change, Causes& out) const;
  void statement(const Change& change, Causes& out) const;
  void premises(const Change& change, Causes& out) const;
  void moving_premise(const Premise& premise, const Change& change, Causes& out) const;
  /// Null, with a note, if that would take too long.
  std::shared_ptr<const World> world_before(const Change& change, const std::string& about, Causes& out) const;

  Investigation& investigation_;
  const World& world_;
  int depth_;
};

/// Whether it is the name of a part, port or process, and not of a `discrete` that refers to one.
bool names_fixed_part(const Expression& expression);

}  // namespace isqs
