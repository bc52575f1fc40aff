#include "proof/step.hpp"

#include <algorithm>

#include "proof/equations.hpp"
#include "proof/flow.hpp"
#include "proof/modes.hpp"
#include "proof/settling.hpp"
#include "proof/tasks.hpp"
#include "world/choices.hpp"

namespace isqs::proof {
namespace {

using Cue = State::Cue;
using Purpose = Valuation::Purpose;

bool has_window(const Stage& stage) { return stage.at_once || stage.to != nullptr; }

class Stepping {
 public:
  Stepping(const Quest& quest, const std::function<void(Ending)>& report)
      : quest_(quest), automaton_(quest.automaton), report_(report) {}

  /// Goes on from a moment in each way, with a copy of it. What ends a way is reported.
  void each_way(const Moment& from, const std::function<void(Moment&)>& go) const {
    from.path->each_way([&](Path& path) {
      Moment moment = from;
      moment.path = &path;
      try {
        go(moment);
      } catch (const Trouble& trouble) {
        report_({.kind = Ending::Kind::kTrouble, .path = path, .reason = trouble.reason});
      } catch (const DeadEnd&) {
        report_({.path = path});
      }
    });
  }

  void step(Moment& moment) const {
    State& state = moment.state;
    const bool solved = begin(moment);
    const std::optional<Moment> arrival = state.cue == Cue::kArrival ? std::optional(moment) : std::nullopt;
    const Calm calm = settle(moment, solved);
    state.cue = Cue::kNothing;
    state.option = 0;
    note_options(moment, calm);
    if (arrival && (calm.has_acted || arrival->has_ties)) observe_arrival(moment, *arrival, calm);
    if (!calm.broken.empty()) return escape(moment, calm);

    const bool is_busy = find_turn(moment);
    if (!is_busy && state.watched) return pass_time(moment, calm);
    take_options(moment, calm);
    if (!is_busy) {
      state.watched = true;
      add_task(moment, automaton_.script());
      return land(moment, Cue::kNothing);
    }
    observe_in_passing(moment);
    land(moment, Cue::kStatement);
  }

 private:
  const Stage& stage(const Moment& moment) const { return quest_.plot[moment.state.stage]; }

  /// Whether the first round sees solved values.
  bool begin(Moment& moment) const {
    if (moment.is_starting()) {
      bring_in(moment, automaton_.parts());
      add_task(moment, automaton_.world().program->scenario->setup);
      return false;
    }
    refresh_bindings(moment);
    solve(moment);
    if (moment.state.cue == Cue::kStatement) take_turn(moment);
    if (moment.state.cue == Cue::kOption) {
      const std::vector<Site> sites = moment.triggers();
      std::set<int> left;
      moment.path->note({Path::Note::Kind::kTaken, moment.state.option});
      take_transition(
          moment, *std::ranges::find(sites, moment.state.option, [this](Site site) { return automaton_.slot(site); }),
          left);
    }
    return moment.state.cue == Cue::kNothing || (moment.state.cue == Cue::kArrival && !finish_ramps(moment));
  }

  void note_options(Moment& moment, const Calm& calm) const {
    for (const Site site : moment.triggers()) {
      if (!site.member().optional || site.member().kind != Member::Kind::kTransition) continue;
      const bool enabled = std::ranges::any_of(
          calm.options, [&](Site option) { return option.entity == site.entity && option.item == site.item; });
      moment.path->note({enabled ? Path::Note::Kind::kEnabled : Path::Note::Kind::kDisabled, automaton_.slot(site),
                         choice_name(automaton_.world(), site.entity, site.member().value->name)});
    }
  }

  void take_options(const Moment& moment, const Calm& calm) const {
    for (const Site option : calm.options) {
      each_way(moment, [&](Moment& way) {
        way.state.option = automaton_.slot(option);
        land(way, Cue::kOption);
      });
    }
  }

  void escape(const Moment& moment, const Calm& calm) const {
    const auto has_way_out = [&](Site invariant) {
      return std::ranges::count(calm.options, invariant.entity, &Site::entity) > 0;
    };
    take_options(moment, calm);
    observe_in_passing(moment);
    if (std::ranges::any_of(calm.broken, has_way_out)) throw DeadEnd{};
    refuse(calm.broken.front().member().location, "can fail, which stops the world");
  }

  void pass_time(Moment& moment, const Calm& calm) const {
    std::vector<Watch> watches = calm.watches;
    const bool may_pass = is_plot_alive(moment, watches);
    const Flow flow(moment, std::move(watches));
    std::map<int, Form>& values = moment.state.values;
    if (!may_pass) moment.path->assume(equal(flow.length(), 0));
    if (quest_.until) moment.path->assume(at_least(*quest_.until, values.at(kElapsed)));
    if (has_window(stage(moment)))
      moment.path->assume(at_least(bound(moment, stage(moment).to), values.at(kStageClock)));
    each_way(moment, [&](Moment& way) {
      flow.end_early(*way.path);
      take_options(way, calm);
      each_way(way, [&](Moment& seen) { observe(seen); });
    });
    each_way(moment, [&](Moment& way) {
      flow.end_in_event(*way.path);
      land(way, Cue::kArrival);
    });
  }

  static Form bound(Moment& moment, const Expression* end) {
    Context context;
    return end == nullptr ? 0 : Valuation(moment, Purpose::kPoint).number(*end, context);
  }

  static bool all_hold(Valuation& valuation, const std::vector<Literal>& literals) {
    return std::ranges::all_of(literals, [&](const Literal& literal) {
      Context context;
      return valuation.holds(*literal.condition, context) == literal.holds;
    });
  }

  /// Whether what has to go on until the next stage does so from now on.
  bool is_plot_alive(Moment& moment, std::vector<Watch>& watches) const {
    const Stage& next = stage(moment);
    Valuation valuation(moment, Purpose::kCondition);
    const bool is_early = next.meanwhile_from != nullptr &&
                          valuation.side({Form::variable(live(kStageClock)) - bound(moment, next.meanwhile_from), true},
                                         next.meanwhile_from->location) < 0;
    const bool alive = is_early || all_hold(valuation, next.meanwhile);
    watches.insert(watches.end(), valuation.watches().begin(), valuation.watches().end());
    return alive;
  }

  static void expect_stage(Moment& moment, const Stage& next, Valuation& valuation) {
    if (has_window(next)) moment.path->assume(at_least(moment.state.values.at(kStageClock), bound(moment, next.from)));
    if (!all_hold(valuation, next.conditions)) throw DeadEnd{};
  }

  void observe(Moment& moment) const {
    Valuation valuation(moment, Purpose::kPoint);
    expect_stage(moment, stage(moment), valuation);
    reach_stage(moment);
  }

  /// Whether the next stage is the end of a window. What comes later in the instant may yet do what that waits for.
  bool needs_whole_instant(const Moment& moment) const {
    return !stage(moment).meanwhile.empty() && stage(moment).from == stage(moment).to;
  }

  void observe_in_passing(const Moment& moment) const {
    if (moment.state.watched && !needs_whole_instant(moment)) each_way(moment, [&](Moment& way) { observe(way); });
  }

  // A value that is put elsewhere as it reaches a boundary has been there all the same.
  void observe_arrival(const Moment& moment, const Moment& arrival, const Calm& calm) const {
    if (needs_whole_instant(moment)) return;
    each_way(moment, [&](Moment& way) {
      Moment before = arrival;
      before.path = way.path;
      if (before.has_ties) solve_on_any_side(before);
      Valuation valuation(before, Purpose::kPoint);
      expect_stage(before, stage(way), valuation);
      const auto is_set = [&](int slot) { return calm.assigned.contains(slot); };
      if (std::ranges::none_of(valuation.reads(), is_set) && !leaves_boundary(before, way)) throw DeadEnd{};
      // The stages after it may come about in that same state.
      before.state.values[kStageClock] = 0;
      while (way.state.stage + 1 < quest_.plot.size() && way.path->pick(2) == 1)
        expect_stage(before, quest_.plot[++way.state.stage], valuation);
      reach_stage(way);
    });
  }

  /// Whether the sides of some comparison in the property had just met, and are now apart.
  bool leaves_boundary(Moment& before, Moment& after) const {
    Path& path = *after.path;
    const Differences then = Valuation(before, Purpose::kPoint).differences(automaton_.formula());
    Differences now = Valuation(after, Purpose::kPoint).differences(automaton_.formula());
    for (const auto& [comparison, old] : then) {
      const std::vector<Form>& present = now[comparison];
      for (std::size_t i = 0; i < old.size(); ++i) {
        if (before.rate_of(old[i]) == 0 || path.sign(before.value_of(old[i])) != 0) continue;
        if (present.size() != old.size() || path.sign(after.value_of(present[i])) != 0) return true;
      }
    }
    return false;
  }

  void reach_stage(Moment& moment) const {
    if (++moment.state.stage == quest_.plot.size())
      return report_({.kind = Ending::Kind::kViolation, .path = *moment.path});
    moment.state.values.erase(kStageClock);
    if (has_window(stage(moment))) moment.state.values[kStageClock] = 0;
    land(moment, Cue::kNothing);
  }

  /// Whether the next step works it out again, or will never read it.
  bool is_passing(const Moment& moment, int slot) const {
    const Member* declaration = automaton_.declaration(slot);
    if (declaration == nullptr) return false;
    const Cell& cell = automaton_.world().cells[slot];
    const auto& entries = automaton_.layout(cell.owner).entries;
    const Place place{cell.owner, &*std::ranges::find_if(entries, [&](const Layout::Entry& entry) {
                        return cell.offset >= entry.offset && cell.offset < entry.offset + entry.size;
                      })};
    const Automaton::Source* source = automaton_.source(place);
    return declaration->optional || moment.algebraic.contains(slot) || !moment.is_in_force(place) ||
           (source != nullptr && source->follows);
  }

  void land(Moment& moment, Cue cue) const {
    Path& path = *moment.path;
    std::map<int, Form> targets;
    std::map<int, Form> values;
    for (const auto& [slot, value] : moment.state.values) {
      if (is_passing(moment, slot)) continue;
      values[slot] = Form::variable(slot);
      if (quest_.outlook.ignored.contains(slot)) continue;
      path.heed(value);
      const bool flows =
          moment.rates.contains(slot) || is_timer(automaton_, slot) || (slot >= kTime && slot <= kStageClock);
      const bool stays_symbolic =
          flows || quest_.symbolic.contains(slot) || (quest_.outlook.box.contains(slot) && !value.is_constant());
      if (const std::optional<Rational> constant = stays_symbolic ? std::nullopt : path.constant(value)) {
        values[slot] = *constant;
      } else {
        targets[slot] = value;
      }
    }
    if (quest_.timed) {
      const Form later = path.fresh();
      path.assume(at_least(later, targets.at(kElapsed)));
      targets[kElapsed] = later;
    }
    moment.state.values = std::move(values);
    moment.state.cue = cue;
    report_({Ending::Kind::kOnward, path, std::move(moment.state), std::move(targets)});
  }

  const Quest& quest_;
  const Automaton& automaton_;
  const std::function<void(Ending)>& report_;
};

}  // namespace

State first_state(const Quest& quest) {
  State state{.values = {{kTime, 0}}};
  if (quest.timed) state.values[kElapsed] = 0;
  if (has_window(quest.plot.front())) state.values[kStageClock] = 0;
  return state;
}

std::set<int> ignorable_slots(const Automaton& automaton) {
  std::set<int> slots{kTime};
  for (const auto& [process, slot] : automaton.bystanders()) slots.insert(slot);
  for (int slot = 0; slot < automaton.world().cells.size(); ++slot) {
    const Member* declaration = automaton.declaration(slot);
    if (declaration == nullptr || declaration->type.kind > Type::Kind::kInt || declaration->optional) continue;
    if (declaration->kind == Member::Kind::kVariable || declaration->kind == Member::Kind::kDiscrete)
      slots.insert(slot);
  }
  return slots;
}

void each_ending(const Quest& quest, const State& state, const Polyhedron& region,
                 const std::function<void(Ending)>& report) {
  Path path(quest.outlook, region);
  const Stepping stepping(quest, report);
  stepping.each_way({.automaton = &quest.automaton, .path = &path, .state = state},
                    [&](Moment& moment) { stepping.step(moment); });
}

}  // namespace isqs::proof
