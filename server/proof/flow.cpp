#include "proof/flow.hpp"

#include <algorithm>

namespace isqs::proof {

bool is_timer(const Automaton& automaton, int slot) {
  if (slot >= kMostCells) return slot >= timer_slot(0) && (slot - kMostCells) % kSlotsOfTask == 0;
  const Cell& cell = automaton.world().cells[slot];
  return cell.declaration == nullptr &&
         std::ranges::any_of(automaton.layout(cell.owner).items, [&](const Layout::Item& item) {
           const Member::Kind kind = item.member->kind;
           return item.offset == cell.offset && (kind == Member::Kind::kTransition || kind == Member::Kind::kEvery);
         });
}

Flow::Flow(Moment& moment, std::vector<Watch> watches) : length_(moment.path->fresh()) {
  Path& path = *moment.path;
  path.assume(at_least(length_, 0));
  path.note({Path::Note::Kind::kFlow, 0, "", length_});
  for (const auto& [slot, value] : moment.state.values) {
    if (is_timer(*moment.automaton, slot) && path.holds(above(value, 0))) watches.push_back({{}, value, -1, 1});
  }
  std::ranges::sort(watches);
  watches.erase(std::unique(watches.begin(), watches.end()), watches.end());
  for (const Watch& watch : watches) {
    const auto [low, high] = moment.interval(watch.rate * (watch.side < 0 ? -1 : 1));
    if (watch.side != 0 && low && low->sign() >= 0) continue;
    const Form end = watch.value + change(moment, watch.rate);
    path.assume(watch.side == 0 ? equal(end, 0) : at_least(end * watch.side, 0));
    boundaries_.push_back({end * watch.side, watch.side == 0 || !high || high->sign() >= 0});
  }
  advance(moment);
}

// A rate that is not one number may be anywhere within its bounds at any time. For a pace that is exact.
Form Flow::change(Moment& moment, const Form& rate) {
  Path& path = *moment.path;
  Form total = length_ * rate.constant();
  for (const auto& [variable, factor] : rate.terms()) {
    if (!integrals_.contains(variable)) {
      const Interval range = moment.interval(Form::variable(variable));
      if (!range.is_bounded()) throw Trouble{"a rate depends on a value that has no bounds"};
      integrals_[variable] = path.fresh_between(length_ * *range.low, length_ * *range.high);
      if (const auto pace = moment.drifting.find(variable); pace != moment.drifting.end() && pace->second >= 0) {
        path.note({Path::Note::Kind::kPaced, pace->second, "", integrals_[variable]});
      } else if (!range.is_point()) {
        path.relax(Form::variable(variable));
      }
    }
    total.add(integrals_.at(variable), factor);
  }
  return total;
}

void Flow::advance(Moment& moment) {
  const std::set<int>& ignored = moment.path->outlook().ignored;
  for (auto& [slot, value] : moment.state.values) {
    Form rate = is_timer(*moment.automaton, slot) ? -1
                : slot == kElapsed                ? 1
                                                  : moment.rate_of(Form::variable(live(slot)));
    if (rate == 0) continue;
    const auto unknown =
        std::ranges::find_if(rate.terms(), [&](const auto& term) { return ignored.contains(term.first); });
    if (moment.algebraic.contains(slot) && unknown != rate.terms().end()) {
      value = Form::variable(unknown->first);
    } else if (ignored.contains(slot) && !moment.algebraic.contains(slot)) {
      value = Form::variable(slot);
    } else {
      value = value + change(moment, rate);
    }
  }
}

void Flow::end_early(Path& path) const {
  const bool at_once = std::ranges::any_of(boundaries_, &Boundary::may_start_there) && path.holds(at_least(0, length_));
  for (const Boundary& boundary : boundaries_) {
    if (!at_once && boundary.distance != 0) path.assume(above(boundary.distance, 0));
  }
}

void Flow::end_in_event(Path& path) const {
  for (const Boundary& boundary : boundaries_) {
    if (path.holds(at_least(0, boundary.distance))) return;
  }
  throw DeadEnd{};
}

}  // namespace isqs::proof
