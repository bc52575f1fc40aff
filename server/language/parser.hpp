#pragma once

#include "language/cursor.hpp"
#include "language/syntax.hpp"

// The grammar of docs/language.md. Each function throws a `Mistake`, unless it says that it recovers.
namespace isqs::language {

/// Recovers after each declaration, member and statement.
FileSyntax parse_file(Cursor& cursor);

/// Statements up to the end of the text. Recovers after each.
BlockSyntax parse_script(Cursor& cursor);
BlockSyntax parse_block(Cursor& cursor);

/// `{ members }`, into a definition. Recovers after each.
void parse_body(Cursor& cursor, DefinitionSyntax& definition);

/// `action name(parameters): result { statements }`.
RoleSyntax parse_role(Cursor& cursor);
RoutineSyntax parse_action(Cursor& cursor);
/// Goes on from the `in` of `der(x) in low..high`. It completes the equation, and gives the members that steer it.
std::vector<MemberSyntax> parse_open_rate(Cursor& cursor, MemberSyntax& equation, const std::vector<Word>& loops);

Term parse_expression(Cursor& cursor);
/// An expression that may have temporal operators in it.
Term parse_formula(Cursor& cursor);
OptionalTerm parse_optional(Cursor& cursor);
/// An expression, or the open choice `low..high`, which is named after `word`.
Term parse_value(Cursor& cursor, std::string_view word);
/// The open choice of a time of any length.
Term make_pause(Cursor& cursor, Location location, std::string_view word);
/// A name with members, indices or arguments.
Term parse_path(Cursor& cursor);
/// `x in Type` or `i in 1..n`.
Term parse_loop(Cursor& cursor);
/// `low..high`.
void parse_range(Cursor& cursor, Declarator& declarator);
/// `Type(name = value, ...)`.
InstanceSyntax parse_instance(Cursor& cursor);
/// `name[index]...`.
Declarator parse_declared_name(Cursor& cursor);
/// `name[index]...: type = value`, of which only the name is needed.
Declarator parse_declarator(Cursor& cursor);

std::unique_ptr<const TypeSyntax> parse_type(Cursor& cursor);
/// The unit after a number; null if there is none.
std::shared_ptr<const WrittenUnit> parse_unit_of_number(Cursor& cursor);

}  // namespace isqs::language
