#include "proof/moment.hpp"

#include <algorithm>

namespace isqs::proof {

std::vector<int> Moment::entities() const {
  std::vector<int> all = automaton->present_parts();
  all.insert(all.end(), state.processes.begin(), state.processes.end());
  return all;
}

bool Moment::is_present(int entity) const {
  if (automaton->entity(entity).kind == Entity::Kind::kProcess) return std::ranges::count(state.processes, entity) > 0;
  return isqs::is_present(automaton->world(), entity);
}

int Moment::chosen(int entity, int choice) const {
  const auto found = state.values.find(automaton->choice_slot(entity, choice));
  return found == state.values.end() ? 0 : static_cast<int>(found->second.constant().to_double());
}

bool Moment::is_in_force(int entity, int scope) const {
  return scope == 0 || chosen(entity, automaton->layout(entity).scopes[scope].choice) == scope;
}

bool Moment::is_in_force(Place place) const {
  return std::ranges::any_of(place.entry->items, [&](int item) {
    return is_in_force(place.entity, automaton->layout(place.entity).items[item].scope);
  });
}

std::vector<Site> Moment::triggers() const {
  std::vector<Site> sites;
  for (const int entity : entities()) {
    const Layout& layout = automaton->layout(entity);
    for (int scope = 0; scope < std::ssize(layout.scopes); ++scope) {
      if (!is_in_force(entity, scope)) continue;
      for (const int item : layout.scopes[scope].triggers) sites.push_back({entity, &layout.items[item]});
    }
  }
  return sites;
}

const Task* Moment::driver(int slot) const {
  const auto found = std::ranges::find(state.tasks, slot, &Task::driven);
  return found == state.tasks.end() ? nullptr : &*found;
}

bool Moment::is_ramped(int slot) const {
  const Task* task = driver(slot);
  return task != nullptr && task->statement().kind == Statement::Kind::kRamp;
}

void Moment::announce(Notice notice) {
  const auto listens = [this](Site site) {
    return site.member().kind == Member::Kind::kOn && state.values.contains(automaton->slot(site));
  };
  if (is_starting() || std::ranges::any_of(triggers(), listens)) notices.push_back(std::move(notice));
}

Form Moment::value_of(const Form& form) const {
  return form.with([this](int variable) {
    if (variable >= 0) return Form::variable(variable);
    const auto found = state.values.find(slot_of_live(variable));
    if (found == state.values.end()) throw Trouble{"a variable is read before it has a value"};
    return found->second;
  });
}

Form Moment::rate_of(const Form& form) const {
  Form rate;
  for (const auto& [variable, factor] : form.terms()) {
    if (variable == live(kTime) || variable == live(kStageClock)) {
      rate.add(1, factor);
    } else if (const auto found = rates.find(slot_of_live(variable)); found != rates.end()) {
      rate.add(found->second, factor);
    }
  }
  return rate;
}

bool Moment::drifts(const Form& form) const {
  return std::ranges::any_of(form.terms(), [this](const auto& term) { return drifting.contains(term.first); });
}

Interval Moment::interval(const Form& form) {
  Interval sum{form.constant(), form.constant()};
  for (const auto& [variable, factor] : form.terms()) {
    if (!intervals.contains(variable)) intervals.emplace(variable, path->bounds(Form::variable(variable)));
    auto [low, high] = intervals.at(variable);
    if (factor.sign() < 0) std::swap(low, high);
    sum.low = sum.low && low ? std::optional(*sum.low + *low * factor) : std::nullopt;
    sum.high = sum.high && high ? std::optional(*sum.high + *high * factor) : std::nullopt;
  }
  return sum;
}

int Moment::heading(const Form& rate) {
  const Interval range = interval(rate);
  if (range.low && range.low->sign() > 0) return 1;
  return range.high && range.high->sign() < 0 ? -1 : path->sign(rate);
}

}  // namespace isqs::proof
