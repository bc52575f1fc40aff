#include "proof/settling.hpp"

#include <algorithm>
#include <tuple>

#include "language/text_order.hpp"
#include "proof/blocks.hpp"
#include "proof/equations.hpp"
#include "proof/modes.hpp"
#include "proof/tasks.hpp"
#include "world/choices.hpp"

namespace isqs::proof {
namespace {

using Kind = Member::Kind;
using Purpose = Valuation::Purpose;

constexpr int kMostRounds = 100;

/// What one look at all conditions finds.
struct Round {
  std::vector<Task*> waits;
  std::vector<Site> transitions;
  std::vector<Site> branches;
  std::vector<Site> triggers;  ///< `when` and `every`.
  std::vector<int> processes;
  std::vector<Watch> crossings;  ///< The watches of all those.
  bool put_off = false;          ///< Some condition has to wait for solved values.
  Calm calm;

  bool is_empty() const {
    return waits.empty() && transitions.empty() && branches.empty() && triggers.empty() && processes.empty();
  }
};

struct BlockRun {
  Site site;
  Context context;
};

class Settling {
 public:
  explicit Settling(Moment& moment) : moment_(moment), automaton_(*moment.automaton), path_(*moment.path) {}

  Calm run(bool solved) {
    for (int count = 0; count < kMostRounds; ++count, solved = false) {
      refresh_bindings(moment_);
      set_timers();
      Round round;
      if (!solved) {
        round = look(false);
        const bool is_due = !round.is_empty() || is_heard();
        const bool may_be_solved = !moment_.remodelled && moment_.assigned.empty();
        solved = !is_due || (may_be_solved && round.put_off && path_.pick(2) == 1);
        if (solved) solve_again();
      }
      if (solved) round = look(true);
      if (round.is_empty() && !is_heard()) {
        moment_.notices.clear();
        round.calm.has_acted = count > 0;
        round.calm.assigned = std::move(assigned_);
        round.calm.watches.insert(round.calm.watches.end(), moment_.equation_watches.begin(),
                                  moment_.equation_watches.end());
        return std::move(round.calm);
      }
      act(round);
    }
    throw Trouble{"the world may never settle"};
  }

 private:
  void set_timers() {
    for (const Site site : moment_.triggers()) {
      const Member& member = site.member();
      if (!member.value || member.optional || moment_.state.values.contains(automaton_.slot(site))) continue;
      Context context(automaton_, site);
      const Form span = Valuation(moment_, Purpose::kStatement).number(*member.value, context);
      if (member.kind == Kind::kEvery && !path_.holds(above(span, 0)))
        refuse(member.value->location, "can be 0 or less");
      moment_.state.values[automaton_.slot(site)] = span;
    }
  }

  // A block that sets what has just crossed a boundary, and leaves it heading on across, makes it rest there.
  void solve_again() {
    const std::set<int> assigned = moment_.assigned;
    assigned_.insert(assigned.begin(), assigned.end());
    // A notice that nobody hears is gone before anything else happens.
    if (!is_heard()) moment_.notices.clear();
    solve(moment_);
    for (const Watch& crossing : std::exchange(crossings_, {})) {
      const auto is_set = [&](const auto& term) {
        const int slot = slot_of_live(term.first);
        return assigned.contains(slot) || (!assigned.empty() && moment_.algebraic.contains(slot));
      };
      const auto is_there = [&](const auto& term) {
        return term.first >= 0 || moment_.state.values.contains(slot_of_live(term.first));
      };
      if (crossing.side == 0 || std::ranges::none_of(crossing.form.terms(), is_set) ||
          !std::ranges::all_of(crossing.form.terms(), is_there)) {
        continue;
      }
      if (path_.sign(moment_.value_of(crossing.form)) == 0 && path_.sign(crossing.value) == 0 &&
          moment_.heading(moment_.rate_of(crossing.form)) == crossing.side) {
        throw Trouble{"a block can hold a value at rest on a boundary"};
      }
    }
  }

  /// Empty if it has to wait for solved values.
  std::optional<bool> test(const Expression& condition, Context context, bool solved, bool if_absent = false) {
    Valuation valuation(moment_, solved ? Purpose::kCondition : Purpose::kProbe);
    bool holds = false;
    try {
      holds = valuation.holds(condition, context);
    } catch (const Absent&) {
      holds = if_absent;
    }
    watches_ = valuation.watches();
    return !solved && valuation.is_tainted() ? std::nullopt : std::optional(holds);
  }

  void note_watches(Round& round, bool is_due) {
    for (Watch& watch : std::exchange(watches_, {})) {
      auto& [side, turns] = turns_.try_emplace({watch.form, watch.value}, watch.side, 0).first->second;
      if (std::exchange(side, watch.side) != watch.side && ++turns > 1) {
        throw Trouble{"the modes can chatter, and so slide along a boundary"};
      }
      if (is_due) round.crossings.push_back(watch);
      round.calm.watches.push_back(std::move(watch));
    }
  }

  Round look(bool solved) {
    Round round;
    for (const Site site : moment_.triggers()) note_watches(round, look_at(site, solved, round));
    for (Task& task : moment_.state.tasks) {
      if (awaited(task) == nullptr) continue;
      const std::optional<bool> holds = test(*awaited(task), context_of(moment_.state, task), solved);
      round.put_off |= !holds;
      if (holds == true) round.waits.push_back(&task);
      note_watches(round, false);
    }
    for (const int instance : automaton_.candidates()) {
      const Definition& process = *automaton_.layout(instance).definition;
      const auto bystander = automaton_.bystanders().find(&process);
      if (bystander != automaton_.bystanders().end() && path_.outlook().ignored.contains(bystander->second)) continue;
      const bool active = moment_.is_present(instance);
      Context context(frame_of(automaton_.world(), instance, {}));
      if (!active) context.self = kScenario;
      const bool lasts = active && process.until;
      const std::optional<bool> holds = test(lasts ? *process.until : *process.when, std::move(context), solved);
      round.put_off |= !holds;
      const bool is_due = holds == (lasts || !active);
      if (is_due) round.processes.push_back(instance);
      note_watches(round, is_due);
    }
    return round;
  }

  /// Whether it is due.
  bool look_at(Site site, bool solved, Round& round) {
    const Member& member = site.member();
    const int slot = automaton_.slot(site);
    const bool comes_last = member.optional || member.kind == Kind::kInvariant;
    if (member.kind == Kind::kOn || member.kind == Kind::kGoal || (member.optional && member.kind == Kind::kEvery) ||
        (comes_last && !solved)) {
      return false;
    }
    std::optional<bool> holds;
    if (!member.condition) {
      holds = path_.holds(at_least(0, moment_.state.values.at(slot)));
    } else if (solved || member.kind != Kind::kWhen || member.condition->variability != Variability::kSolved) {
      holds = test(*member.condition, Context(automaton_, site), solved, member.kind == Kind::kInvariant);
    }
    round.put_off |= !holds;
    if (!holds) return false;
    const auto add = [site](std::vector<Site>& sites, bool is_due) {
      if (is_due) sites.push_back(site);
      return is_due;
    };
    switch (member.kind) {
      case Kind::kInvariant:
        add(round.calm.broken, !*holds);
        return false;
      case Kind::kEvery:
        return add(round.triggers, *holds);
      case Kind::kWhen:
        return add(round.triggers, *holds != (moment_.state.values.at(slot) != 0));
      case Kind::kIf: {
        const int then = automaton_.layout(site.entity).choices[site.item->choice].scopes[0];
        return add(round.branches, *holds != moment_.is_in_force(site.entity, then));
      }
      default:
        return add(member.optional ? round.calm.options : round.transitions, is_ready(site, *holds)) &&
               !member.optional;
    }
  }

  // The simulator looks at a transition again only when its condition may have changed.
  bool is_ready(Site transition, bool holds) {
    std::set<int>& idle = moment_.state.idle;
    const int slot = automaton_.slot(transition);
    if (!holds) {
      idle.erase(slot);
    } else if (is_idle(moment_, transition)) {
      idle.insert(slot);
    } else if (idle.contains(slot)) {
      refuse(transition.member().location, "can still hold as its target is left");
    }
    return holds && !idle.contains(slot);
  }

  static bool hears(const Member& member, const Notice& notice) {
    return member.kind == Kind::kOn && member.text == notice.kind &&
           (member.name.word.empty() || member.name.word == notice.name);
  }

  bool is_heard() const {
    return !moment_.notices.empty() && std::ranges::any_of(moment_.triggers(), [this](Site site) {
      return std::ranges::any_of(moment_.notices, [&](const Notice& notice) { return hears(site.member(), notice); });
    });
  }

  std::vector<BlockRun> pick_blocks(const Round& round) {
    std::vector<BlockRun> blocks;
    for (const Notice& notice : std::exchange(moment_.notices, {})) {
      for (const Site site : moment_.triggers()) {
        if (!hears(site.member(), notice)) continue;
        Context& context = blocks.emplace_back(BlockRun{site, Context(automaton_, site)}).context;
        for (std::size_t i = 0; i < std::min(site.member().subjects.size(), notice.subjects.size()); ++i) {
          context.bind(site.member().subjects[i], {{Rational::meant_by(notice.subjects[i])}});
        }
      }
    }
    for (const Site site : round.triggers) {
      const auto value = moment_.state.values.find(automaton_.slot(site));
      if (site.member().kind == Kind::kEvery) {
        moment_.state.values.erase(value);
      } else {
        value->second = 1 - value->second;
        if (value->second == 0) continue;
      }
      blocks.push_back({site, Context(automaton_, site)});
    }
    std::ranges::stable_sort(blocks, {}, [this](const BlockRun& block) {
      const Location location = block.site.member().location;
      return std::tuple(text_order(*automaton_.world().program, location), age(block.site.entity),
                        block.site.item->locals);
    });
    return blocks;
  }

  /// Orders entities as their references would in a simulation.
  std::pair<std::ptrdiff_t, double> age(int entity) const {
    const std::vector<int>& processes = moment_.state.processes;
    const auto found = std::ranges::find(processes, entity);
    return {found == processes.end() ? -1 : found - processes.begin(), automaton_.entity(entity).reference};
  }

  void act(Round& round) {
    crossings_.insert(crossings_.end(), round.crossings.begin(), round.crossings.end());
    const std::vector<BlockRun> blocks = pick_blocks(round);
    for (Task* task : round.waits) task->reached = true;
    std::ranges::sort(round.transitions, {}, [this](Site site) {
      return std::tuple(age(site.entity), automaton_.layout(site.entity).scopes[site.item->scope].depth,
                        site.member().location.offset, site.item->offset);
    });
    std::set<int> left;
    for (const Site site : round.transitions) {
      if (!left.contains(automaton_.slot(site)) && !is_idle(moment_, site)) take_transition(moment_, site, left);
    }
    for (const Site site : round.branches) {
      if (!left.contains(automaton_.slot(site))) switch_branch(moment_, site, left);
    }
    for (const bool own : {true, false}) {
      if (!own) run_processes(round.processes);
      for (const BlockRun& block : blocks) {
        if ((automaton_.entity(block.site.entity).kind == Entity::Kind::kProcess) == own)
          run_block(moment_, block.site.member().block, block.context);
      }
    }
  }

  void run_processes(std::vector<int>& instances) {
    std::ranges::stable_partition(instances, [this](int instance) { return moment_.is_present(instance); });
    for (const int instance : instances) {
      const bool ends = moment_.is_present(instance);
      moment_.announce({ends ? "end" : "start", automaton_.layout(instance).definition->name,
                        automaton_.entity(instance).participants});
      if (ends) {
        take_out(moment_, instance);
      } else {
        moment_.state.processes.push_back(instance);
        bring_in(moment_, {instance});
      }
    }
  }

  Moment& moment_;
  const Automaton& automaton_;
  Path& path_;
  std::vector<Watch> watches_;    ///< Of the last condition.
  std::vector<Watch> crossings_;  ///< That have been acted on since the equations were solved.
  std::map<std::pair<Form, Form>, std::pair<int, int>> turns_;  ///< Each watch's side, and how often that has changed.
  std::set<int> assigned_;
};

void update_follower(Moment& moment, Place place, const Automaton::Source& source) {
  Valuation valuation(moment, Purpose::kProbe);
  Context context(source.frame);
  const Quantities value = valuation.evaluate(*source.value, context);
  if (valuation.is_tainted() || std::ranges::any_of(value, &Quantity::moving)) return;
  for (int i = 0; i < place.entry->size; ++i) {
    valuation.check_value(place, element(value, i).form, source.value->location);
    moment.state.values[moment.automaton->slot(place, i)] = element(value, i).form;
  }
}

}  // namespace

void refresh_bindings(Moment& moment) {
  const Automaton& automaton = *moment.automaton;
  const bool rederive = std::exchange(moment.rederive, false);
  std::vector<Place> stale;
  for (const int entity : moment.entities()) {
    for (const Layout::Entry& entry : automaton.layout(entity).entries) {
      const Automaton::Source* source = automaton.source({entity, &entry});
      if (source == nullptr || !(source->follows || (source->derived && rederive))) continue;
      stale.push_back({entity, &entry});
      for (int i = 0; i < entry.size; ++i) moment.state.values.erase(automaton.slot(stale.back(), i));
    }
  }
  for (const Place place : stale) {
    if (automaton.source(place)->follows) {
      update_follower(moment, place, *automaton.source(place));
    } else {
      Valuation(moment, Purpose::kStatement).start(place);
    }
  }
}

Calm settle(Moment& moment, bool solved) { return Settling(moment).run(solved); }

}  // namespace isqs::proof
