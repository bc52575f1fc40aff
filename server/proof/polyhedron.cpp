#include "proof/polyhedron.hpp"

#include <algorithm>
#include <set>

#include "proof/simplex.hpp"

namespace isqs::proof {
namespace {

using Sense = Constraint::Sense;

constexpr int kPrimed = 1 << 30;
constexpr std::size_t kMostKnown = 6;

bool are_opposite(const Form& a, const Form& b) {
  return std::ranges::equal(a.terms(), b.terms(),
                            [](const auto& x, const auto& y) { return x.first == y.first && x.second == -y.second; });
}

/// The number with the fewest digits in the middle third of an interval.
Rational round_within(const Interval& interval) {
  if (interval.is_point()) return *interval.low;
  if (!interval.low && !interval.high) return 0;
  const Rational low = interval.low ? *interval.low : *interval.high - 2;
  const Rational high = interval.high ? *interval.high : low + 2;
  const Rational third = (high - low) / 3;
  Rational unit = 1;
  while (unit < third) unit = unit * 10;
  while (((high - third) / unit).floor() * unit < low + third) unit = unit / 10;
  return ((low + high) / 2 / unit + Rational(1) / 2).floor() * unit;
}

}  // namespace

bool Polyhedron::allows(const Constraint& constraint) const {
  const Constraint reduced{reduce(constraint.form), constraint.sense};
  if (reduced.form.is_constant()) return reduced.allows(reduced.form.constant());
  if (std::ranges::any_of(known_, [&](const Point& point) { return reduced.allows(reduced.form.at(point)); }))
    return true;
  std::vector<Constraint> all = inequalities_;
  all.push_back({reduced.form, reduced.sense == Sense::kAbove ? Sense::kAbove : Sense::kAtLeast});
  if (reduced.sense == Sense::kZero) all.push_back({-reduced.form, Sense::kAtLeast});
  std::optional<Point> point = find_point(all);
  if (!point) return false;
  if (known_.size() == kMostKnown) known_.erase(known_.begin());
  known_.push_back(std::move(*point));
  return true;
}

bool Polyhedron::implies(const Constraint& constraint) const {
  if (constraint.sense != Sense::kZero) return !allows(constraint.negation());
  return !allows({constraint.form, Sense::kAbove}) && !allows({-constraint.form, Sense::kAbove});
}

void Polyhedron::add(const Constraint& constraint) {
  Constraint reduced{reduce(constraint.form), constraint.sense};
  if (reduced.form.is_constant()) return;
  std::erase_if(known_, [&](const Point& point) { return !reduced.allows(reduced.form.at(point)); });
  if (reduced.sense == Sense::kZero) return add_equality(reduced.form);
  add_inequality(std::move(reduced));
}

// It defines the variable with the lowest number, which `image` counts on.
void Polyhedron::add_equality(const Form& zero) {
  const int variable = zero.terms().front().first;
  define(definitions_, variable, zero.solved_for(variable));
  const auto stays = [&](const Constraint& one) { return one.form.coefficient(variable).sign() == 0; };
  std::vector<Constraint> changed;
  std::ranges::remove_copy_if(inequalities_, std::back_inserter(changed), stays);
  std::erase_if(inequalities_, std::not_fn(stays));
  for (const Constraint& inequality : changed) add(inequality);
}

void Polyhedron::add_inequality(Constraint inequality) {
  inequality.form = inequality.form * (1 / abs(inequality.form.terms().front().second));
  const Form& form = inequality.form;
  for (const Constraint& other : inequalities_) {
    if (other.form.constant() == -form.constant() && are_opposite(other.form, form)) return add_equality(form);
  }
  for (Constraint& other : inequalities_) {
    if (other.form.terms() != form.terms()) continue;
    const auto order = form.constant() <=> other.form.constant();
    if (order < 0 || (order == 0 && inequality.sense == Sense::kAbove)) other = std::move(inequality);
    return;
  }
  inequalities_.push_back(std::move(inequality));
}

std::vector<Constraint> Polyhedron::constraints() const {
  std::vector<Constraint> all;
  all.reserve(definitions_.size() + inequalities_.size());
  for (const auto& [variable, form] : definitions_) all.push_back(equal(Form::variable(variable), form));
  all.insert(all.end(), inequalities_.begin(), inequalities_.end());
  return all;
}

Point Polyhedron::sample() const {
  if (known_.empty()) known_.push_back(find_point(inequalities_).value());
  Point point = known_.back();
  for (const auto& [variable, form] : definitions_) point[variable] = form.at(point);
  return point;
}

bool Polyhedron::contains(const Point& point) const {
  const auto is_met = [&](const auto& definition) {
    const auto found = point.find(definition.first);
    return definition.second.at(point) == (found != point.end() ? found->second : 0);
  };
  return std::ranges::all_of(definitions_, is_met) &&
         std::ranges::all_of(inequalities_, [&](const Constraint& one) { return one.allows(one.form.at(point)); });
}

Point Polyhedron::centre() const {
  Polyhedron rest = *this;
  while (!rest.inequalities_.empty()) {
    const Form variable = Form::variable(rest.inequalities_.front().form.terms().front().first);
    rest.add(equal(variable, round_within(rest.bounds(variable))));
  }
  return rest.sample();
}

Interval Polyhedron::bounds(const Form& form) const {
  if (const Form reduced = reduce(form); reduced.is_constant()) return {reduced.constant(), reduced.constant()};
  const Polyhedron line = image({{0, form}});
  if (!line.definitions_.empty()) return {line.definitions_.at(0).constant(), line.definitions_.at(0).constant()};
  Interval interval;
  for (const Constraint& end : line.inequalities_) {
    (end.form.coefficient(0).sign() > 0 ? interval.low : interval.high) = end.form.solved_for(0).constant();
  }
  return interval;
}

// Fourier and Motzkin's method.
void Polyhedron::eliminate(int variable) {
  std::vector<Constraint> lower;
  std::vector<Constraint> upper;
  for (Constraint& inequality : std::exchange(inequalities_, {})) {
    const Rational factor = inequality.form.coefficient(variable);
    if (factor.sign() != 0) inequality.form = inequality.form * (1 / abs(factor));
    (factor.sign() > 0 ? lower : factor.sign() < 0 ? upper : inequalities_).push_back(std::move(inequality));
  }
  for (const Constraint& low : lower) {
    for (const Constraint& high : upper) add({low.form + high.form, std::max(low.sense, high.sense)});
  }
  if (lower.size() * upper.size() > lower.size() + upper.size()) drop_redundant();
}

void Polyhedron::drop_redundant() {
  for (std::size_t i = inequalities_.size(); i-- > 0;) {
    inequalities_[i] = inequalities_[i].negation();
    if (find_point(inequalities_)) {
      inequalities_[i] = inequalities_[i].negation();
    } else {
      inequalities_.erase(inequalities_.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
}

Polyhedron Polyhedron::image(const std::map<int, Form>& forms) const {
  Polyhedron both;
  both.inequalities_ = inequalities_;
  for (const auto& [variable, form] : forms) both.add(equal(Form::variable(kPrimed + variable), reduce(form)));
  while (true) {
    std::map<int, std::pair<int, int>> uses;
    for (const Constraint& inequality : both.inequalities_) {
      for (const auto& [variable, factor] : inequality.form.terms()) {
        if (variable < kPrimed) ++(factor.sign() > 0 ? uses[variable].first : uses[variable].second);
      }
    }
    if (uses.empty()) break;
    const auto growth = [](const auto& use) { return (use.second.first - 1) * (use.second.second - 1); };
    both.eliminate(std::ranges::min_element(uses, {}, growth)->first);
  }
  both.drop_redundant();
  const auto unprimed = [](int variable) { return Form::variable(variable - kPrimed); };
  Polyhedron result;
  for (const auto& [variable, form] : both.definitions_) {
    if (variable >= kPrimed) result.definitions_.emplace(variable - kPrimed, form.with(unprimed));
  }
  for (const Constraint& one : both.inequalities_) result.inequalities_.push_back({one.form.with(unprimed), one.sense});
  return result;
}

}  // namespace isqs::proof
