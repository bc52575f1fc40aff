#include "proof/reach.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace isqs::proof {
namespace {

constexpr std::size_t kMostBits = 600;
constexpr std::size_t kFewValues = 12;
// About what a node takes for each of its values, constraints and notes.
constexpr std::size_t kBytesOfEntry = 400;

/// The variable of each slot that these are for.
std::map<int, Form> own_variables(const std::map<int, Form>& targets) {
  std::map<int, Form> variables;
  for (const auto& [slot, form] : targets) variables[slot] = Form::variable(slot);
  return variables;
}

bool lies_within(const Polyhedron& inner, const std::map<int, Form>& forms, const Polyhedron& outer) {
  return std::ranges::all_of(outer.constraints(), [&](const Constraint& face) {
    return inner.implies({face.form.with([&](int slot) { return forms.at(slot); }), face.sense});
  });
}

/// Names a set that is one state, but for the time that has passed. Empty for any other.
std::string point_key(const Ending& ending) {
  std::string key = "@";
  for (const auto& [slot, form] : ending.targets) {
    const Form reduced = ending.path.region().reduce(form);
    if (slot != kElapsed && !reduced.is_constant()) return "";
    if (slot != kElapsed) key += reduced.constant().text() + " ";
  }
  return key;
}

Link link_of(Ending& ending) {
  return {ending.path.region(), ending.path.notes(), std::move(ending.targets), ending.path.is_relaxed()};
}

}  // namespace

Reach::Reach(Quest quest) : quest_(std::move(quest)) { restart(); }

void Reach::restart() {
  nodes_.clear();
  buckets_.clear();
  open_.clear();
  obligations_.clear();
  checks_ = bytes_ = 0;
  overgrown_ = false;
  add({.state = first_state(quest_)}, "");
}

void Reach::step(const Report& report) try {
  const std::pair<Rational, std::size_t> next = *open_.begin();
  const std::size_t from = next.second;
  Ways ways;
  each_ending(quest_, nodes_[from].state, nodes_[from].region, [&](Ending ending) {
    if (ending.kind == Ending::Kind::kOnward) {
      const std::map<int, Form> targets = ending.targets;
      return ways.add(ending.path, membership(land(from, ending), targets));
    }
    ways.add(ending.path, ending.kind == Ending::Kind::kDead ? "" : "false");
    if (ending.kind == Ending::Kind::kDead) return;
    report(ending, [&] {
      const Link last = link_of(ending);
      return witness_to(from, &last);
    });
  });
  oblige(from, ways.flaw(writer_));
  open_.erase(next);
} catch (const Overlooked& overlooked) {
  quest_.outlook.ignored.erase(overlooked.slot);
  restart();
}

std::size_t Reach::land(std::size_t from, Ending& ending) {
  const Polyhedron& region = ending.path.region();
  const std::string location = location_of(ending.state);
  const std::string bucket = location + point_key(ending);
  const Point inside = region.sample();
  Point sample;
  for (const auto& [slot, form] : ending.targets) sample[slot] = form.at(inside);
  for (const std::string* key : {&bucket, &location}) {
    const auto found = buckets_.find(*key);
    for (std::size_t i = found == buckets_.end() ? 0 : found->second.size(); i-- > 0;) {
      const Polyhedron& known = nodes_[found->second[i]].region;
      if (known.contains(sample) && lies_within(region, ending.targets, known)) return found->second[i];
    }
    if (bucket == location) break;
  }
  Node node{std::move(ending.state), region.image(ending.targets), std::move(sample), from,
            link_of(ending),         nodes_[from].depth + 1};
  node.rank = quest_.timed ? node.region.bounds(Form::variable(kElapsed)).low.value_or(0) : node.depth;
  add(std::move(node), bucket);
  return nodes_.size() - 1;
}

void Reach::add(Node node, const std::string& bucket) {
  const std::size_t id = nodes_.size();
  const std::map<int, Form> variables = own_variables(node.link.targets);
  const std::vector<Constraint> faces = node.region.constraints();
  Writer own;
  own.application("", variables);
  obligations_ += fmt::format("(define-fun n{} ({}) Bool {})\n", id, own.parameters(), own.conjunction(faces));
  bytes_ += kBytesOfEntry * (node.state.values.size() + 4 * faces.size() + node.link.notes.size());
  overgrown_ = overgrown_ || std::ranges::any_of(
                                 faces, [](const Constraint& face) { return face.form.constant().bits() > kMostBits; });

  // A set that waits for its step needs none of its own if the new one contains it.
  std::erase_if(buckets_[bucket], [&](std::size_t other) {
    const Node& old = nodes_[other];
    if (!node.region.contains(old.sample) || !lies_within(old.region, variables, node.region)) return false;
    if (other != node.parent && open_.erase({old.rank, other}) > 0)
      oblige(other, "(not " + membership(id, variables) + ")");
    return true;
  });
  buckets_[bucket].push_back(id);
  open_.emplace(node.rank, id);
  nodes_.push_back(std::move(node));
}

std::string Reach::membership(std::size_t node, const std::map<int, Form>& forms) {
  return writer_.application(fmt::format("n{}", node), forms);
}

void Reach::oblige(std::size_t node, const std::string& flaw) {
  obligations_ +=
      refutation_of(fmt::format("(and {} {})", membership(node, own_variables(nodes_[node].link.targets)), flaw));
  ++checks_;
}

Witness Reach::witness_to(std::size_t node, const Link* last) const {
  std::vector<const Link*> links;
  if (last != nullptr) links.push_back(last);
  for (; node != 0; node = nodes_[node].parent) links.push_back(&nodes_[node].link);
  std::ranges::reverse(links);
  return witness_along(links);
}

std::set<int> Reach::counters() const {
  std::map<int, std::set<Rational>> seen;
  std::set<int> slots;
  for (const Node& node : nodes_) {
    for (const auto& [slot, value] : node.state.values) {
      const Member* declaration = quest_.automaton.declaration(slot);
      if (declaration != nullptr ? declaration->type.kind > Type::Kind::kInt : slot < kMostCells) continue;
      if (value.is_constant() && seen[slot].size() <= kFewValues) seen[slot].insert(value.constant());
      if (seen[slot].size() > kFewValues) slots.insert(slot);
    }
  }
  return slots;
}

std::pair<std::string, std::size_t> Reach::certificate() const {
  return {"(set-logic QF_LRA)\n" + writer_.declarations() + obligations_, checks_};
}

}  // namespace isqs::proof
