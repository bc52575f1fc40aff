#include "proof/modes.hpp"

#include <algorithm>

#include "proof/blocks.hpp"
#include "world/choices.hpp"

namespace isqs::proof {
namespace {

using Kind = Member::Kind;

/// A scope and those around it, outermost first, without the body.
std::vector<int> path_to(const Layout& layout, int scope) {
  std::vector<int> path;
  for (; scope != 0; scope = layout.choices[layout.scopes[scope].choice].parent) path.insert(path.begin(), scope);
  return path;
}

class Scopes {
 public:
  Scopes(Moment& moment, int entity, bool runs_blocks = true)
      : moment_(moment),
        automaton_(*moment.automaton),
        layout_(automaton_.layout(entity)),
        entity_(entity),
        runs_blocks_(runs_blocks) {}

  /// Where one of `path` is on offer, it is entered instead of the first mode.
  void enter(int scope, const std::vector<int>& path) {
    const Layout::Scope& contents = layout_.scopes[scope];
    moment_.remodelled = true;
    if (scope != 0) moment_.state.values[automaton_.choice_slot(entity_, contents.choice)] = scope;
    if (contents.mode != nullptr)
      moment_.announce({"mode", contents.mode->name.word, {automaton_.entity(entity_).reference}});
    for (const int item : contents.declarations) declare(site(item));
    run_blocks(contents.entry_blocks);
    for (const int item : contents.triggers) arm(site(item));
    for (const int item : contents.regions) {
      const std::vector<int>& modes = layout_.choices[layout_.items[item].choice].scopes;
      const auto wanted = std::ranges::find_first_of(modes, path);
      if (!modes.empty()) enter(wanted == modes.end() ? modes.front() : *wanted, path);
    }
  }

  void leave(int scope, std::set<int>& left) {
    const Layout::Scope& contents = layout_.scopes[scope];
    for (const auto* items : {&contents.regions, &contents.triggers}) {
      for (const int item : *items) {
        const int choice = layout_.items[item].choice;
        if (choice != kNone && moment_.chosen(entity_, choice) != 0) leave(moment_.chosen(entity_, choice), left);
      }
    }
    run_blocks(contents.exit_blocks);
    for (const int item : contents.triggers) {
      const int slot = automaton_.slot(site(item));
      left.insert(slot);
      moment_.state.values.erase(slot);
      moment_.state.idle.erase(slot);
    }
    moment_.state.values.erase(automaton_.choice_slot(entity_, contents.choice));
  }

 private:
  Site site(int item) const { return {entity_, &layout_.items[item]}; }

  void run_blocks(const std::vector<int>& items) {
    for (const int item : items) {
      if (runs_blocks_) run_block(moment_, site(item).member().block, Context(automaton_, site(item)));
    }
  }

  void declare(Site declaration) {
    const Member& member = declaration.member();
    const Place place{entity_, &layout_.entries[declaration.item->entry]};
    if (member.optional) {
      moment_.state.values.erase(automaton_.slot(place));
      return moment_.path->note({Path::Note::Kind::kNewPace, automaton_.slot(place),
                                 choice_name(automaton_.world(), entity_, member.value->name)});
    }
    if (declaration.item->scope == 0 || place.entry->size == 0) return;
    Context context(automaton_, declaration);
    const Quantities value = member.value
                                 ? Valuation(moment_, Valuation::Purpose::kStatement).freeze(*member.value, context)
                                 : Quantities(1);
    for (int i = 0; i < place.entry->size; ++i) {
      moment_.state.values[automaton_.slot(place, i)] = element(value, i).form;
      moment_.rates.erase(automaton_.slot(place, i));
    }
  }

  void arm(Site trigger) {
    const Member& member = trigger.member();
    if (member.optional) moment_.path->note({Path::Note::Kind::kDisabled, automaton_.slot(trigger)});
    if (member.kind == Kind::kWhen || member.kind == Kind::kOn) moment_.state.values[automaton_.slot(trigger)] = 0;
    if (member.kind != Kind::kIf) return;
    Context context(automaton_, trigger);
    bool holds = false;
    try {
      holds = Valuation(moment_, Valuation::Purpose::kGuess).holds(*member.condition, context);
    } catch (const Absent&) {
      holds = false;
    }
    enter(layout_.choices[trigger.item->choice].scopes[holds ? 0 : 1], {});
  }

  Moment& moment_;
  const Automaton& automaton_;
  const Layout& layout_;
  int entity_;
  bool runs_blocks_;
};

}  // namespace

void bring_in(Moment& moment, const std::vector<int>& entities) {
  moment.making.insert(entities.begin(), entities.end());
  for (const int entity : entities) {
    for (const Layout::Entry& entry : moment.automaton->layout(entity).entries) {
      Valuation(moment, Valuation::Purpose::kStatement).start({entity, &entry});
    }
  }
  moment.making.clear();
  for (const int entity : entities) {
    if (moment.is_present(entity)) Scopes(moment, entity).enter(0, {});
  }
}

void take_out(Moment& moment, int process) {
  moment.remodelled = true;
  std::erase(moment.state.processes, process);
  for (const int slot : moment.automaton->entity(process).cells) {
    moment.state.values.erase(slot);
    moment.state.idle.erase(slot);
    moment.rates.erase(slot);
  }
}

bool is_idle(const Moment& moment, Site transition) {
  const Layout& layout = moment.automaton->layout(transition.entity);
  const auto target = layout.scope_of_mode.find(transition.member().text);
  if (target == layout.scope_of_mode.end()) return true;
  return moment.is_in_force(transition.entity, target->second) &&
         std::ranges::count(path_to(layout, transition.item->scope), target->second) == 0;
}

void take_transition(Moment& moment, Site transition, std::set<int>& left) {
  const int entity = transition.entity;
  const Layout& layout = moment.automaton->layout(entity);
  const std::vector<int> path = path_to(layout, layout.scope_of_mode.at(transition.member().text));
  const auto first_new = std::ranges::find_if(path, [&](int scope) { return !moment.is_in_force(entity, scope); });
  const int top = first_new == path.end() ? path.back() : *first_new;
  Scopes scopes(moment, entity);
  if (const int current = moment.chosen(entity, layout.scopes[top].choice); current != 0) scopes.leave(current, left);
  run_block(moment, transition.member().block, Context(*moment.automaton, transition));
  scopes.enter(top, path);
  if (!transition.member().condition && !left.contains(moment.automaton->slot(transition))) {
    refuse(transition.member().location, "leads to a mode within its own");
  }
}

void switch_branch(Moment& moment, Site branch, std::set<int>& left) {
  const std::vector<int>& arms = moment.automaton->layout(branch.entity).choices[branch.item->choice].scopes;
  const int current = moment.chosen(branch.entity, branch.item->choice);
  Scopes scopes(moment, branch.entity, false);
  scopes.leave(current, left);
  scopes.enter(arms[current == arms[0] ? 1 : 0], {});
}

}  // namespace isqs::proof
