#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "proof/moment.hpp"

namespace isqs::proof {

/// Gives each variable in force its rate, and each that is not a state its value too. It throws a `Trouble` unless
/// every rate is constant until a comparison changes.
void solve(Moment& moment);
/// Likewise, but a comparison that is on its boundary is taken each way, and so also as it was just before.
void solve_on_any_side(Moment& moment);

/// The rates and algebraic variables of one attempt to solve the equations, by Gauss's method.
class Unknowns {
 public:
  /// An equation cannot be taken in until others have been.
  struct NotYet {};

  Unknowns(Moment& moment, const std::set<int>& states, const std::set<int>& algebraic);

  // For the valuation of equations.
  Form resolve(const Form& form) const { return form.substituted(definitions_); }
  bool is_known(const Form& form) const;
  void expect_known(const Form& form) const;
  Form derivative(const Form& form, Location location) const;
  /// An unknown for the product of two forms, if one is unknown and the other does not move.
  std::optional<Form> scale(const Form& a, const Form& b, Location location);
  /// The side to take for a comparison, whose value has this sign.
  int side(const Form& difference, int sign);

  /// Takes in that a form is 0.
  void add(const Form& zero, Location location);
  /// Takes in each product of which one side has become known. False if there was none.
  bool add_products();
  /// What has been found for the rate of a state, or for an algebraic variable.
  Form solution(int slot) const;
  const std::map<Form, int>& comparisons() const { return comparisons_; }

 private:
  struct Product {
    Form unknown;
    Form factor;
    Form result;
    Location location;
    bool taken = false;
  };

  Moment& moment_;
  const std::set<int>& states_;
  std::set<int> variables_;
  std::map<int, Form> definitions_;
  std::vector<Product> products_;
  std::map<Form, int> comparisons_;
};

}  // namespace isqs::proof
