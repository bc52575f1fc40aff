#include "proof/form.hpp"

namespace isqs::proof {

Form Form::variable(int number) {
  Form form;
  form.terms_.emplace_back(number, 1);
  return form;
}

Rational Form::coefficient(int variable) const {
  for (const auto& [other, factor] : terms_) {
    if (other == variable) return factor;
  }
  return 0;
}

Rational Form::at(const Point& point) const {
  Rational sum = constant_;
  for (const auto& [variable, factor] : terms_) {
    if (const auto found = point.find(variable); found != point.end()) sum = sum + factor * found->second;
  }
  return sum;
}

Form Form::substituted(const std::map<int, Form>& definitions) const {
  Form kept = constant_;
  Form replaced;
  for (const auto& term : terms_) {
    if (const auto found = definitions.find(term.first); found != definitions.end()) {
      replaced.add(found->second, term.second);
    } else {
      kept.terms_.push_back(term);
    }
  }
  return std::move(kept) + replaced;
}

Form Form::solved_for(int variable) const { return Form::variable(variable) - *this * (1 / coefficient(variable)); }

void Form::add(const Form& other, const Rational& factor) {
  constant_ = constant_ + other.constant_ * factor;
  if (other.terms_.empty() || factor.sign() == 0) return;
  std::vector<std::pair<int, Rational>> sum;
  sum.reserve(terms_.size() + other.terms_.size());
  auto own = terms_.begin();
  for (const auto& [variable, coefficient] : other.terms_) {
    for (; own != terms_.end() && own->first < variable; ++own) sum.push_back(std::move(*own));
    Rational total = coefficient * factor;
    if (own != terms_.end() && own->first == variable) total = total + (own++)->second;
    if (total.sign() != 0) sum.emplace_back(variable, std::move(total));
  }
  sum.insert(sum.end(), own, terms_.end());
  terms_ = std::move(sum);
}

Form operator+(Form a, const Form& b) {
  a.add(b, 1);
  return a;
}

Form operator-(Form a, const Form& b) {
  a.add(b, -1);
  return a;
}

Form operator*(Form form, const Rational& factor) {
  if (factor.sign() == 0) return {};
  form.constant_ = form.constant_ * factor;
  for (auto& term : form.terms_) term.second = term.second * factor;
  return form;
}

bool Constraint::allows(const Rational& value) const {
  return value.sign() == 0 ? sense != Sense::kAbove : value.sign() > 0 && sense != Sense::kZero;
}

void define(std::map<int, Form>& definitions, int variable, Form value) {
  const Form change = value - Form::variable(variable);
  for (auto& [defined, form] : definitions) form.add(change, form.coefficient(variable));
  definitions.emplace(variable, std::move(value));
}

}  // namespace isqs::proof
