#include "language/files.hpp"

#include <fmt/core.h>

#include "language/encoding.hpp"
#include "language/parser.hpp"

namespace isqs::language {
namespace {

constexpr std::size_t kMaxFiles = 1000;
constexpr std::size_t kMaxMegabytes = 64;

Module& find_import(const ImportSyntax& import, const Module& importer, const SourceLoader& loader, Program& program,
                    Namespaces& names) {
  Result<SourceFile> file = loader ? loader({import.name, import.bundled, importer.file->name})
                                   : Error{Reason::kInvalidModel, "no other files are at hand"};
  const Result<void> prepared = file ? prepare_source(*file, Reason::kInvalidModel) : file.error();
  if (!prepared) {
    throw Mistake(import.location, fmt::format("cannot import {}", excerpt(import.location)), prepared.error().message);
  }
  for (Module& module : names.modules) {
    if (module.file->name == file->name) return module;
  }
  if (names.modules.size() >= kMaxFiles) {
    throw Mistake(import.location, fmt::format("this model imports more than {} files", kMaxFiles));
  }
  return names.modules.emplace_back(
      Module{&program.files.emplace_back(std::move(*file)), import.bundled || importer.bundled});
}

void find_reach(Module& module) {
  for (std::vector<const Module*> pending = {&module}; !pending.empty();) {
    const Module* next = pending.back();
    pending.pop_back();
    if (!module.reaches.insert(next).second) continue;
    module.incomplete |= next->incomplete;
    pending.insert(pending.end(), next->imports.begin(), next->imports.end());
  }
}

void report_twice(Checker& checker, Word name, const Global& first) {
  if (checker.diagnostics.swamped()) return;
  checker.diagnostics.report({name.location,
                              fmt::format("`{}` is already declared at {}", name.text, position(first.name.location)),
                              "Rename one of the two."});
}

template <class Entry>
Entry& enter(Checker& checker, Table<Entry>& table, Entry entry) {
  for (const Entry* other : table.visible(*entry.module, entry.name.text)) {
    if (other->module != entry.module) continue;
    report_twice(checker, entry.name, *other);
    break;
  }
  return table.add(std::move(entry));
}

ActionEntry make_action(Program& program, const Module& module, const RoutineSyntax& syntax, Body* scenario) {
  Action& action = program.actions.emplace_back(Action{.name = std::string(syntax.name.text),
                                                       .doc = syntax.doc,
                                                       .location = syntax.name.location,
                                                       .returns = syntax.result != nullptr});
  return {{syntax.name, &module}, &syntax, &action, scenario};
}

RoutineEntry make_function(Program& program, const Module& module, const RoutineSyntax& syntax) {
  return {{syntax.name, &module}, &syntax, &program.functions.emplace_back(Function{std::string(syntax.name.text)})};
}

void declare_definition(Checker& checker, Program& program, Namespaces& names, const Module& module,
                        const DefinitionSyntax& syntax) {
  Definition& definition =
      program.definitions.emplace_back(Definition{.kind = syntax.kind,
                                                  .index = static_cast<int>(program.definitions.size()),
                                                  .name = std::string(syntax.name.text),
                                                  .doc = syntax.doc,
                                                  .location = syntax.name.location,
                                                  .hazard = syntax.hazard});
  Body& body = names.bodies.emplace_back(Body{{syntax.name, &module}, &definition, &syntax});
  body.damaged = syntax.damaged;
  enter(checker, names.types, {{syntax.name, &module}, &body});
  for (const RoutineSyntax& action : syntax.actions) {
    ActionEntry& entry = names.scenario_actions.emplace_back(make_action(program, module, action, &body));
    const auto [other, fresh] = body.actions.emplace(action.name.text, &entry);
    if (!fresh) report_twice(checker, action.name, *other->second);
  }
}

void declare_enumeration(Checker& checker, Program& program, Namespaces& names, const Module& module,
                         const EnumerationSyntax& syntax) {
  Enumeration& enumeration = program.enumerations.emplace_back(Enumeration{std::string(syntax.name.text)});
  enter(checker, names.types, {{syntax.name, &module}, nullptr, &enumeration});
  for (const Word value : syntax.values) {
    for (const ValueEntry* other : names.values.visible(module, value.text)) {
      if (other->enumeration == &enumeration) report_twice(checker, value, *other);
    }
    enumeration.values.emplace_back(value.text);
    names.values.add({{value, &module}, nullptr, &enumeration});
  }
}

}  // namespace

std::deque<FileSyntax> read_files(SourceFile main, const SourceLoader& loader, Checker& checker, Program& program,
                                  Namespaces& names) {
  std::deque<FileSyntax> files;
  names.modules.push_back({&program.files.emplace_back(std::move(main))});
  while (files.size() < names.modules.size()) {
    Module& module = names.modules[files.size()];
    Cursor cursor(*module.file, checker.diagnostics);
    files.push_back(parse_file(cursor));
    checker.lost_names.insert(cursor.lost_names().begin(), cursor.lost_names().end());
    module.incomplete = files.back().lost_import;
    for (const ImportSyntax& import : files.back().imports) {
      module.incomplete |= !checker.diagnostics.attempt(
          [&] { module.imports.push_back(&find_import(import, module, loader, program, names)); });
    }
  }
  for (Module& module : names.modules) find_reach(module);
  return files;
}

void declare_globals(Checker& checker, Program& program, Namespaces& names, const Module& module,
                     const FileSyntax& file) {
  for (const RoutineSyntax& syntax : file.constants) {
    RoutineEntry& constant = names.constants.emplace_back(make_function(program, module, syntax));
    constant.constant = true;
    enter(checker, names.values, {{syntax.name, &module}, &constant});
  }
  for (const EnumerationSyntax& syntax : file.enumerations)
    declare_enumeration(checker, program, names, module, syntax);
  for (const DefinitionSyntax& syntax : file.definitions) declare_definition(checker, program, names, module, syntax);
  for (const RoutineSyntax& syntax : file.functions)
    enter(checker, names.routines, make_function(program, module, syntax));
  for (const RoutineSyntax& syntax : file.actions)
    enter(checker, names.actions, make_action(program, module, syntax, nullptr));
  for (const RoutineSyntax& syntax : file.relations) {
    Relation& relation = program.relations.emplace_back(
        Relation{static_cast<int>(program.relations.size()), std::string(syntax.name.text), syntax.doc});
    enter(checker, names.routines, {{syntax.name, &module}, &syntax, nullptr, &relation});
  }
}

Result<void> prepare_source(SourceFile& file, Reason reason) {
  if (file.text.size() > kMaxMegabytes << 20U)
    return Error{reason, fmt::format("{} is larger than {} MB", file.name, kMaxMegabytes)};
  file.text = normalize(file.text);
  return {};
}

}  // namespace isqs::language
