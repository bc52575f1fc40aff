#include "cognition/equations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "actions/sight.hpp"
#include "cognition/junction_equations.hpp"
#include "cognition/state.hpp"
#include "world/evaluator.hpp"

namespace isqs {
namespace {

using Kind = EquationInForce::Kind;

/// The type, or the one of those that it extends, in whose text a location lies.
const Definition& author_of(const Definition& type, Location location) {
  const Definition* author = nullptr;
  for (const Definition* ancestor : type.ancestors) {
    if (ancestor->location.file != location.file || ancestor->location.offset > location.offset) continue;
    if (author == nullptr || ancestor->location.offset > author->location.offset) author = ancestor;
  }
  return author != nullptr ? *author : type;
}

std::string joined(const std::string& holder, const std::string& name) {
  return holder.empty() ? name : holder + '.' + name;
}

template <class T>
void add_once(std::vector<T>& items, T item) {
  if (std::ranges::count(items, item) == 0) items.push_back(std::move(item));
}

/// Gathers the equations that the parts and processes have in force, as far as a role sees them.
class Survey {
 public:
  Survey(const World& world, const Role* role) : world_(world), role_(role), evaluator_(world, world.time) {}

  std::vector<EquationInForce> run() {
    std::vector<int> entities;
    for (int id = 0; id < world_.entities.size(); ++id) {
      const Entity& entity = world_.entities[id];
      if (entity.kind != Entity::Kind::kPart && entity.kind != Entity::Kind::kProcess) continue;
      if (entity.kind == Entity::Kind::kProcess && !sees_process(role_, *entity.layout->definition)) continue;
      if (entity.reference != 0 && is_present(world_, id)) entities.push_back(id);
    }
    std::ranges::sort(entities, {},
                      [&](int id) { return std::pair(world_.entities[id].kind, world_.entities[id].reference); });
    for (const int id : entities) add_entity(id);
    return std::move(equations_);
  }

 private:
  void add_entity(int id) {
    const Entity& entity = world_.entities[id];
    std::vector<const Layout::Item*> items;
    for (const Layout::Item& item : entity.layout->items) {
      if (is_in_force(world_, entity, item.scope)) items.push_back(&item);
    }
    // Each scope's together, in the order of the text.
    for (int scope = 0; scope < std::ssize(entity.layout->scopes); ++scope) {
      for (const Layout::Item* item : items) {
        if (item->scope == scope) add_item(id, *item);
      }
    }
    for (const Layout::Entry& entry : entity.layout->entries) add_follower(id, entry);
  }

  void add_item(int id, const Layout::Item& item) {
    const Member& member = *item.member;
    const bool is_definition = member.kind == Member::Kind::kLet || member.kind == Member::Kind::kSensor;
    const bool is_declaration = is_definition || member.kind == Member::Kind::kTotal;
    if (!is_declaration && member.kind != Member::Kind::kEquation && member.kind != Member::Kind::kContribution) return;

    EquationInForce equation = begin(id, member.location);
    equation.doc = member.doc;
    if (is_declaration) {
      const std::string& name = world_.entities[id].layout->entries[item.entry].key;
      equation.variables.push_back(joined(equation.owner, name));
      if (!sees_variable(role_, equation.variables.front(), member)) return;
      equation.kind = is_definition ? Kind::kDefinition : Kind::kTotal;
      equation.text = name + " = " + (is_definition ? line_of(member.value->location) : "the sum of its contributions");
    } else {
      equation.kind = member.kind == Member::Kind::kEquation ? Kind::kEquation : Kind::kContribution;
      equation.text = line_of(member.location);
    }
    Frame frame = frame_of(world_, id, item);
    for (const ExpressionPtr& side : is_definition ? std::vector{member.value} : member.operands) {
      if (!sees(*side, equation)) return;
      add_names(*side, frame, item.locals, equation);
    }
    if (add_scopes(*world_.entities[id].layout, item.scope, equation)) equations_.push_back(std::move(equation));
  }

  void add_follower(int id, const Layout::Entry& entry) {
    const Member::Kind kind = entry.declaration->kind;
    if ((kind != Member::Kind::kInput && kind != Member::Kind::kFault) || entry.size == 0) return;
    const int driver = world_.cells[world_.entities[id].cells[entry.offset]].driver;
    if (driver == kNone || world_.readers[driver].kind != Reader::Kind::kBinding) return;
    const Expression& followed = *world_.readers[driver].expression;
    Frame frame = *world_.readers[driver].frame;

    EquationInForce equation = begin(frame.self, followed.location);
    equation.kind = Kind::kDefinition;
    const std::string path = joined(path_of(world_, id), entry.key);
    if (!sees_variable(role_, path, *entry.declaration) || !sees(followed, equation)) return;
    const bool is_inside = !equation.owner.empty() && path.starts_with(equation.owner + '.');
    equation.text = path.substr(is_inside ? equation.owner.size() + 1 : 0) + " = " + line_of(followed.location);
    equation.variables.push_back(path);
    add_names(followed, frame, {}, equation);
    equations_.push_back(std::move(equation));
  }

  EquationInForce begin(int id, Location location) {
    const Entity& entity = world_.entities[id];
    const Definition& type = *entity.layout->definition;
    const auto [known, is_new] = positions_.try_emplace(source_text(location).data());
    if (is_new) known->second = position(location);
    EquationInForce equation{.owner = path_of(world_, id),
                             .process = entity.kind == Entity::Kind::kProcess,
                             .fragment = author_of(type, location).name,
                             .position = known->second};
    for (std::size_t i = 0; i < entity.participants.size(); ++i) {
      equation.bindings.emplace_back(type.participants[i].name,
                                     path_of(world_, entity_of(world_, entity.participants[i])));
    }
    return equation;
  }

  /// It returns false if the role may not know that the scope is in force.
  bool add_scopes(const Layout& layout, int scope, EquationInForce& equation) {
    if (scope == 0) return true;
    const Layout::Scope& inner = layout.scopes[scope];
    const Layout::Choice& choice = layout.choices[inner.choice];
    if (!add_scopes(layout, choice.parent, equation)) return false;
    if (inner.mode != nullptr) {
      equation.modes.push_back(inner.mode->name.word);
      return sees_modes(role_, equation.owner);
    }
    const Expression& condition =
        *std::ranges::find(layout.items, inner.choice, &Layout::Item::choice)->member->condition;
    const std::string& text = line_of(condition.location);
    equation.conditions.push_back(scope == choice.scopes.front() ? text : fmt::format("not ({})", text));
    return sees(condition, equation);
  }

  void add_names(const Expression& expression, Frame& frame, const std::vector<std::pair<int, double>>& turns,
                 EquationInForce& equation) {
    try {
      if (expression.kind == Expression::Kind::kLocal) {
        const auto turn = std::ranges::find(turns, expression.index, &std::pair<int, double>::first);
        if (turn == turns.end()) return;
        add_once(equation.bindings, {line_of(expression.location), fmt::to_string(turn->second)});
      } else if (expression.kind == Expression::Kind::kAggregate) {
        for (const double value : evaluator_.range(expression.iteration, frame)) {
          frame.bind(expression.iteration.local, Value(value));
          for (const ExpressionPtr& operand : expression.operands) add_names(*operand, frame, turns, equation);
        }
        return;
      } else if (expression.kind == Expression::Kind::kMember && expression.type.kind < Type::Kind::kPart) {
        const Place place = evaluator_.place(expression, frame);
        add_once(equation.variables, joined(path_of(world_, place.entity), place.entry->key));
      }
    } catch (const Failure&) {
      // What a branch that is not taken names need not exist.
      return;
    }
    for (const ExpressionPtr& operand : expression.operands) {
      if (operand) add_names(*operand, frame, turns, equation);
    }
  }

  bool sees(const Expression& expression, const EquationInForce& equation) const {
    return sees_everything(role_) || sees_expression(role_, *world_.program, expression, equation.owner);
  }

  const std::string& line_of(Location location) {
    const auto [known, is_new] = lines_.try_emplace({source_text(location).data(), location.length});
    if (is_new) known->second = on_one_line(location);
    return known->second;
  }

  const World& world_;
  const Role* role_;
  Evaluator evaluator_;
  std::vector<EquationInForce> equations_;
  // Thousands of parts may share one line of text.
  std::map<std::pair<const char*, int>, std::string> lines_;
  std::map<const char*, std::string> positions_;
};

bool concerns(const EquationInForce& equation, std::string_view subject, bool is_variable) {
  const auto is_inside = [&](const std::string& path) { return lies_within(path, subject); };
  if (subject.empty() || (!equation.process && is_inside(equation.owner))) return true;
  // Another's definition only reads the part.
  if (equation.kind == Kind::kDefinition && !equation.process && !is_variable) {
    return is_inside(equation.variables.front());
  }
  return std::ranges::any_of(equation.variables, is_inside) ||
         (equation.process &&
          std::ranges::any_of(equation.bindings, is_inside, &std::pair<std::string, std::string>::second));
}

/// The types of the parts asked about, their connectors, and the processes in which any of these can take part.
std::vector<FragmentText> fragments_for(const Simulation& simulation, std::string_view subject) {
  std::set<std::string> types;
  std::set<const Definition*> own;
  for (const PartInfo& part : parts_in_question(simulation, subject, nullptr)) {
    own.insert(part.definition);
    for (const Definition* ancestor : part.definition->ancestors) types.insert(ancestor->name);
    for (const PortInfo& port : part.ports) types.insert(port.connector);
  }
  const auto can_take_part = [&](const Parameter& participant) {
    return participant.type.definition == nullptr || types.contains(participant.type.definition->name);
  };
  std::vector<FragmentText> fragments;
  for (const Definition& type : simulation.program()->definitions) {
    const bool is_process = type.kind == Definition::Kind::kProcess;
    if (own.contains(&type) || (type.kind == Definition::Kind::kConnector && types.contains(type.name)) ||
        (is_process && (subject.empty() || std::ranges::any_of(type.participants, can_take_part)))) {
      fragments.push_back(fragment_text(type));
    }
  }
  return fragments;
}

std::string origin_of(const EquationInForce& equation) {
  if (equation.ports.size() == 1) return fmt::format("{}, which is joined to nothing", equation.ports.front());
  if (!equation.ports.empty()) return fmt::format("The junction of {}", fmt::join(equation.ports, ", "));
  std::string text = equation.process         ? "The process " + equation.owner
                     : equation.owner.empty() ? "The scenario " + equation.fragment
                                              : fmt::format("{}, from {}", equation.owner, equation.fragment);
  if (!equation.modes.empty()) text += fmt::format(", in mode {}", fmt::join(equation.modes, ", "));
  if (!equation.conditions.empty()) text += fmt::format(", while {}", fmt::join(equation.conditions, ", and "));
  for (const auto& [name, value] : equation.bindings) text += fmt::format(", with {} = {}", name, value);
  return text;
}

}  // namespace

Result<EquationsAnswer> equations_of(const Simulation& simulation, std::string_view subject, bool in_full,
                                     const Role* role) {
  EquationsAnswer answer{.time = simulation.time(), .limited = !sees_everything(role)};
  bool is_known = false;
  bool is_variable = false;
  std::set<std::string> seen;
  for (const PartInfo& part : parts_seen_by(role, simulation)) {
    is_known = is_known || lies_within(part.path, subject);
    for (const VariableInfo& variable : part.variables) {
      is_known = is_known || lies_within(variable.path, subject);
      is_variable = is_variable || variable.path == subject;
      if (answer.limited) seen.insert(variable.path);
    }
  }
  if (!is_known) {
    for (const Definition& type : simulation.program()->definitions) {
      if (type.name == subject && !answer.limited) answer.fragments.push_back(fragment_text(type));
    }
    if (answer.fragments.empty()) return unknown_subject(subject);
    return answer;
  }

  answer.equations = Survey(simulation.world(), role).run();
  if (sees_structure(role))
    std::ranges::move(junction_equations(simulation.world()), std::back_inserter(answer.equations));
  std::erase_if(answer.equations, [&](const EquationInForce& equation) {
    const auto is_seen = [&](const std::string& path) { return seen.contains(path); };
    return !concerns(equation, subject, is_variable) ||
           (answer.limited && !std::ranges::all_of(equation.variables, is_seen));
  });
  if (in_full && !answer.limited) answer.fragments = fragments_for(simulation, subject);
  return answer;
}

std::string in_english(const EquationsAnswer& answer) {
  std::string text;
  if (!answer.equations.empty() || answer.fragments.empty()) text = fmt::format("At {:.6g} s:\n", answer.time);
  for (std::string origin; const EquationInForce& equation : answer.equations) {
    if (std::string own = origin_of(equation); own != origin) text += (origin = std::move(own)) + ":\n";
    text += fmt::format("  {}\n", equation.text);
  }
  if (answer.limited) {
    text += "Equations that name anything which your role cannot see are left out.\n";
  } else if (answer.equations.empty() && answer.fragments.empty()) {
    text += "No equation in force bears on that.\n";
  }
  for (const FragmentText& fragment : answer.fragments) text += (text.empty() ? "" : "\n") + in_english(fragment);
  return text;
}

}  // namespace isqs
