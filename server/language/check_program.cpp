#include <fmt/core.h>

#include "language/check.hpp"
#include "language/check_artwork.hpp"
#include "language/check_property.hpp"
#include "language/check_role.hpp"
#include "language/declarations.hpp"
#include "language/equation_count.hpp"
#include "language/files.hpp"
#include "language/members.hpp"
#include "language/rules.hpp"
#include "language/statements.hpp"

namespace isqs {
namespace language {
namespace {

void declare_bodies(Checker& checker, Namespaces& names) {
  std::vector<Body*> bases_first;
  for (Body& body : names.bodies) {
    resolve_inheritance(checker, names, body);
    bases_first.push_back(&body);
  }
  std::ranges::sort(bases_first, {},
                    [](const Body* body) { return std::pair(body->lineage.size(), body->definition->index); });
  for (Body* body : bases_first) declare_members(checker, names, *body);
  for (const ActionEntry& action : names.actions.entries()) {
    collect_additions(Scope(checker, *action.module), action.syntax->body, names.additions);
  }
}

void check_routines(Checker& checker, Namespaces& names) {
  for (auto* routines : {&names.constants, &names.routines.entries()}) {
    for (RoutineEntry& routine : *routines) {
      checker.diagnostics.attempt([&] {
        check_signature(checker, routine, routine.name.location);
        if (routine.function != nullptr) check_function(checker, routine, routine.name.location);
      });
    }
  }
}

void check_argument_ranges(Checker& checker) {
  for (const auto& given : checker.given) {
    if (given.second->sole) checker.diagnostics.attempt([&] { expect_in_range(*given.first, *given.second); });
  }
}

void check_actions(Checker& checker, Namespaces& names) {
  std::vector<ActionEntry*> waiting;
  for (auto* actions : {&names.actions.entries(), &names.scenario_actions}) {
    for (ActionEntry& action : *actions) {
      check_action(checker, action);
      if (action.waits) waiting.push_back(&action);
    }
  }
  while (!waiting.empty()) {
    const ActionEntry* action = waiting.back();
    waiting.pop_back();
    for (ActionEntry* caller : action->callers) {
      if (!std::exchange(caller->waits, true)) waiting.push_back(caller);
    }
  }
  check_instant_calls(checker);
}

void check_rules(Checker& checker, Program& program, const std::deque<FileSyntax>& files) {
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (const RuleSyntax& rule : files[i].rules) {
      checker.diagnostics.attempt(
          [&] { program.rules.push_back(check_rule(checker, checker.names.modules[i], rule)); });
    }
  }
  stratify(checker.diagnostics, program.rules, program.relations.size());
}

/// The main file's definitions of one kind that nothing extends.
Definitions find_leaves(const Namespaces& names, Definition::Kind kind) {
  std::unordered_set<const Body*> extended;
  for (const Body& body : names.bodies) extended.insert(body.lineage.begin(), body.lineage.end() - 1);
  Definitions leaves;
  for (const Body& body : names.bodies) {
    if (body.module == &names.modules.front() && body.definition->kind == kind && !extended.contains(&body))
      leaves.push_back(body.definition);
  }
  return leaves;
}

void choose_scenario(Checker& checker, Program& program) {
  const Definitions scenarios = find_leaves(checker.names, Definition::Kind::kScenario);
  if (scenarios.empty()) return;
  program.scenario = scenarios.front();
  if (scenarios.size() == 1 || checker.names.body_of(*scenarios[0]).incomplete ||
      checker.names.body_of(*scenarios[1]).incomplete)
    return;
  checker.diagnostics.report(
      {scenarios[1]->location, fmt::format("this file already has the scenario `{}`", scenarios[0]->name),
       "A file has one scenario to run, and perhaps others that it extends. Move this one to a file of its own."});
}

void count_all_equations(Checker& checker, const Program& program, bool main_is_whole) {
  std::vector<Instantiation>& roots = checker.instances;
  if (program.scenario != nullptr) {
    roots.insert(roots.begin(), {program.scenario});
  } else if (main_is_whole) {
    for (const Definition* part : find_leaves(checker.names, Definition::Kind::kPart))
      roots.push_back({part, {}, true});
  }
  for (const Definition& definition : program.definitions) {
    if (definition.kind == Definition::Kind::kProcess) roots.push_back({&definition});
  }
  count_equations(checker.names, roots, checker.diagnostics);
}

void list_vocabulary(Program& program, const Namespaces& names) {
  const Body* scenario = program.scenario != nullptr ? &names.body_of(*program.scenario) : nullptr;
  for (const ActionEntry& entry : names.scenario_actions) {
    const bool named = scenario != nullptr && scenario->actions.contains(entry.name.text);
    if (named && scenario->actions.at(entry.name.text) == &entry) program.vocabulary.push_back(entry.action);
  }
  for (const ActionEntry& entry : names.actions.entries()) {
    const std::vector<ActionEntry*> visible = names.actions.visible(names.modules.front(), entry.name.text);
    const bool hidden = scenario != nullptr && scenario->actions.contains(entry.name.text);
    if (!hidden && visible.size() == 1 && visible.front() == &entry) program.vocabulary.push_back(entry.action);
  }
}

}  // namespace
}  // namespace language

Result<std::shared_ptr<const Program>> check_program(SourceFile main, const SourceLoader& loader) {
  using namespace language;
  if (auto prepared = prepare_source(main, Reason::kInvalidModel); !prepared) return prepared.error();
  const auto program = std::make_shared<Program>();
  const auto names = std::make_shared<Namespaces>();
  program->names = names;
  Checker checker(*names);

  const std::deque<FileSyntax> files = read_files(std::move(main), loader, checker, *program, *names);
  for (std::size_t i = 0; i < files.size(); ++i)
    declare_globals(checker, *program, *names, names->modules[i], files[i]);
  declare_bodies(checker, *names);
  check_routines(checker, *names);
  for (Body& body : names->bodies) check_members(checker, body);
  for (Body& body : names->bodies) assemble(body);
  check_properties(checker, *names);
  check_artwork(checker, *names);
  check_argument_ranges(checker);
  check_actions(checker, *names);
  check_rules(checker, *program, files);
  choose_scenario(checker, *program);
  check_roles(checker, *program);
  count_all_equations(checker, *program, !files.front().damaged);
  if (!checker.diagnostics.empty()) return Error{Reason::kInvalidModel, checker.diagnostics.error().message};

  list_vocabulary(*program, *names);
  return std::shared_ptr<const Program>(program);
}

}  // namespace isqs
