#include "proof/state.hpp"

#include <fmt/format.h>

namespace isqs::proof {

std::string location_of(const State& state) {
  std::string key = fmt::format("{} {} {} {} {};{};{};{};", static_cast<int>(state.cue), state.option, state.turn,
                                state.watched, state.stage, fmt::join(state.processes, " "), fmt::join(state.idle, " "),
                                fmt::join(state.starters, " "));
  const auto out = std::back_inserter(key);
  for (const auto& [slot, value] : state.values) {
    fmt::format_to(out, "{}={} ", slot, value.is_constant() ? value.constant().text() : "");
  }
  for (const Task& task : state.tasks) {
    fmt::format_to(out, ";{} {} {} {} {}", task.id, task.parent, task.waiting, task.reached, task.driven);
    for (const Task::Level& level : task.levels) {
      fmt::format_to(out, ",{} {} {} {} {}", fmt::ptr(level.block), level.next, level.locals, fmt::ptr(level.call),
                     level.looping);
      for (const Rational& turn : level.turns) key += " " + turn.text();
    }
  }
  return key;
}

}  // namespace isqs::proof
