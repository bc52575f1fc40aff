#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "proof/rational.hpp"

namespace isqs::proof {

/// Values of variables. One that is left out is 0.
using Point = std::map<int, Rational>;

/// A constant plus multiples of numbered variables.
class Form {
 public:
  Form() = default;
  Form(int constant) : constant_(constant) {}
  Form(Rational constant) : constant_(std::move(constant)) {}
  static Form variable(int number);

  bool is_constant() const { return terms_.empty(); }
  const Rational& constant() const { return constant_; }
  /// By variable, with no coefficient of 0.
  const std::vector<std::pair<int, Rational>>& terms() const { return terms_; }
  Rational coefficient(int variable) const;
  Rational at(const Point& point) const;

  /// With each variable replaced by the form that `meaning` gives for it.
  template <class Meaning>
  Form with(const Meaning& meaning) const {
    Form sum = constant_;
    for (const auto& [variable, factor] : terms_) sum.add(meaning(variable), factor);
    return sum;
  }
  /// With the variables that have a definition replaced by it.
  Form substituted(const std::map<int, Form>& definitions) const;
  /// What one of its variables must be for it to be 0.
  Form solved_for(int variable) const;

  void add(const Form& other, const Rational& factor);
  friend Form operator+(Form a, const Form& b);
  friend Form operator-(Form a, const Form& b);
  friend Form operator*(Form form, const Rational& factor);
  Form operator-() const { return *this * -1; }
  auto operator<=>(const Form&) const = default;

 private:
  std::vector<std::pair<int, Rational>> terms_;
  Rational constant_;
};

/// Says how a form compares with 0.
struct Constraint {
  enum class Sense : std::uint8_t { kAtLeast, kAbove, kZero };

  Form form;
  Sense sense = Sense::kAtLeast;

  bool allows(const Rational& value) const;
  /// Of an inequality.
  Constraint negation() const { return {-form, sense == Sense::kAbove ? Sense::kAtLeast : Sense::kAbove}; }
};

inline Constraint at_least(const Form& a, const Form& b) { return {a - b, Constraint::Sense::kAtLeast}; }
inline Constraint above(const Form& a, const Form& b) { return {a - b, Constraint::Sense::kAbove}; }
inline Constraint equal(const Form& a, const Form& b) { return {a - b, Constraint::Sense::kZero}; }

/// Adds a definition of a variable to others, so that none of them names a variable that is defined.
void define(std::map<int, Form>& definitions, int variable, Form value);

}  // namespace isqs::proof
