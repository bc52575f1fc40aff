#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "proof/automaton.hpp"
#include "proof/path.hpp"
#include "proof/state.hpp"

namespace isqs::proof {

/// A comparison of continuous values, which keeps its side while time passes up to the next event.
struct Watch {
  Form form;  ///< In live variables.
  Form value;
  Form rate;
  int side = 0;

  auto operator<=>(const Watch&) const = default;
};

/// An event that `on` blocks have yet to hear of.
struct Notice {
  std::string kind;
  std::string name;
  std::vector<double> subjects;
};

/// A world in the course of a step, along one path.
struct Moment {
  const Automaton* automaton = nullptr;
  Path* path = nullptr;
  State state;

  // As the equations were last solved.
  std::map<int, Form> rates;
  std::set<int> algebraic;
  std::vector<Watch> equation_watches;
  std::map<Form, int> sides;  ///< Of the comparisons in equations that are on their boundary.
  bool has_ties = false;      ///< There have been such.

  // Since then.
  bool remodelled = false;  ///< A mode, branch or process has changed.
  std::set<int> assigned;   ///< Variables.

  bool rederive = false;  ///< A parameter has been assigned.
  std::set<int> making;   ///< Entities whose start values are being worked out.
  std::vector<Notice> notices;

  std::map<int, Interval> intervals;  ///< Bounds on variables, which hold until the next step.
  std::map<int, int> drifting;        ///< Variables that may change as time passes, each with its pace's slot or -1.
  std::map<std::vector<Form>, Form> relaxations;

  bool is_starting() const { return state.cue == State::Cue::kStart; }
  /// The parts, then the active processes.
  std::vector<int> entities() const;
  bool is_present(int entity) const;
  /// 0 for none.
  int chosen(int entity, int choice) const;
  bool is_in_force(int entity, int scope) const;
  bool is_in_force(Place place) const;
  /// Every trigger in force.
  std::vector<Site> triggers() const;
  /// The task that ramps or holds a slot, or null.
  const Task* driver(int slot) const;
  bool is_ramped(int slot) const;
  void announce(Notice notice);

  /// Of a form in live variables.
  Form value_of(const Form& form) const;
  Form rate_of(const Form& form) const;
  bool drifts(const Form& form) const;
  /// Bounds from those of each variable by itself.
  Interval interval(const Form& form);
  /// Which way a form that is at 0 goes.
  int heading(const Form& rate);
};

}  // namespace isqs::proof
