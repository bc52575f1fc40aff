#include <algorithm>
#include <array>

#include "language/parser.hpp"

namespace isqs::language {
namespace {

constexpr auto kKeywords =
    std::to_array<std::string_view>({"import", "const", "function", "enum", "connector", "part", "process", "hazard",
                                     "relation", "rule", "action", "scenario"});

std::vector<Declarator> parse_parameters(Cursor& cursor) {
  std::vector<Declarator> parameters;
  cursor.expect("(", "Parameters stand in parentheses, even if there are none.");
  const auto bracket = cursor.bracketed();
  while (!cursor.at(")")) {
    Declarator parameter = parse_declarator(cursor);
    if (!parameter.type && !parameter.value) cursor.fail_expecting("`:` and a type");
    if (cursor.take("in")) parse_range(cursor, parameter);
    parameters.push_back(std::move(parameter));
    if (!cursor.take(",")) break;
  }
  cursor.expect(")");
  return parameters;
}

RoutineSyntax parse_signature(Cursor& cursor, bool has_parameters) {
  RoutineSyntax routine{.doc = doc_of(cursor.advance())};
  routine.name = cursor.expect_name("a name");
  if (has_parameters) routine.parameters = parse_parameters(cursor);
  if (cursor.take(":")) routine.result = parse_type(cursor);
  return routine;
}

RoutineSyntax parse_function(Cursor& cursor, bool has_parameters) {
  RoutineSyntax function = parse_signature(cursor, has_parameters);
  cursor.expect("=", cursor.at("{") ? "A function is one expression: `function area(d: m): m^2 = pi * d^2 / 4`." : "");
  function.value = parse_optional(cursor);
  cursor.expect_item_end();
  return function;
}

ImportSyntax parse_import(Cursor& cursor) {
  cursor.advance();
  ImportSyntax import{.location = cursor.here(), .bundled = cursor.at_name() && cursor.continues()};
  import.name = import.bundled ? std::string(cursor.advance().text) : cursor.expect_text("a domain, or a file's name");
  if (cursor.next_is(".") || cursor.next_is("/")) {
    cursor.fail_expecting("the end of the line", "A file's name stands in quotes: `import \"pumps.isq\"`.");
  }
  return import;
}

EnumerationSyntax parse_enumeration(Cursor& cursor) {
  cursor.advance();
  EnumerationSyntax enumeration{.name = cursor.expect_name("a name")};
  cursor.expect("{");
  while (enumeration.values.empty() || !cursor.at("}")) {
    enumeration.values.push_back(cursor.expect_name("the name of a value"));
    if (!cursor.take(",") && !cursor.take(";") && !cursor.at_item_end()) cursor.fail_expecting("`,` or `}`");
  }
  cursor.advance();
  return enumeration;
}

RuleSyntax parse_rule(Cursor& cursor) {
  RuleSyntax rule{.location = cursor.location(cursor.advance())};
  rule.head = parse_path(cursor);
  cursor.expect("if", "A rule is written `rule live(b) if feeds(a, b) and live(a)`.");
  rule.condition = parse_expression(cursor);
  rule.location = cursor.since(rule.location);
  return rule;
}

DefinitionSyntax parse_definition(Cursor& cursor, Definition::Kind kind) {
  DefinitionSyntax definition{.kind = kind, .doc = doc_of(cursor.peek())};
  definition.hazard = cursor.advance().text == "hazard";
  definition.name = cursor.expect_name("a name");
  if (kind == Definition::Kind::kProcess) {
    if (cursor.at("(")) definition.participants = parse_parameters(cursor);
    if (cursor.take_on_any_line("when")) definition.when = parse_optional(cursor);
    if (cursor.take_on_any_line("until")) definition.until = parse_optional(cursor);
    if (cursor.at("=")) cursor.fail_expecting("`{`", "To compare, write `==`.");
    if (definition.when && !cursor.at("{") && cursor.at_item_end()) return definition;
  } else if (kind != Definition::Kind::kConnector && cursor.take_on_any_line("extends")) {
    definition.bases.push_back(parse_instance(cursor));
    while (cursor.take(",")) definition.bases.push_back(parse_instance(cursor));
  }
  parse_body(cursor, definition);
  return definition;
}

[[noreturn]] void fail_declaration(const Cursor& cursor) {
  if (cursor.at("}")) {
    throw Mistake(cursor.here(), "this `}` closes nothing", "Remove it, or add the `{` that is missing above.");
  }
  Spelling spelling(cursor.peek().text);
  for (const std::string_view keyword : kKeywords) spelling.offer(keyword);
  cursor.fail_expecting("a declaration, such as `part` or `scenario`",
                        spelling.advice("Members and statements stand inside one: `scenario Name { ... }`."));
}

void parse_declaration(Cursor& cursor, FileSyntax& file) {
  if (cursor.at("import")) {
    file.imports.push_back(parse_import(cursor));
  } else if (cursor.at("const")) {
    file.constants.push_back(parse_function(cursor, false));
  } else if (cursor.at("function")) {
    file.functions.push_back(parse_function(cursor, true));
  } else if (cursor.at("relation")) {
    file.relations.push_back(parse_signature(cursor, true));
  } else if (cursor.at("action")) {
    file.actions.push_back(parse_action(cursor));
  } else if (cursor.at("enum")) {
    file.enumerations.push_back(parse_enumeration(cursor));
  } else if (cursor.at("rule")) {
    file.rules.push_back(parse_rule(cursor));
  } else if (cursor.at("connector")) {
    file.definitions.push_back(parse_definition(cursor, Definition::Kind::kConnector));
  } else if (cursor.at("part")) {
    file.definitions.push_back(parse_definition(cursor, Definition::Kind::kPart));
  } else if (cursor.at("process") || cursor.at("hazard")) {
    file.definitions.push_back(parse_definition(cursor, Definition::Kind::kProcess));
  } else if (cursor.at("scenario")) {
    file.definitions.push_back(parse_definition(cursor, Definition::Kind::kScenario));
  } else {
    fail_declaration(cursor);
  }
}

}  // namespace

RoutineSyntax parse_action(Cursor& cursor) {
  RoutineSyntax action = parse_signature(cursor, true);
  const auto within = cursor.within(action.name.text);
  action.body = parse_block(cursor);
  return action;
}

FileSyntax parse_file(Cursor& cursor) {
  FileSyntax file;
  bool after_mistake = false;
  while (cursor.at(";")) cursor.advance();
  while (!cursor.at_end()) {
    const bool import = cursor.at("import");
    const bool stray = std::ranges::find(kKeywords, cursor.peek().text) == kKeywords.end();
    if (stray && !file.definitions.empty()) file.definitions.back().damaged = true;
    after_mistake = !cursor.item([&] {
      // One stray `}` puts all the members after it outside, which is one mistake and not many.
      if (after_mistake && stray) throw Mistake();
      parse_declaration(cursor, file);
    });
    file.damaged |= after_mistake;
    file.lost_import |= after_mistake && import;
  }
  return file;
}

}  // namespace isqs::language
