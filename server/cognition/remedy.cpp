#include "cognition/remedy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "actions/sight.hpp"

namespace isqs {
namespace {

constexpr double kSoon = 10;
constexpr double kForesight = 60;
constexpr Effort kAllowance = 200'000;
constexpr std::size_t kMostTried = 200;

bool lists(const std::vector<Event>& events, const Event& event) {
  return std::ranges::any_of(events,
                             [&](const Event& one) { return one.name == event.name && one.subject == event.subject; });
}

/// Goes on with a trial that began at `began`.
Outlook outlook_from(TrialRun& trial, double began, const Role* role) {
  Outlook outlook;
  const auto run_to = [&](double until) {
    do {
      for (Event& event : trial.simulation().take_events()) {
        if (is_harm(event, true) && !lists(outlook.harms, event)) outlook.harms.push_back(std::move(event));
      }
    } while (!trial.has_reached(until) && trial.step(until));
  };
  run_to(began + kSoon);
  for (const ProcessInfo& process : processes_seen_by(role, trial.simulation())) {
    const Event start{.kind = EventKind::kStart,
                      .name = process.definition->name,
                      .subject = fmt::to_string(fmt::join(process.participants, ", ")),
                      .hazard = true};
    if (process.definition->hazard && !lists(outlook.harms, start)) outlook.lasting.push_back(start);
  }
  run_to(began + kForesight);
  return outlook;
}

}  // namespace

Outlook outlook_of(const Simulation& simulation, const Inquiry& inquiry) {
  TrialRun trial(simulation, inquiry, kAllowance);
  return outlook_from(trial, simulation.time(), inquiry.role);
}

std::optional<Remedy> remedy_for(const Outlook& outlook, const Simulation& simulation, const Objective& objective,
                                 Moves& moves, const Inquiry& inquiry) {
  if (outlook.troubles() == 0) return std::nullopt;
  std::vector<const Move*> tried = moves.in(simulation);
  // To throw a part away, or to join ports that were never meant for each other, is no remedy to teach.
  std::erase_if(tried, [](const Move* move) {
    return move->deed().kind == Statement::Kind::kRemove || move->deed().kind == Statement::Kind::kConnect;
  });
  tried.resize(std::min(tried.size(), kMostTried));
  std::vector<Outlook> after(tried.size(), outlook);
  std::vector<int> lacks(tried.size());
  inquiry.for_each(static_cast<int>(tried.size()), [&](int i) {
    TrialRun trial(simulation, inquiry, kAllowance);
    const ActionId id = trial.simulation().start(tried[i]->script, runner_of(tried[i]->script->role));
    const auto has_failed = [&] {
      return trial.simulation().action(id).value_or(ActionInfo{}).state == ActionState::kFailed;
    };
    if (has_failed()) return;
    const Outlook own = outlook_from(trial, simulation.time(), inquiry.role);
    const bool is_clean = std::ranges::all_of(own.harms, [&](const Event& harm) { return lists(outlook.harms, harm); });
    if (is_clean && !has_failed() && !trial.is_cut_short() && !trial.simulation().stopped()) after[i] = own;
    lacks[i] = objective.lack(trial.simulation());
  });

  std::optional<std::size_t> best;
  const auto rank = [&](std::size_t i) { return std::pair(after[i].troubles(), lacks[i]); };
  for (std::size_t i = 0; i < tried.size(); ++i) {
    if (after[i].troubles() < outlook.troubles() && (!best || rank(i) < rank(*best))) best = i;
  }
  if (!best) return std::nullopt;
  for (const Event& hazard : outlook.lasting) {
    if (!lists(after[*best].lasting, hazard)) return Remedy{tried[*best]->step(), hazard};
  }
  const auto averted =
      std::ranges::find_if(outlook.harms, [&](const Event& harm) { return !lists(after[*best].harms, harm); });
  return Remedy{tried[*best]->step(), *averted, true};
}

}  // namespace isqs
