// Why a variable, a setting, a mode or a joint is as it is.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cognition/explainer.hpp"
#include "cognition/phrases.hpp"
#include "cognition/state.hpp"
#include "language/role.hpp"
#include "world/observe.hpp"

namespace isqs {
namespace {

using Kind = Member::Kind;

constexpr int kDeepest = 10;
constexpr int kDeepestInFull = 30;
constexpr int kMostDrivers = 4;
// Further from the question than this, only half as many are told.
constexpr int kNearby = 5;
constexpr double kLeastShare = 0.005;
constexpr int kMostDriversInFull = 24;
constexpr int kMostElements = 3;

std::string since_phrase(const std::shared_ptr<const Change>& last) {
  return last ? " since " + time_phrase(last->time) : " since the start";
}

/// The port that a cell tells about, if it is the one for `loose` or `exposed`.
int port_of_flag(const World& world, int cell) {
  const Entity& owner = world.entities[world.cells[cell].owner];
  for (const int entry : owner.layout->ports) {
    const int port = owner.children[owner.layout->entries[entry].child];
    const std::vector<int>& cells = world.entities[port].cells;
    if (cells[Layout::kLoose] == cell || cells[Layout::kExposed] == cell) return port;
  }
  return kNone;
}

std::vector<std::string> paths_of(const World& world, const std::vector<int>& parts) {
  std::vector<std::string> paths;
  paths.reserve(parts.size());
  for (const int part : parts) paths.push_back(part == kScenario ? "the scenario" : path_of(world, part));
  return paths;
}

/// `since close(inlet) at 13 s, which came after close(outlet) at 10 s`
std::string trapping(const Drivers& drivers) {
  std::map<std::int64_t, std::string, std::greater<>> deeds;
  for (const Driver& driver : drivers.strongest) {
    const Change* change = driver.last.get();
    while (change != nullptr && change->occasion->statement.empty()) {
      const auto& premises = change->occasion->premises;
      const auto serial = [](const Premise& premise) { return premise.last ? premise.last->serial : -1; };
      change = premises.empty() ? nullptr : std::ranges::max_element(premises, {}, serial)->last.get();
    }
    if (change != nullptr) deeds[change->serial] = deed_phrase(*change);
  }
  if (deeds.empty()) return since_phrase(drivers.last);
  const std::string& latest = deeds.begin()->second;
  const auto other = std::ranges::find_if(deeds, [&](const auto& deed) { return deed.second != latest; });
  return " since " + latest + (other == deeds.end() ? "" : ", which came after " + other->second);
}

}  // namespace

void Explainer::add(Cause cause, bool seen, Causes& out,
                    const std::function<void(const Explainer&, Causes&)>& explain) const {
  if (!investigation_.told.insert(cause.text).second) return;
  if (investigation_.budget-- <= 0 || depth_ >= (investigation_.in_full ? kDeepestInFull : kDeepest) ||
      investigation_.inquiry.should_stop()) {
    investigation_.complete = investigation_.complete && !explain;
  } else if (explain) {
    explain(deeper(), seen ? cause.causes : out);
  }
  if (seen) out.push_back(std::move(cause));
}

void Explainer::member(Place place, int element, Causes& out) const {
  const Entity& holder = world_.entities[place.entity];
  const Layout::Entry& entry = *place.entry;
  const Member& declaration = *entry.declaration;
  if (entry.child != kNone) return;
  if (declaration.kind != Kind::kLet && declaration.kind != Kind::kSensor) {
    const int first = std::max(element, 0);
    for (int i = first; i < std::min(entry.size, element < 0 ? kMostElements : first + 1); ++i)
      cell(standing(holder.cells[entry.offset + i]), out);
    return;
  }
  const auto item = std::ranges::find_if(
      entry.items, [&](int index) { return is_in_force(world_, holder, holder.layout->items[index].scope); });
  if (item == entry.items.end()) return;
  const Layout::Item& definition = holder.layout->items[*item];
  const std::string path = (place.entity == kScenario ? "" : path_of(world_, place.entity) + ".") + entry.key;
  Frame frame = frame_of(world_, place.entity, definition);
  const Frame asker = frame_of(world_, role());
  frame.actor = asker.actor;
  const Expression& formula = *definition.member->value;
  Cause cause{.subject = path,
              .time = world_.time,
              .value = reading_of(world_, evaluator().numbers(formula, frame), declaration.type)};
  cause.text = fmt::format("{} {} {}{}.", name_phrase(world_, path, place.entity, declaration),
                           is_present_time() ? "is" : "was", format_reading(cause.value, declaration.type),
                           sees_everything(role()) ? ", by " + code_phrase(formula.location) : "");
  const bool in_sight = !asker.as_actor || evaluator().is_in_sight(place, asker.actor);
  add(std::move(cause), in_sight && sees_variable(role(), path, declaration), out,
      [&](const Explainer& next, Causes& causes) { next.expression(formula, frame, causes); });
}

void Explainer::cell(const Standing& standing, Causes& out) const {
  const Cell& record = world_.cells[standing.cell];
  const Layout& layout = *world_.entities[record.owner].layout;
  if (record.has(Cell::kSolved)) return variable(standing.cell, out);
  if (std::ranges::count(layout.choices, record.offset, &Layout::Choice::offset) > 0) return choice(standing, out);
  if (standing.cell == world_.entities[record.owner].cells[Layout::kPresence] ||
      port_of_flag(world_, standing.cell) != kNone) {
    return joint(standing, out);
  }
  if (record.declaration != nullptr) setting(standing, out);
}

void Explainer::variable(int cell, Causes& out) const {
  const Cell& record = world_.cells[cell];
  const std::string path = path_of_cell(world_, cell);
  const Type& type = record.declaration->type;
  Gauge gauge(world_, world_.time);
  CellGraph graph;
  const double value = gauge.read(cell, 0);
  const auto trend =
      static_cast<Trend>(record.has(Cell::kLive) ? static_cast<int>(gauge.trend(graph, graph.unknown(cell))) : 0);
  const bool is_now = is_present_time();
  Cause cause{.subject = path, .time = world_.time, .value = {{value + 0.0}}};
  cause.text = fmt::format("{}{} {} {}, {}.", is_now ? "" : "At " + time_phrase(world_.time) + ", ",
                           name_phrase(world_, path, record.owner, *record.declaration), is_now ? "is" : "was",
                           value_phrase(world_, value, type), trend_name(trend));
  add(std::move(cause), sees_variable(role(), path, *record.declaration), out,
      [&](const Explainer& next, Causes& causes) { next.drivers(cell, causes); });
}

void Explainer::drivers(int cell, Causes& out) const {
  const int owner = world_.cells[cell].owner;
  if (!is_present(world_, owner)) return joint(standing(world_.entities[owner].cells[Layout::kPresence]), out);
  const std::optional<Drivers> found = find_drivers(
      world_, cell, investigation_.in_full ? kMostDriversInFull : kMostDrivers / (depth_ > kNearby ? 2 : 1));
  if (!found) {
    investigation_.complete = false;
    return add({.kind = Cause::Kind::kNote,
                .text = "No equations that have been solved decide " + path_of_cell(world_, cell) + "."},
               sees_everything(role()), out);
  }
  if (found->is_trapped) {
    const std::string path = path_of_cell(world_, found->stores.front());
    add({.kind = Cause::Kind::kCondition,
         .subject = path,
         .text = fmt::format("{} {} trapped{}: nothing feeds or drains it.", path,
                             is_present_time() ? "has been" : "had been", trapping(*found)),
         .time = world_.time},
        sees_everything(role()), out);
  }
  for (const Driver& one : found->strongest) driver(one, found->is_trapped ? kInfinity : found->total, out);
  if (found->others > 0) investigation_.complete = false;
  if (depth_ == 1) loop(cell, *found, out);
  stores(cell, *found, out);
}

void Explainer::driver(const Driver& driver, double total, Causes& out) const {
  const std::size_t before = out.size();
  if (driver.kind == Driver::Kind::kProcess) {
    instance(driver.part, out);
  } else if (driver.kind == Driver::Kind::kCell) {
    cell(standing(driver.cell), out);
  } else {
    const Lowered& lowered = *world_.readers[world_.entities[driver.part].body].lowered;
    std::vector<std::string> equations;
    for (const Member* source : lowered.sources) {
      if (source != nullptr) equations.push_back(code_phrase(source->location));
    }
    equations.erase(std::unique(equations.begin(), equations.end()), equations.end());
    add({.kind = Cause::Kind::kStructure,
         .subject = path_of(world_, driver.part),
         .text = fmt::format("{} has {}.", part_phrase(world_, driver.part), list_phrase(equations)),
         .time = world_.time},
        sees_everything(role()) && !equations.empty(), out);
  }
  if (out.size() != before + 1 || !sees_everything(role())) return;
  Cause& cause = out.back();
  cause.parts = paths_of(world_, driver.through);
  if (!(std::fabs(driver.effect.value_or(0)) / total >= kLeastShare)) return;
  cause.influence = *driver.effect / total;
  cause.text += fmt::format(" That {} it{} ({:.0f} % of the influence).", *driver.effect > 0 ? "raises" : "lowers",
                            cause.parts.empty() ? "" : ", through " + list_phrase(cause.parts),
                            100 * std::fabs(*cause.influence));
}

void Explainer::loop(int cell, const Drivers& drivers, Causes& out) const {
  if (drivers.loop.size() < 2) return;
  Cause cause{.kind = Cause::Kind::kLoop,
              .subject = path_of_cell(world_, cell),
              .time = world_.time,
              .parts = paths_of(world_, drivers.loop)};
  cause.text =
      drivers.loop_has_store
          ? fmt::format("It acts back on itself: {} form a feedback loop.", list_phrase(cause.parts))
          : fmt::format("The equations of {} hold together, so none of them comes first.", list_phrase(cause.parts));
  add(std::move(cause), sees_everything(role()), out);
}

void Explainer::stores(int cell, const Drivers& drivers, Causes& out) const {
  for (const int store : drivers.stores) {
    if (store != cell && drivers.stores.front() == cell && !investigation_.in_full && depth_ > 1) break;
    const std::string path = path_of_cell(world_, store);
    const std::shared_ptr<const Change> assigned = last_change(world_, store);
    if (assigned && (!drivers.last || assigned->serial > drivers.last->serial)) {
      setting({store, assigned->time, assigned->after, assigned}, out);
      continue;
    }
    if (!drivers.last || drivers.last->time == 0) {
      if (store != cell) variable(store, out);
      continue;
    }
    const std::shared_ptr<const World> earlier = world_before(*drivers.last, path, out);
    const double owner = world_.entities[world_.cells[store].owner].reference;
    if (!earlier || entity_of(*earlier, owner) == kNone || !earlier->cells[store].has(Cell::kLive)) continue;
    Explainer(investigation_, *earlier, depth_).variable(store, out);
  }
}

void Explainer::setting(const Standing& standing, Causes& out) const {
  const Cell& record = world_.cells[standing.cell];
  const Member& declaration = *record.declaration;
  const std::string path = path_of_cell(world_, standing.cell);
  const std::shared_ptr<const Change>& last = standing.last;
  const Reader* binding = record.driver != kNone && world_.readers[record.driver].kind == Reader::Kind::kBinding
                              ? &world_.readers[record.driver]
                              : nullptr;
  const bool is_current =
      last == last_change(world_, standing.cell) && (standing.time == world_.time || !record.has(Cell::kMoving));
  const auto text_of = [&](double value) { return value_phrase(world_, value, declaration.type); };
  Frame frame = binding != nullptr ? *binding->frame : Frame();
  const std::string is = is_current && is_present_time() ? "is " : "was ";
  double value = standing.value;
  std::string state;
  if (binding != nullptr && record.has(Cell::kMoving)) {
    value = evaluator().numbers(*binding->expression, frame)[0].number;
    state = is_current ? is + text_of(value) : "varied";
  } else if (last && last->until > last->time) {
    value = last->before +
            (last->after - last->before) * std::min(1.0, (standing.time - last->time) / (last->until - last->time));
    state = fmt::format("{} from {} to {} between {} and {}",
                        world_.time < last->until && is == "is " ? "moves" : "was moved", text_of(last->before),
                        text_of(last->after), time_phrase(last->time), time_phrase(last->until));
  } else {
    state = last && (binding == nullptr || last->time > 0)
                ? fmt::format("{} {} at {}", binding != nullptr ? "became" : "was set to", text_of(value),
                              time_phrase(last->time))
                : is + text_of(value);
  }
  if (binding != nullptr && sees_everything(role()))
    state += ", following " + code_phrase(binding->expression->location);
  Type scalar = declaration.type;
  scalar.size = 0;
  add({.kind = Cause::Kind::kSetting,
       .subject = path,
       .text = fmt::format("{} {}.", name_phrase(world_, path, record.owner, declaration), state),
       .time = last ? last->time : standing.time,
       .value = reading_of(world_, Value(value), scalar)},
      sees_variable(role(), path, declaration), out, [&](const Explainer& next, Causes& causes) {
        if (binding != nullptr && is_current) return next.expression(*binding->expression, frame, causes);
        if (last) next.change(*last, causes);
      });
}

void Explainer::choice(const Standing& standing, Causes& out) const {
  const int part = world_.cells[standing.cell].owner;
  const Member* mode = world_.entities[part].layout->scopes[static_cast<int>(standing.value)].mode;
  const auto explain = [&](const Explainer& next, Causes& causes) {
    // How the world first settled is seldom what is asked.
    const bool is_wanted = mode == nullptr || depth_ < 2 || investigation_.in_full;
    if (standing.last && (standing.last->time > 0 || is_wanted)) next.change(*standing.last, causes);
  };
  if (mode == nullptr) return explain(*this, out);
  const std::string text =
      standing.last ? fmt::format("{} became {} at {}", part_phrase(world_, part), mode->name.word,
                                  time_phrase(standing.last->time))
                    : fmt::format("{} {} been {} since the start", part_phrase(world_, part),
                                  standing.time == investigation_.simulation.time() ? "has" : "had", mode->name.word);
  add({.kind = Cause::Kind::kMode,
       .subject = path_of(world_, part),
       .text = text + doc_phrase(mode->doc) + ".",
       .time = standing.last ? standing.last->time : 0,
       .value = {.text = mode->name.word}},
      sees_modes(role(), path_of(world_, part)), out, explain);
}

void Explainer::joint(const Standing& standing, Causes& out) const {
  const int port = port_of_flag(world_, standing.cell);
  const int subject = port == kNone ? world_.cells[standing.cell].owner : port;
  const bool yes = standing.value != 0;
  const char* state =
      port == kNone ? (yes ? "in the plant" : "out of the plant") : (yes ? "open to the outside" : "joined as it is");
  add({.kind = Cause::Kind::kStructure,
       .subject = path_of(world_, subject),
       .text = fmt::format("{} has been {}{}.", part_phrase(world_, subject), state, since_phrase(standing.last)),
       .time = standing.last ? standing.last->time : 0},
      sees_structure(role()), out, [&](const Explainer& next, Causes& causes) {
        if (standing.last) next.change(*standing.last, causes);
      });
}

}  // namespace isqs
