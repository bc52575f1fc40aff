#pragma once

#include <map>
#include <optional>
#include <vector>

#include "proof/form.hpp"

namespace isqs::proof {

/// The closure of the values that something takes. An end that is empty is infinite.
struct Interval {
  std::optional<Rational> low;
  std::optional<Rational> high;

  bool is_bounded() const { return low && high; }
  bool is_point() const { return low && low == high; }
};

/// A convex set of points, never empty, each of whose faces may be open. Its variables are numbered below 2^30.
class Polyhedron {
 public:
  /// In terms of the variables that no equality defines.
  Form reduce(const Form& form) const { return form.substituted(definitions_); }
  bool allows(const Constraint& constraint) const;
  bool implies(const Constraint& constraint) const;
  /// One that it allows.
  void add(const Constraint& constraint);

  std::vector<Constraint> constraints() const;
  /// Some point of it.
  Point sample() const;
  bool contains(const Point& point) const;
  /// A point of round numbers that keeps away from every face that it can.
  Point centre() const;
  Interval bounds(const Form& form) const;
  /// The values that these forms take together, each as the variable that is its key.
  Polyhedron image(const std::map<int, Form>& forms) const;

 private:
  void add_equality(const Form& zero);
  void add_inequality(Constraint inequality);
  void eliminate(int variable);
  void drop_redundant();

  std::map<int, Form> definitions_;
  std::vector<Constraint> inequalities_;  ///< Reduced, each with a first coefficient of 1 or -1.
  mutable std::vector<Point> known_;      ///< Some points of it, which answer most questions at once.
};

}  // namespace isqs::proof
