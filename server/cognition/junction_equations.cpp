#include "cognition/junction_equations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "world/wiring.hpp"

namespace isqs {
namespace {

/// The terminals whose flows sum to zero together, in the order in which their parts were made.
std::vector<std::vector<Terminal>> joints_of(const World& world) {
  std::map<int, int> joined_to;
  const auto root_of = [&](Terminal terminal) {
    int junction = junction_of(world, terminal);
    while (joined_to.contains(junction)) junction = joined_to[junction];
    return junction;
  };
  std::vector<Terminal> terminals;
  for (int id = 0; id < world.entities.size(); ++id) {
    const Entity& entity = world.entities[id];
    if (entity.kind == Entity::Kind::kFree || entity.body == kNone || !world.readers[entity.body].lowered) continue;
    const Lowered& lowered = *world.readers[entity.body].lowered;
    for (const int entry : entity.layout->ports) {
      const int child = entity.layout->entries[entry].child;
      const auto is_inside = [&](const Lowered::Sum& sum) { return sum.child == child && sum.side == 1; };
      terminals.push_back(outside(entity.children[child]));
      if (std::ranges::any_of(lowered.sums, is_inside)) terminals.push_back(terminals.back() + 1);
    }
    for (const std::vector<Terminal>& link : lowered.links) {
      for (const Terminal terminal : link) {
        const int first = root_of(link.front());
        if (const int other = root_of(terminal); other != first) joined_to[other] = first;
      }
    }
  }
  std::ranges::sort(terminals, {}, [&](Terminal terminal) {
    return std::pair(world.entities[port_of(terminal)].reference, side_of(terminal));
  });
  std::map<int, std::size_t> numbers;
  std::vector<std::vector<Terminal>> joints;
  for (const Terminal terminal : terminals) {
    const auto [number, is_new] = numbers.try_emplace(root_of(terminal), joints.size());
    if (is_new) joints.emplace_back();
    joints[number->second].push_back(terminal);
  }
  return joints;
}

}  // namespace

std::vector<EquationInForce> junction_equations(const World& world) {
  std::vector<EquationInForce> equations;
  for (const std::vector<Terminal>& joint : joints_of(world)) {
    const Layout& connector = *world.entities[port_of(joint.front())].layout;
    for (const Layout::Entry& field : connector.entries) {
      const bool is_flow = field.declaration->kind == Member::Kind::kFlow;
      if (!is_flow && (joint.size() == 1 || field.declaration->kind != Member::Kind::kPotential)) continue;
      EquationInForce equation{.kind = is_flow ? EquationInForce::Kind::kFlows : EquationInForce::Kind::kPotentials,
                               .fragment = connector.definition->name,
                               .position = position(field.declaration->location)};
      for (const Terminal terminal : joint) {
        // What flows into a part through its port flows out of the port to whatever is joined to it within.
        const bool is_negative = is_flow && side_of(terminal) == 1;
        if (!equation.text.empty()) equation.text += !is_flow ? " = " : is_negative ? " - " : " + ";
        if (equation.text.empty() && is_negative) equation.text += '-';
        equation.ports.push_back(path_of(world, port_of(terminal)));
        equation.variables.push_back(fmt::format("{}.{}", equation.ports.back(), field.key));
        equation.text += equation.variables.back();
      }
      if (is_flow) equation.text += " = 0";
      equations.push_back(std::move(equation));
    }
  }
  return equations;
}

}  // namespace isqs
