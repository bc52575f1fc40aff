// A greedy best-first search that simulates a move only when its turn comes (Richter and Helmert, "Preferred Operators
// and Deferred Evaluation in Satisficing Planning", 2009).

#include "cognition/pursuit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>
#include <unordered_set>

#include "cognition/exemplar.hpp"
#include "cognition/relevance.hpp"
#include "cognition/situation.hpp"

namespace isqs {
namespace {

// What counts against trying a step. A move's remoteness counts too.
constexpr int kPerLack = 6;
constexpr int kPerOddity = 3;
constexpr int kPerDetour = 2;
constexpr int kForStaleness = 4;
constexpr int kForHaste = 4;
constexpr int kForPartner = 1;
constexpr int kForEdit = 1;
constexpr int kForNewJoint = 3;
constexpr int kForLongWait = 3;

// People take their time, so a step that leaves less than this before a hazard is a poor one.
constexpr double kLeisure = 30;
// The size of a batch follows from the search alone, so that the answer does not depend on the number of threads.
constexpr int kLargestBatch = 8;
// Each node keeps a world and a plan, however cheap it was to reach.
constexpr std::size_t kMostNodes = 1500;
constexpr std::size_t kLongestPlan = 200;

struct Node {
  Simulation simulation;
  std::vector<PlanStep> plan;
  std::vector<bool> gains;  ///< For each step, whether less was lacking after it than ever before.
  Situation situation;
  int lack = 0;
  int least_lack = 0;  ///< On the way here.
  int estimate = 0;    ///< What counts against it for its lack, and for how it differs from the exemplar.
  int least_estimate = 0;
  int detour = 0;  ///< What counts against the steps since the estimate was last the least yet.
};

/// A step that is yet to be simulated.
struct Option {
  enum class Kind : std::uint8_t { kLinger, kMove, kLongWait };

  int cost = 0;
  std::size_t number = 0;
  const Node* from = nullptr;
  Kind kind = Kind::kLinger;
  const Move* move = nullptr;

  bool operator<(const Option& other) const { return std::pair(cost, number) < std::pair(other.cost, other.number); }
};

struct Yield {
  std::vector<Node> nodes;
  Effort effort = 0;
  std::optional<Event> mishap;
  bool cut_short = false;
};

class Pursuit {
 public:
  Pursuit(const Simulation& start, const Objective& objective, Moves& moves, const Inquiry& inquiry,
          const Scruples& scruples, Effort budget, std::optional<Exemplar> exemplar)
      : start_(start),
        objective_(objective),
        moves_(moves),
        inquiry_(inquiry),
        scruples_(scruples),
        budget_(budget),
        exemplar_(std::move(exemplar)) {
    Node root = node_at(start_);
    root.least_lack = root.lack;
    root.least_estimate = root.estimate + 1;
    admit(std::move(root), 0);
  }

  /// It can be asked again, with a higher limit.
  Route run(Effort limit) {
    const auto can_go_on = [&] { return spent_ < limit && nodes_.size() < kMostNodes && !inquiry_.should_stop(); };
    while (!route_.arrived && !options_.empty() && can_go_on()) try_batch();
    if (route_.arrived) {
      shorten();
    } else if (nearest_ != nullptr) {
      route_.steps = nearest_->plan;
    }
    return route_;
  }

 private:
  Rehearsal rehearsal(const Simulation& from, Effort allowance) const {
    return {from, objective_, inquiry_, allowance, scruples_};
  }

  Node node_at(Simulation simulation) const {
    Situation situation = situation_of(simulation, objective_.thresholds(simulation, simulation.time()));
    const int lack = objective_.lack(simulation);
    const int estimate = kPerLack * lack + (exemplar_ ? kPerOddity * exemplar_->distance(situation) : 0);
    return {.simulation = std::move(simulation), .situation = std::move(situation), .lack = lack, .estimate = estimate};
  }

  Node after(const Node& from, Simulation simulation, PlanStep step) const {
    Node next = node_at(std::move(simulation));
    next.plan = from.plan;
    next.plan.push_back(std::move(step));
    next.gains = from.gains;
    next.gains.push_back(next.lack < from.least_lack);
    next.least_lack = std::min(next.lack, from.least_lack);
    next.least_estimate = from.least_estimate;
    return next;
  }

  void offer(const Node& from, int against, Option::Kind kind, const Move* move = nullptr) {
    options_.insert({from.estimate + from.detour + against, ++offered_, &from, kind, move});
  }

  /// Its moves are offered once it is known what comes of lingering there.
  void admit(Node node, int detour) {
    if (route_.arrived || node.plan.size() > kLongestPlan || !details_.insert(node.situation.detail).second) return;
    const bool is_gain = node.estimate < node.least_estimate;
    node.least_estimate = std::min(node.least_estimate, node.estimate);
    const bool is_stale = !outlines_.insert(node.situation.outline).second;
    node.detour = is_gain ? 0 : detour + kPerDetour + (is_stale ? kForStaleness : 0);
    misses_ = is_gain ? 0 : misses_;
    const Node& kept = nodes_.emplace_back(std::move(node));
    if (objective_.is_met(kept.simulation) && is_proved(kept.plan)) gains_ = kept.gains;
    offer(kept, 0, Option::Kind::kLinger);
  }

  void offer_steps(const Node& from, bool in_haste) {
    if (!in_haste && from.lack < (nearest_ != nullptr ? nearest_ : &nodes_.front())->lack) nearest_ = &from;
    const int haste = in_haste && !from.plan.empty() ? kForHaste : 0;
    const Relevance relevance(from.simulation.world(), objective_.requirements(from.simulation));
    const bool is_met = objective_.is_met(from.simulation);
    for (const Move* move : moves_.in(from.simulation)) {
      // To throw a part away is no way to avert what the goal leads to.
      if (is_met && move->deed().kind == Statement::Kind::kRemove) continue;
      const int against = (move->body.empty() ? 0 : kForPartner) + (move->structural ? kForEdit : 0) +
                          (move->deed().kind == Statement::Kind::kConnect ? kForNewJoint : 0);
      offer(from, haste + against + relevance.remoteness(*move), Option::Kind::kMove, move);
    }
    if (!in_haste) offer(from, kForLongWait, Option::Kind::kLongWait);
  }

  void try_batch() {
    std::vector<Option> batch;
    while (std::ssize(batch) < std::min(1 + misses_ / 2, kLargestBatch) && !options_.empty()) {
      const Option option = options_.extract(options_.begin()).value();
      if (!endless_.contains(option.move)) batch.push_back(option);
    }
    std::vector<Yield> yields(batch.size());
    inquiry_.for_each(static_cast<int>(batch.size()), [&](int i) { yields[i] = simulate(batch[i]); });
    for (std::size_t i = 0; i < batch.size(); ++i) take(batch[i], std::move(yields[i]));
  }

  Yield simulate(const Option& option) const {
    const Node& from = *option.from;
    Rehearsal trial = rehearsal(from.simulation, budget_ / (option.move != nullptr ? 4 : 16));
    Yield yield;
    const bool done = option.move != nullptr && trial.perform(option.move->script);
    if (option.move == nullptr) {
      for (Rehearsal::Pause& pause : trial.wait(option.kind == Option::Kind::kLinger ? kLeisure : kInfinity)) {
        const PlanStep step{.statement = fmt::format("wait {} s", pause.seconds), .wait = true};
        if (pause.notable) yield.nodes.push_back(after(from, std::move(pause.simulation), step));
      }
    }
    yield.effort = trial.trial().effort();
    yield.mishap = trial.mishap();
    yield.cut_short = trial.trial().is_cut_short();
    if (done) yield.nodes.push_back(after(from, std::move(trial.trial().simulation()), option.move->step()));
    return yield;
  }

  void take(const Option& option, Yield yield) {
    ++route_.tried;
    ++misses_;
    spent_ += yield.effort;
    route_.shunned_penalty = route_.shunned_penalty || (yield.mishap && yield.mishap->kind == EventKind::kScore);
    if (yield.cut_short && option.move != nullptr) endless_.insert(option.move);
    for (Node& node : yield.nodes) admit(std::move(node), option.cost - option.from->estimate);
    const bool is_too_late = yield.mishap && !option.from->plan.empty() &&
                             yield.mishap->time < option.from->simulation.time() + scruples_.reaction_time;
    if (option.kind == Option::Kind::kLinger && !route_.arrived && !is_too_late)
      offer_steps(*option.from, yield.mishap.has_value());
  }

  bool leaves_time_to_react(const std::vector<PlanStep>& plan) const {
    if (plan.empty() || scruples_.reaction_time == 0) return true;
    Rehearsal trial = rehearsal(start_, budget_);
    if (trial.perform(plan.front())) trial.wait(scruples_.reaction_time);
    return !trial.mishap();
  }

  /// Makes it the route if it is.
  bool is_proved(std::vector<PlanStep> plan) {
    if (!leaves_time_to_react(plan)) return false;
    Rehearsal trial = rehearsal(start_, budget_);
    const bool proved = trial.proves(plan);
    spent_ += trial.trial().effort();
    if (!proved) return false;
    route_.steps = std::move(plan);
    route_.arrived = true;
    route_.safe_until = trial.trial().time();
    route_.fails = trial.has_failed_at_goal();
    return true;
  }

  /// Drops each step that gained nothing and that the plan can do without.
  void shorten() {
    for (std::size_t line = gains_.size(); line-- > 0 && spent_ < 2 * budget_ && !inquiry_.should_stop();) {
      if (gains_[line] && !route_.steps[line].wait) continue;
      std::vector<PlanStep> shorter = route_.steps;
      shorter.erase(shorter.begin() + static_cast<std::ptrdiff_t>(line));
      is_proved(std::move(shorter));
    }
  }

  const Simulation& start_;
  const Objective& objective_;
  Moves& moves_;
  const Inquiry& inquiry_;
  const Scruples& scruples_;
  Effort budget_;
  std::optional<Exemplar> exemplar_;
  Effort spent_ = 0;
  std::deque<Node> nodes_;
  std::set<Option> options_;
  std::size_t offered_ = 0;
  int misses_ = 0;
  std::set<const Move*> endless_;
  std::unordered_set<std::uint64_t> outlines_;
  std::unordered_set<std::uint64_t> details_;
  const Node* nearest_ = nullptr;
  Route route_;
  std::vector<bool> gains_;
};

}  // namespace

Route pursue(const Simulation& start, const Objective& objective, Moves& moves, const Inquiry& inquiry,
             const Scruples& scruples, Effort budget) {
  Pursuit unaided(start, objective, moves, inquiry, scruples, budget, std::nullopt);
  Route quick = unaided.run(budget / 8);
  if (quick.arrived) return quick;
  std::optional<Exemplar> exemplar = Exemplar::of(start, objective, inquiry, budget / 2);
  if (!exemplar) return unaided.run(budget);
  Route guided = Pursuit(start, objective, moves, inquiry, scruples, budget, std::move(exemplar)).run(budget / 2);
  return guided.arrived ? guided : unaided.run(budget / 2);
}

}  // namespace isqs
