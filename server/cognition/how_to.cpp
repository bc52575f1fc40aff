// A breadth-first search over forks. Where a level is too wide for its share of the budget, the most promising
// situations go first and the rest are dropped. If the plan is too long for that, a pursuit takes over.

#include "cognition/how_to.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_set>

#include "cognition/moves.hpp"
#include "cognition/pursuit.hpp"
#include "cognition/rehearsal.hpp"
#include "cognition/situation.hpp"
#include "cognition/trimmed.hpp"

namespace isqs {
namespace {

constexpr Effort kBudget = 6'000'000;
constexpr Effort kProofAllowance = kBudget / 2;
constexpr Effort kMoveAllowance = kBudget / 8;
constexpr Effort kWaitAllowance = kBudget / 32;
constexpr int kLongestPlan = 24;
constexpr std::size_t kWidestLevel = 1500;
// Work is handed out in batches of a fixed size, so that the answer does not depend on the number of threads.
constexpr std::size_t kBatch = 16;

/// A plan so far, and the world that it leads to.
struct Attempt {
  Simulation simulation;
  std::vector<PlanStep> plan;
  Situation situation;
  double progress = 0;
  int edits = 0;        ///< Its structural statements.
  bool notable = true;  ///< False for a wait that ends at no special moment.
  int staleness = 0;    ///< 0 if it has a feature that none before it had; 1 for a new outline; else 2.
  std::size_t number = 0;

  auto rank() const { return std::tuple(staleness == 2 && !notable, -progress, edits + staleness, number); }
};

using Level = std::vector<Attempt>;

/// What one rehearsal leads to, and has cost.
struct Yield {
  std::vector<Attempt> attempts;
  Effort effort = 0;
  bool cut_short = false;
};

class Search {
 public:
  Search(const Simulation& start, const Objective& objective, const Inquiry& inquiry)
      : start_(start), objective_(objective), inquiry_(inquiry), moves_(start, inquiry.role) {}

  void run(HowToAnswer& answer) {
    Level level;
    if (objective_.is_met(start_)) return;
    admit(attempt(start_, {}), level);
    for (int steps = 0; steps < kLongestPlan && !level.empty() && goes_on(kBudget); ++steps) {
      add_waits(level);
      level = after_moves(level);
    }
    answer.tried = tried_;
    if (found_) {
      shorten();
      answer.steps = std::move(*found_);
      answer.safe_until = safe_until_;
    } else if (inquiry_.should_stop()) {
      answer.verdict = HowToAnswer::Verdict::kStopped;
    } else {
      const bool is_sure = exhaustive_ && level.empty() && moves_.are_all();
      answer.verdict = is_sure ? HowToAnswer::Verdict::kNoWay : HowToAnswer::Verdict::kOutOfBudget;
    }
  }

 private:
  /// To be asked before each piece of work that is left.
  bool goes_on(Effort limit) {
    if (found_) return false;
    const bool affordable = spent_ < limit && !inquiry_.should_stop();
    exhaustive_ = exhaustive_ && affordable;
    return affordable;
  }
  Effort share_of_the_rest(int parts) const { return spent_ + (kBudget - spent_) / parts; }

  Attempt attempt(Simulation simulation, std::vector<PlanStep> plan) const {
    Situation situation = situation_of(simulation, objective_.thresholds(simulation, simulation.time()));
    const double progress = objective_.progress(simulation);
    return {std::move(simulation), std::move(plan), std::move(situation), progress};
  }

  Attempt extended(const Attempt& from, Simulation simulation, PlanStep step) const {
    Attempt next = attempt(std::move(simulation), from.plan);
    next.plan.push_back(std::move(step));
    next.edits = from.edits;
    return next;
  }

  /// Keeps it if its situation is new, and ends the search if it stands the proof.
  void admit(Attempt attempt, Level& level) {
    if (found_ || !details_.insert(attempt.situation.detail).second) return;
    if (objective_.is_met(attempt.simulation) && goes_on(kBudget) && is_proved(attempt.plan)) found_ = attempt.plan;
    attempt.staleness = outlines_.insert(attempt.situation.outline).second ? 1 : 2;
    for (const std::uint64_t feature : std::exchange(attempt.situation.features, {})) {
      if (features_.insert(feature).second) attempt.staleness = 0;
    }
    attempt.number = details_.size();
    level.push_back(std::move(attempt));
    if (level.size() > 2 * kWidestLevel) put_in_order(level);
  }

  void put_in_order(Level& level) {
    std::ranges::sort(level, {}, &Attempt::rank);
    if (level.size() <= kWidestLevel) return;
    level.erase(level.begin() + kWidestLevel, level.end());
    exhaustive_ = false;
  }

  bool is_proved(std::vector<PlanStep>& plan) {
    Rehearsal rehearsal(start_, objective_, inquiry_, kProofAllowance);
    const bool proved = rehearsal.proves(plan);
    if (proved) safe_until_ = rehearsal.trial().time();
    spent_ += rehearsal.trial().effort();
    exhaustive_ = exhaustive_ && !rehearsal.trial().is_cut_short();
    return proved;
  }

  void add_waits(Level& level) {
    put_in_order(level);
    Level waited;
    const Effort limit = share_of_the_rest(6);
    for (std::size_t first = 0; first < level.size() && goes_on(limit); first += kBatch) {
      std::vector<Yield> yields(std::min(kBatch, level.size() - first));
      inquiry_.for_each(static_cast<int>(yields.size()), [&](int i) { yields[i] = wait_after(level[first + i]); });
      for (Yield& yield : yields) take(std::move(yield), waited);
    }
    std::ranges::move(waited, std::back_inserter(level));
  }

  Level after_moves(Level& level) {
    put_in_order(level);
    Level next;
    const Effort limit = share_of_the_rest(4);
    for (auto from = level.begin(); from != level.end() && goes_on(limit); ++from) {
      std::vector<const Move*> moves = moves_.in(from->simulation);
      // Once the goal is met, steps are for averting what it leads to. To throw a part away is no such step.
      const bool is_met = objective_.is_met(from->simulation);
      std::erase_if(moves, [&](const Move* move) {
        return endless_.contains(move) || (is_met && move->deed().kind == Statement::Kind::kRemove);
      });
      for (std::size_t first = 0; first < moves.size() && goes_on(kBudget); first += kBatch) {
        std::vector<Yield> yields(std::min(kBatch, moves.size() - first));
        inquiry_.for_each(static_cast<int>(yields.size()), [&](int i) { yields[i] = make(*from, *moves[first + i]); });
        for (std::size_t i = 0; i < yields.size(); ++i) {
          if (yields[i].cut_short) endless_.insert(moves[first + i]);
          take(std::move(yields[i]), next);
        }
      }
    }
    return next;
  }

  Yield wait_after(const Attempt& from) const {
    Rehearsal rehearsal(from.simulation, objective_, inquiry_, from.plan.size() < 2 ? kMoveAllowance : kWaitAllowance);
    Yield yield;
    for (Rehearsal::Pause& pause : rehearsal.wait(kInfinity)) {
      const PlanStep step{.statement = fmt::format("wait {} s", pause.seconds), .wait = true};
      yield.attempts.emplace_back(extended(from, std::move(pause.simulation), step)).notable = pause.notable;
    }
    yield.effort = rehearsal.trial().effort();
    yield.cut_short = rehearsal.trial().is_cut_short();
    return yield;
  }

  Yield make(const Attempt& from, const Move& move) const {
    Rehearsal rehearsal(from.simulation, objective_, inquiry_, kMoveAllowance);
    const bool done = rehearsal.perform(move.script);
    Yield yield{.effort = rehearsal.trial().effort(), .cut_short = rehearsal.trial().is_cut_short()};
    if (!done) return yield;
    yield.attempts.push_back(extended(from, std::move(rehearsal.trial().simulation()), move.step()));
    yield.attempts.back().edits += move.structural ? 1 : 0;
    return yield;
  }

  void take(Yield yield, Level& level) {
    ++tried_;
    spent_ += yield.effort;
    exhaustive_ = exhaustive_ && !yield.cut_short;
    for (Attempt& attempt : yield.attempts) admit(std::move(attempt), level);
  }

  /// Drops each line that the plan can do without.
  void shorten() {
    for (std::size_t line = found_->size(); line-- > 0 && found_->size() > 1;) {
      std::vector<PlanStep> shorter = *found_;
      shorter.erase(shorter.begin() + static_cast<std::ptrdiff_t>(line));
      if (is_proved(shorter)) found_ = std::move(shorter);
    }
  }

  const Simulation& start_;
  const Objective& objective_;
  const Inquiry& inquiry_;
  Moves moves_;
  std::set<const Move*> endless_;
  std::unordered_set<std::uint64_t> features_;
  std::unordered_set<std::uint64_t> outlines_;
  std::unordered_set<std::uint64_t> details_;
  std::optional<std::vector<PlanStep>> found_;
  double safe_until_ = 0;
  Effort spent_ = 0;
  int tried_ = 0;
  bool exhaustive_ = true;
};

}  // namespace

Result<HowToAnswer> how_to(const Simulation& simulation, std::string_view goal, const Inquiry& inquiry) {
  // The asker takes over from the demonstration.
  Simulation start = simulation;
  start.end_demonstration();
  const Result<Objective> objective = Objective::of(start, trimmed(goal), inquiry.role);
  if (!objective) return objective.error();
  HowToAnswer answer{.time = simulation.time(), .goal = std::string(trimmed(goal))};
  Search(start, *objective, inquiry).run(answer);
  if (answer.verdict != HowToAnswer::Verdict::kOutOfBudget) return answer;
  Moves moves(start, inquiry.role);
  Route route = pursue(start, *objective, moves, inquiry, {}, kBudget / 2);
  answer.tried += route.tried;
  if (!route.arrived) return answer;
  answer.verdict = HowToAnswer::Verdict::kFound;
  answer.steps = std::move(route.steps);
  answer.safe_until = route.safe_until;
  return answer;
}

std::string in_english(const HowToAnswer& answer) {
  switch (answer.verdict) {
    case HowToAnswer::Verdict::kNoWay:
      return fmt::format("// No safe way was found: none of the {} steps and waits that could be tried leads there.\n",
                         answer.tried);
    case HowToAnswer::Verdict::kOutOfBudget:
      return fmt::format("// No plan was found: the search ran out of its budget after {} tries. There may be one.\n",
                         answer.tried);
    case HowToAnswer::Verdict::kStopped:
      return fmt::format("// No plan was found: the search was stopped after {} tries. There may be one.\n",
                         answer.tried);
    case HowToAnswer::Verdict::kFound:
      break;
  }
  if (answer.steps.empty()) return "// There is nothing to do: that is so already.\n";
  std::string script;
  for (const PlanStep& step : answer.steps) script += step.statement + "\n";
  return script;
}

}  // namespace isqs
