#include "proof/inquest.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "proof/horn.hpp"
#include "proof/reach.hpp"
#include "proof/z3.hpp"

namespace isqs::proof {
namespace {

using Kind = Finding::Kind;

// Deeper than this, the states most likely go on for ever. With a horizon there is a surer way.
constexpr int kDeepest = 1000;
constexpr int kDeepestWithHorizon = 200;
constexpr std::size_t kMostSetsWithHorizon = 3000;
// Once no proof is possible, a violation that replays is looked for a little longer.
constexpr std::size_t kStepsAfterObstacle = 400;
constexpr int kMostReplays = 24;

/// Whether the last of many flows take next to no time.
bool piles_up(const Witness& witness) {
  constexpr std::ptrdiff_t kLast = 10;
  if (std::ssize(witness.flows) < 4 * kLast) return false;
  return std::accumulate(witness.flows.end() - kLast, witness.flows.end(), 0.0) < 1e-7 * witness.time;
}

class Inquest {
 public:
  Inquest(const Conjecture& conjecture, const Automaton& automaton, const Plot& plot, Outlook& outlook,
          const Budget& budget)
      : conjecture_(conjecture),
        budget_(budget),
        untimed_{automaton, plot, outlook},
        timed_{automaton, plot, outlook, true} {
    if (has_horizon()) timed_.until = Rational::meant_by(conjecture.until);
  }

  Conclusion run() {
    std::set<int> counters;
    {
      Reach reach(untimed_);
      explore(reach, budget_.share(has_horizon() ? 0.2 : 0.5), [&] {
        if (!has_horizon()) return reach.depth() < kDeepest;
        return !too_late_ && reach.depth() < kDeepestWithHorizon && reach.size() < kMostSetsWithHorizon;
      });
      if (!has_horizon()) expect_progress(reach);
      counters = reach.counters();
    }
    const bool can_hold_for_ever = !std::exchange(too_late_, false);
    untimed_.symbolic = counters;
    Reach reach(timed_);
    if (has_horizon()) {
      explore(reach, budget_.share(0.5), [] { return true; });
      expect_progress(reach);
    }
    if (can_hold_for_ever) generalise(untimed_);
    timed_.symbolic = counters;
    if (has_horizon()) generalise(timed_);
    explore(reach, budget_.share(0.75), [] { return true; });
    expect_progress(reach);
    if (!conclusion_) conclusion_ = bounded(reach);
    return std::move(*conclusion_);
  }

 private:
  bool has_horizon() const { return std::isfinite(conjecture_.until); }

  template <class GoOn>
  void explore(Reach& reach, const Budget& budget, const GoOn& go_on) {
    untimed_.outlook.tick = [budget] { budget.check(); };
    try {
      for (std::size_t extra = 0; !conclusion_ && !reach.is_closed() && extra < kStepsAfterObstacle;
           extra += obstacle_ ? 1 : 0) {
        out_of_memory_ = reach.bytes() >> 20U >= budget.megabytes();
        if (out_of_memory_ || reach.is_overgrown() || !go_on()) break;
        reach.step([this](const Ending& ending, const auto& witness) { weigh(ending, witness); });
      }
    } catch (const Budget::Spent&) {
      out_of_memory_ = false;
    }
    if (conclusion_ || too_late_) return;
    if (obstacle_) {
      conclusion_ = std::move(obstacle_);
    } else if (reach.is_closed()) {
      const std::optional<std::string> flaw = check(reach);
      conclusion_ = Conclusion{{flaw ? Kind::kUndecided : Kind::kProved, flaw.value_or("")}};
    }
  }

  void weigh(const Ending& ending, const std::function<Witness()>& find_witness) {
    const bool is_violation = ending.kind == Ending::Kind::kViolation;
    if (conclusion_ || too_late_ || (obstacle_ && !is_violation) || replays_ == kMostReplays) return;
    const Witness witness = find_witness();
    too_late_ = witness.time > conjecture_.until;
    if (too_late_) return;
    Finding finding{Kind::kRefused, ending.reason, witness.time, witness.settings};
    replays_ += is_violation ? 1 : 0;
    if (is_violation && (conjecture_.replays ? conjecture_.replays(witness.settings) : !witness.relaxed)) {
      finding.kind = Kind::kRefuted;
      conclusion_ = Conclusion{std::move(finding)};
    } else if (witness.relaxed && !obstacle_) {
      if (is_violation) finding.reason = "bounds on what is not linear in the values that are left open are too wide";
      conclusion_ = Conclusion{std::move(finding), witness};
    } else if (!obstacle_) {
      if (is_violation)
        finding.reason =
            fmt::format("a tie at {:.6g} s could violate it, though no run has gone that way", witness.time);
      obstacle_ = Conclusion{std::move(finding)};
    }
  }

  // A simulation goes on past the point that infinitely many events lead up to, and no invariant of steps covers that.
  void expect_progress(const Reach& reach) {
    if (conclusion_ || reach.is_closed() || budget_.is_spent()) return;
    const Witness lead = reach.lead();
    if (!piles_up(lead)) return;
    conclusion_ = Conclusion{
        {Kind::kRefused, fmt::format("events can pile up at {:.6g} s", lead.time), lead.time, lead.settings}};
  }

  /// Why Z3 has not confirmed the steps so far, if it has not.
  std::optional<std::string> check(const Reach& reach) const {
    const auto [commands, count] = reach.certificate();
    const Result<std::string> answers = ask_z3(commands, budget_.megabytes(), [this] { return budget_.is_spent(); });
    if (!answers) return answers.error().message;
    if (is_all_unsat(*answers, count)) return std::nullopt;
    return "Z3 has not confirmed the invariant";
  }

  static Solver solver(const Budget& budget) {
    return [budget](const std::string& commands) {
      Result<std::string> answer = ask_z3(commands, budget.megabytes(), [&] { return budget.is_spent(); });
      return answer ? std::optional(std::move(*answer)) : std::nullopt;
    };
  }

  // With slots of its own to ignore, since it also goes where no execution does.
  void generalise(const Quest& quest) {
    if (conclusion_) return;
    const Budget share = budget_.share(0.5);
    Outlook outlook = quest.outlook;
    outlook.tick = [share] { share.check(); };
    try {
      const Quest own{quest.automaton, quest.plot, outlook, quest.timed, quest.until, quest.symbolic};
      if (prove_by_horn_clauses(own, solver(share), solver(budget_))) conclusion_ = Conclusion{{Kind::kProved}};
    } catch (const Budget::Spent&) {
      return;
    }
  }

  Conclusion bounded(const Reach& reach) const {
    const char* reason = out_of_memory_         ? "the memory ran out"
                         : reach.is_overgrown() ? "its states never repeat"
                                                : "the time ran out";
    return {{Kind::kUndecided, reason, reach.time_covered()}};
  }

  const Conjecture& conjecture_;
  const Budget& budget_;
  Quest untimed_;
  Quest timed_;
  std::optional<Conclusion> conclusion_;
  std::optional<Conclusion> obstacle_;  ///< The first thing that rules out a proof, but is no violation that replays.
  bool too_late_ = false;               ///< One has been found past the horizon.
  bool out_of_memory_ = false;
  int replays_ = 0;
};

}  // namespace

Conclusion hold_inquest(const Conjecture& conjecture, const Automaton& automaton, const Plot& plot, Outlook& outlook,
                        const Budget& budget) {
  return Inquest(conjecture, automaton, plot, outlook, budget).run();
}

}  // namespace isqs::proof
