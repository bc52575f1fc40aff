#include "language/parser.hpp"

namespace isqs::language {
namespace {

/// One or two words, of which the second may be reserved: `what if`.
Word parse_question(Cursor& cursor) {
  Word question = cursor.expect_name("a question");
  if (!cursor.at_item_end() && !cursor.at(",")) cursor.advance();
  question.location = cursor.since(question.location);
  return question;
}

void parse_list(Cursor& cursor, RoleSyntax& role) {
  const std::string_view verb = cursor.peek().text;
  if (!is_one_of(verb, {"does", "sees", "asks", "plays"})) cursor.fail_expecting("`does`, `sees`, `asks` or `plays`");
  cursor.advance();
  if (cursor.at_item_end()) cursor.fail_expecting("a name");
  for (bool more = true; more; more = cursor.take(",")) {
    if (verb == "does") role.does.push_back(cursor.expect_name("the name of an action"));
    if (verb == "sees") role.sees.push_back(parse_path(cursor));
    if (verb == "plays") role.plays.push_back(parse_path(cursor));
    if (verb == "asks") role.asks.push_back(parse_question(cursor));
  }
}

}  // namespace

RoleSyntax parse_role(Cursor& cursor) {
  RoleSyntax role{.doc = doc_of(cursor.advance())};
  role.name = cursor.expect_name("the name of a role");
  cursor.items([&] { parse_list(cursor, role); });
  return role;
}

}  // namespace isqs::language
