#include "proof/path.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "language/diagnostics.hpp"

namespace isqs::proof {

void refuse(Location location, std::string_view complaint) {
  throw Trouble{fmt::format("`{}` ({}) {}", language::excerpt(location), position(location), complaint)};
}

void Path::each_way(const std::function<void(Path&)>& go) const {
  std::vector<Fork> forks;
  do {
    outlook_->tick();
    Path path = *this;
    path.forks_ = std::move(forks);
    path.next_fork_ = 0;
    go(path);
    forks = std::move(path.forks_);
    while (!forks.empty() && ++forks.back().taken >= forks.back().ways) forks.pop_back();
  } while (!forks.empty());
}

void Path::record(Premise::Kind kind, const Constraint& constraint) {
  if (kind == Premise::Kind::kAssumed) region_.add(constraint);
  premises_.push_back({kind, constraint});
}

std::optional<bool> Path::recall(const Constraint& constraint) const {
  const Constraint negation = constraint.negation();
  for (const Premise& premise : premises_) {
    for (const Constraint* one : {&constraint, &negation}) {
      if (premise.constraint.sense == one->sense && premise.constraint.form == one->form) return one == &constraint;
    }
  }
  return std::nullopt;
}

bool Path::holds(const Constraint& constraint) {
  if (constraint.form.is_constant()) return constraint.allows(constraint.form.constant());
  heed(constraint.form);
  if (const std::optional<bool> known = recall(constraint)) return *known;
  if (next_fork_ == forks_.size()) {
    const bool may_hold = region_.allows(constraint);
    forks_.push_back({may_hold ? 0 : 1, may_hold && region_.allows(constraint.negation()) ? 2 : 1});
  }
  const Fork fork = forks_[next_fork_++];
  record(fork.ways == 2 ? Premise::Kind::kAssumed : Premise::Kind::kImplied,
         fork.taken == 0 ? constraint : constraint.negation());
  return fork.taken == 0;
}

int Path::pick(int count) {
  if (next_fork_ == forks_.size()) forks_.push_back({0, count});
  return forks_[next_fork_++].taken;
}

void Path::assume(const Constraint& constraint) {
  heed(constraint.form);
  const bool possible = region_.allows(constraint);
  if (!constraint.form.is_constant())
    record(possible ? Premise::Kind::kAssumed : Premise::Kind::kImpossible, constraint);
  if (!possible) throw DeadEnd{};
}

Form Path::fresh_between(const Form& low, const Form& high) {
  if (low == high) return low;
  heed(low);
  heed(high);
  Form value = fresh();
  assume(at_least(value, low));
  assume(at_least(high, value));
  return value;
}

std::optional<Rational> Path::constant(const Form& form) {
  if (form.is_constant()) return form.constant();
  heed(form);
  const Form reduced = region_.reduce(form);
  if (!reduced.is_constant()) return std::nullopt;
  record(Premise::Kind::kImplied, equal(form, reduced));
  return reduced.constant();
}

Interval Path::bounds(const Form& form) {
  heed(form);
  Interval interval = region_.bounds(form);
  if (interval.low) record(Premise::Kind::kImplied, at_least(form, *interval.low));
  if (interval.high) record(Premise::Kind::kImplied, at_least(*interval.high, form));
  return interval;
}

void Path::heed(const Form& form) const {
  for (const auto& term : form.terms()) {
    if (outlook_->ignored.contains(term.first)) throw Overlooked{term.first};
  }
}

void Path::relax(const Form& form) {
  relaxed_ = true;
  // In the first step, a slot that is varied has yet to be a variable.
  for (const Note& note : notes_) {
    const auto is_in_form = [&](const auto& term) { return form.coefficient(term.first).sign() != 0; };
    if (note.kind == Note::Kind::kSetting && outlook_->box.contains(note.slot) &&
        std::ranges::any_of(note.value.terms(), is_in_form)) {
      outlook_->bent.insert(note.slot);
    }
  }
  for (const auto& [slot, interval] : outlook_->box) {
    if (form.coefficient(slot).sign() != 0) outlook_->bent.insert(slot);
    // A value that is derived from one slot has the same free variable.
    const Form varied = region_.reduce(Form::variable(slot));
    const Form reduced = region_.reduce(form);
    const auto is_shared = [&](const auto& term) { return reduced.coefficient(term.first).sign() != 0; };
    if (!varied.is_constant() && std::ranges::all_of(varied.terms(), is_shared)) outlook_->bent.insert(slot);
  }
}

}  // namespace isqs::proof
