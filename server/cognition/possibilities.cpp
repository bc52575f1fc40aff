#include "cognition/possibilities.hpp"

#include <algorithm>
#include <cmath>

#include "actions/commands.hpp"
#include "actions/sight.hpp"
#include "cognition/sample.hpp"
#include "language/permission.hpp"

namespace isqs {
namespace {

using Settings = std::vector<std::pair<std::string, std::string>>;

constexpr std::size_t kMostDraws = 32;
constexpr Effort kReplayAllowance = 4'000'000;
constexpr Effort kStepAllowance = 200'000;
// Somebody tells two readings apart if they differ by this share, and by this much of the unit that they are shown in.
constexpr double kTellingShare = 0.05;
constexpr double kTellingAmount = 0.02;

/// Extends each draw by what the statements may plant.
void extend(std::vector<Settings>& draws, const Block& statements) {
  for (const Statement& statement : statements) {
    if (statement.kind == Statement::Kind::kChoose) {
      const std::vector<Settings> before = std::exchange(draws, {});
      for (const Block& branch : statement.blocks) {
        std::vector<Settings> own = before;
        extend(own, branch);
        draws.insert(draws.end(), own.begin(), own.end());
      }
      draws.resize(std::min(draws.size(), kMostDraws));
    } else if (statement.kind == Statement::Kind::kAssign) {
      const Expression& target = *statement.operands[0];
      const std::optional<std::string> path = language::written_path(target);
      if (!path || target.declaration == nullptr || target.declaration->kind != Member::Kind::kFault) continue;
      for (Settings& draw : draws) draw.emplace_back(*path, source_text(statement.operands[1]->location));
    } else if (statement.kind == Statement::Kind::kBlock || statement.kind == Statement::Kind::kAtomic) {
      extend(draws, statement.blocks[0]);
    }
  }
}

/// What a role sees of a world at one time.
struct Look {
  std::vector<Reading> readings;
  std::vector<double> standing;  ///< The score, and whether each goal is met.
};

class Eyes {
 public:
  Eyes(const Simulation& simulation, const Role* role) : role_(role), variables_(variables_seen_by(role, simulation)) {}

  Look at(const Simulation& simulation) const {
    Look look{.standing = {simulation.score()}};
    for (const VariableInfo& variable : variables_)
      look.readings.push_back(simulation.read(variable.id, simulation.time()));
    for (const GoalInfo& goal : goals_seen_by(role_, simulation)) look.standing.push_back(goal.met ? 1 : 0);
    return look;
  }

  bool tell_apart(const Look& a, const Look& b) const {
    for (std::size_t i = 0; i < variables_.size(); ++i) {
      const Unit& unit = variables_[i].declaration->type.unit;
      const auto are_alike = [&](double x, double y) {
        const double size = std::max(std::fabs(x - unit.offset), std::fabs(y - unit.offset));
        return std::fabs(x - y) <= std::max(kTellingShare * size, kTellingAmount * unit.factor);
      };
      if (!std::ranges::equal(a.readings[i].numbers, b.readings[i].numbers, are_alike)) return true;
    }
    return a.standing != b.standing;
  }

 private:
  const Role* role_;
  std::vector<VariableInfo> variables_;
};

/// Gives a world the session's commands until it has had `count`, and takes it to a time.
bool catch_up(TrialRun& trial, const Commands& commands, std::size_t count, double time) {
  for (std::size_t next = trial.simulation().commands().size(); next < count; ++next) {
    if (!trial.run_to(commands[next].time) || !trial.simulation().obey(commands[next])) return false;
  }
  return trial.run_to(time);
}

/// The session is gone through again with its rivals beside it. They are compared before each command, and as each
/// action ends.
void drop_those_told_apart(std::vector<TrialRun>& rivals, TrialRun past, const Simulation& session,
                           const Inquiry& inquiry) {
  const Commands& commands = session.commands();
  const Eyes eyes(session, inquiry.role);
  const auto compare = [&] {
    const Look seen = eyes.at(past.simulation());
    std::erase_if(rivals, [&](TrialRun& rival) {
      return !catch_up(rival, commands, past.simulation().commands().size(), past.time()) ||
             eyes.tell_apart(seen, eyes.at(rival.simulation()));
    });
  };
  for (std::size_t next = past.simulation().commands().size(); rivals.size() > 1; ++next) {
    const double until = next < commands.size() ? commands[next].time : session.time();
    while (!past.has_reached(until) && rivals.size() > 1) {
      if (!past.step(until)) return rivals.clear();
      const std::vector<Event> events = past.simulation().take_events();
      if (std::ranges::count(events, EventKind::kDone, &Event::kind) > 0) compare();
    }
    compare();
    if (next == commands.size()) return;
    if (!past.simulation().obey(commands[next])) return rivals.clear();
  }
}

}  // namespace

std::vector<Simulation> possibilities_of(const Simulation& session, const Inquiry& inquiry) {
  std::vector<Settings> draws(1);
  extend(draws, session.program()->scenario->setup);
  draws.erase(std::ranges::unique(draws).begin(), draws.end());
  if (draws.size() < 2 || sees_everything(inquiry.role) || !session.commands().reach(session.time())) return {};
  Result<Simulation> start = session.rewound(0);
  if (!start) return {};
  std::vector<TrialRun> rivals;
  for (const Settings& draw : draws) {
    if (Result<Simulation> rival = session.unharmed(draw))
      rivals.emplace_back(std::move(*rival), inquiry, kReplayAllowance);
  }
  drop_those_told_apart(rivals, TrialRun(std::move(*start), inquiry, kReplayAllowance), session, inquiry);
  if (rivals.size() < 2) return {};
  std::vector<Simulation> possibilities;
  for (TrialRun& rival : rivals) possibilities.emplace_back(std::move(rival.simulation())).end_demonstration();
  return possibilities;
}

std::optional<PlanStep> telling_step(const std::vector<Simulation>& possibilities, const Objective& objective,
                                     Moves& moves, const Inquiry& inquiry) {
  std::vector<const Move*> tests = moves.in(possibilities.front());
  std::erase_if(tests, [&](const Move* move) {
    return move->structural || !move->body.empty() || inquiry.role->secret_actions.contains(move->deed().action->name);
  });
  const Eyes eyes(possibilities.front(), inquiry.role);
  const Scruples scruples{.shuns_penalties = true};
  std::vector<int> pairs(tests.size());
  inquiry.for_each(static_cast<int>(tests.size()), [&](int i) {
    std::vector<Look> looks;
    int told = 0;
    for (const Simulation& possibility : possibilities) {
      Rehearsal rehearsal(possibility, objective, inquiry, kStepAllowance, scruples);
      if (!rehearsal.perform(tests[i]->script)) return;
      Look look = eyes.at(rehearsal.trial().simulation());
      for (const Look& other : looks) told += eyes.tell_apart(look, other) ? 1 : 0;
      looks.push_back(std::move(look));
    }
    pairs[i] = told;
  });
  const auto best = std::ranges::max_element(pairs);
  if (best == pairs.end() || *best == 0) return std::nullopt;
  return tests[best - pairs.begin()]->step();
}

}  // namespace isqs
