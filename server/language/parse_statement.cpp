#include <fmt/core.h>

#include "language/artwork_syntax.hpp"
#include "language/parser.hpp"

namespace isqs::language {
namespace {

using Kind = Statement::Kind;
using Clause = StatementSyntax::Clause;

StatementSyntax parse_statement(Cursor& cursor);

BlockSyntax alone(StatementSyntax statement) {
  BlockSyntax block;
  block.push_back(std::move(statement));
  return block;
}

void parse_term(Cursor& cursor, StatementSyntax& statement) {
  if (!cursor.continues()) cursor.fail_expecting("a value");
  statement.terms.push_back(parse_expression(cursor));
}

void parse_target(Cursor& cursor, StatementSyntax& statement) {
  if (!cursor.continues()) cursor.fail_expecting("a name");
  statement.terms.push_back(parse_path(cursor));
}

void parse_guarded_block(Cursor& cursor, StatementSyntax& statement) {
  parse_term(cursor, statement);
  if (cursor.at("=")) cursor.fail_expecting("`{`", "To compare, write `==`.");
  statement.blocks.push_back(parse_block(cursor));
}

void parse_if(Cursor& cursor, StatementSyntax& statement) {
  const auto level = cursor.deeper();
  parse_guarded_block(cursor, statement);
  statement.blocks.emplace_back();
  if (!cursor.take_on_any_line("else")) return;
  statement.blocks.back() = cursor.at("if") ? alone(parse_statement(cursor)) : parse_block(cursor);
}

void parse_for(Cursor& cursor, StatementSyntax& statement) {
  statement.terms.push_back(parse_loop(cursor));
  statement.blocks.push_back(parse_block(cursor));
}

void parse_connect(Cursor& cursor, StatementSyntax& statement) {
  parse_target(cursor, statement);
  while (cursor.take(",")) statement.terms.push_back(parse_path(cursor));
}

void parse_add(Cursor& cursor, StatementSyntax& statement) {
  std::size_t ahead = 1;
  while (cursor.at("[", ahead)) ahead = cursor.past_brackets(ahead);
  if (!cursor.next_is(":", ahead)) {
    statement.kind = Kind::kRestore;
    parse_target(cursor, statement);
    return;
  }
  statement.declared = parse_declared_name(cursor);
  cursor.expect(":");
  statement.instance = parse_instance(cursor);
  parse_label_and_place(cursor, statement.instance);
}

void parse_emit(Cursor& cursor, StatementSyntax& statement) {
  if (!cursor.continues()) cursor.fail_expecting("the name of an event");
  statement.text = cursor.expect_name("the name of an event").text;
}

void parse_deadline(Cursor& cursor, StatementSyntax& statement) {
  statement.terms.push_back(parse_expression(cursor));
  if (cursor.take("within")) statement.terms.push_back(parse_value(cursor, "within"));
}

void parse_wait(Cursor& cursor, StatementSyntax& statement) {
  const bool is_name =
      cursor.at("until") && (cursor.at_item_end(1) || is_one_of(cursor.peek(1).text, {"*", "/", "+", "."}));
  if (!is_name && cursor.take("until")) {
    statement.kind = Kind::kWaitUntil;
    parse_deadline(cursor, statement);
  } else {
    if (!cursor.continues()) cursor.fail_expecting("a value");
    statement.terms.push_back(parse_value(cursor, "wait"));
  }
}

void parse_ramp(Cursor& cursor, StatementSyntax& statement) {
  constexpr const char* kForm = "A ramp is written `ramp x to 1 over 2 s`.";
  parse_target(cursor, statement);
  cursor.expect("to", kForm);
  statement.terms.push_back(parse_value(cursor, statement.terms.front().word.text));
  cursor.expect("over", kForm);
  statement.terms.push_back(parse_value(cursor, "over"));
}

void parse_hold(Cursor& cursor, StatementSyntax& statement) {
  constexpr const char* kForm = "A hold is written `hold x = 1 until condition`.";
  parse_target(cursor, statement);
  cursor.expect("=", kForm);
  statement.terms.push_back(parse_value(cursor, statement.terms.front().word.text));
  cursor.expect("until", kForm);
  parse_deadline(cursor, statement);
}

void parse_one_block(Cursor& cursor, StatementSyntax& statement) { statement.blocks.push_back(parse_block(cursor)); }

void parse_branches(Cursor& cursor, StatementSyntax& statement) {
  for (StatementSyntax& branch : parse_block(cursor)) statement.blocks.push_back(alone(std::move(branch)));
}

void parse_choose(Cursor& cursor, StatementSyntax& statement) {
  statement.damaged = !cursor.items([&] {
    Term weight = parse_expression(cursor);
    cursor.expect(":", "Each choice is a weight and a statement, as in `3: open(valve)`.");
    statement.blocks.push_back(alone(parse_statement(cursor)));
    statement.terms.push_back(std::move(weight));
  });
}

void parse_let(Cursor& cursor, StatementSyntax& statement) {
  statement.declared = parse_declarator(cursor);
  if (!statement.declared.value) cursor.fail_expecting("`=`");
}

void parse_return(Cursor& cursor, StatementSyntax& statement) {
  if (!cursor.at_item_end()) parse_term(cursor, statement);
}

void parse_try(Cursor& cursor, StatementSyntax& statement) {
  statement.blocks.resize(3);
  statement.blocks[0] = parse_block(cursor);
  statement.catches = cursor.take_on_any_line("else");
  if (statement.catches) statement.blocks[1] = parse_block(cursor);
  if (cursor.at("finally") && cursor.at("{", 1)) {
    cursor.advance();
    statement.blocks[2] = parse_block(cursor);
  } else if (!statement.catches) {
    cursor.fail_expecting("`else` or `finally`", "A failure is caught with `try { ... } else { ... }`.");
  }
}

void parse_text(Cursor& cursor, StatementSyntax& statement) {
  if (statement.clause == Clause::kSays || !cursor.at_item_end()) statement.text = cursor.expect_text("a text");
}

void parse_score(Cursor& cursor, StatementSyntax& statement) {
  parse_term(cursor, statement);
  parse_text(cursor, statement);
}

void parse_finish(Cursor& cursor, StatementSyntax& statement) {
  const bool passed = cursor.next_is("passed");
  if (!passed && !cursor.next_is("failed")) cursor.fail_expecting("`passed` or `failed`");
  statement.terms.push_back({.kind = Term::Kind::kBool, .location = cursor.here(), .number = passed ? 1.0 : 0.0});
  cursor.advance();
  parse_text(cursor, statement);
}

void parse_assertion(Cursor& cursor, StatementSyntax& statement) {
  parse_term(cursor, statement);
  if (cursor.at("=")) cursor.fail_expecting("the end of the line", "To compare, write `==`.");
  if (cursor.take_on_any_line("else")) statement.text = cursor.expect_text("the reason");
}

void parse_prepare(Cursor& cursor, StatementSyntax& statement) {
  parse_term(cursor, statement);
  cursor.expect("by", "Say which action brings it about, as in `prepare tank.level < 1 cm by drain()`.");
  statement.blocks.emplace_back();
  statement.blocks.push_back(alone(parse_statement(cursor)));
}

void parse_order(Cursor& cursor, StatementSyntax& statement) {
  parse_target(cursor, statement);
  statement.terms.push_back(cursor.take("priority") ? parse_expression(cursor) : Term{.location = cursor.here()});
  const bool for_each = cursor.take("for");
  if (for_each) statement.terms.push_back(parse_loop(cursor));
  if (cursor.take("when")) {
    parse_term(cursor, statement);
  } else if (for_each) {
    cursor.fail_expecting("`when`",
                          "A standing order is written `order ann for glass in Glass when glass.dry { ... }`.");
  }
  statement.work = parse_block(cursor);
}

void parse_take_over(Cursor& cursor, StatementSyntax& statement) {
  cursor.expect("over", "It is written `take over ann`.");
  parse_target(cursor, statement);
}

void parse_agent(Cursor& cursor, StatementSyntax& statement) {
  statement.instance.type = cursor.expect_name("the name of a part's type");
}

struct Form {
  std::string_view keyword;
  Kind kind;
  void (*parse)(Cursor&, StatementSyntax&);
  Clause clause = Clause::kNone;
};

constexpr auto kForms = std::to_array<Form>({
    {"if", Kind::kIf, parse_if},
    {"for", Kind::kFor, parse_for},
    {"while", Kind::kWhile, parse_guarded_block},
    {"connect", Kind::kConnect, parse_connect},
    {"disconnect", Kind::kDisconnect, parse_target},
    {"reconnect", Kind::kReconnect, parse_target},
    {"add", Kind::kAdd, parse_add},
    {"remove", Kind::kRemove, parse_target},
    {"tell", Kind::kTell, parse_target},
    {"retract", Kind::kRetract, parse_target},
    {"emit", Kind::kEmit, parse_emit},
    {"score", Kind::kScore, parse_score},
    {"finish", Kind::kFinish, parse_finish},
    {"wait", Kind::kWait, parse_wait},
    {"ramp", Kind::kRamp, parse_ramp},
    {"hold", Kind::kHold, parse_hold},
    {"start", Kind::kStart, parse_target},
    {"together", Kind::kTogether, parse_branches},
    {"race", Kind::kRace, parse_branches},
    {"choose", Kind::kChoose, parse_choose},
    {"let", Kind::kLet, parse_let},
    {"return", Kind::kReturn, parse_return},
    {"try", Kind::kTry, parse_try},
    {"fail", Kind::kFail, parse_text},
    {"assert", Kind::kAssert, parse_assertion},
    {"atomic", Kind::kAtomic, parse_one_block},
    {"as", Kind::kAs, parse_guarded_block},
    {"uses", Kind::kUses, parse_target},
    {"order", Kind::kOrder, parse_order},
    {"dismiss", Kind::kDismiss, parse_target},
    {"take", Kind::kTakeOver, parse_take_over},
    {"agent", Kind::kAgent, parse_agent, Clause::kAgent},
    {"until", Kind::kWaitUntil, parse_term, Clause::kUntil},
    {"purpose", Kind::kAssert, parse_term, Clause::kPurpose},
    {"says", Kind::kBlock, parse_text, Clause::kSays},
    {"requires", Kind::kAssert, parse_assertion, Clause::kRequires},
    {"ensures", Kind::kAssert, parse_assertion, Clause::kEnsures},
    {"prepare", Kind::kIf, parse_prepare, Clause::kPrepare},
});

/// Whether the first word is a name, whatever else it could be: `start := 1`, `start(pump)`.
bool starts_with_name(const Cursor& cursor) {
  if (!cursor.at_name()) return false;
  std::size_t ahead = 1;
  if (cursor.next_is("(", 1)) {
    ahead = cursor.past_brackets(1);
    const bool clause = is_one_of(cursor.peek().text, {"requires", "ensures", "until", "purpose", "while"});
    if (cursor.at_item_end(ahead) && !cursor.at("else", ahead) && !clause) return true;
  }
  while (cursor.next_is("[", ahead) || cursor.next_is(".", ahead)) {
    ahead = cursor.at(".", ahead) ? ahead + 2 : cursor.past_brackets(ahead);
  }
  return cursor.next_is(":=", ahead) || cursor.next_is("=", ahead) || cursor.next_is("+=", ahead);
}

const Form* find_form(const Cursor& cursor) {
  if (starts_with_name(cursor)) return nullptr;
  for (const Form& form : kForms) {
    if (cursor.at(form.keyword)) return &form;
  }
  return nullptr;
}

[[noreturn]] void fail_statement(const Cursor& cursor, const Term& first) {
  const std::string text = excerpt(first.location);
  if (cursor.next_is("=")) {
    throw Mistake(cursor.here(), "an equation cannot stand among statements",
                  fmt::format("To assign, write `{} := ...`.", text));
  }
  if (cursor.next_is("+=")) {
    throw Mistake(cursor.here(), "`+=` cannot stand among statements",
                  fmt::format("To assign, write `{0} := {0} + ...`.", text));
  }
  if (cursor.peek().kind == Token::Kind::kInvalid && cursor.continues()) throw Mistake();
  Spelling spelling(text);
  for (const Form& form : kForms) spelling.offer(form.keyword);
  throw Mistake(first.location, fmt::format("`{}` is not a statement", text),
                spelling.advice("Assign with `name := value`, and run an action with `name(arguments)`."));
}

void parse_assignment_or_call(Cursor& cursor, StatementSyntax& statement) {
  if (!cursor.at_name()) cursor.fail_expecting("a statement");
  if (cursor.at_declaration()) {
    throw Mistake(cursor.here(), fmt::format("`{}` cannot stand among statements", cursor.peek().text),
                  "Declare it in the body of a part or scenario, or name a value with `let`.");
  }
  statement.terms.push_back(parse_path(cursor));
  if (cursor.take(":=")) {
    statement.kind = Kind::kAssign;
    statement.terms.push_back(parse_value(cursor, statement.terms.front().word.text));
  } else if (statement.terms.front().kind == Term::Kind::kCall) {
    statement.kind = Kind::kCall;
  } else {
    fail_statement(cursor, statement.terms.front());
  }
}

StatementSyntax parse_statement(Cursor& cursor) {
  const auto level = cursor.deeper();
  StatementSyntax statement{.location = cursor.here()};
  if (cursor.at("{")) {
    parse_one_block(cursor, statement);
  } else if (cursor.in_script() && cursor.at("action") && cursor.at_declaration()) {
    statement.kind = Kind::kTeach;
    statement.lesson = std::make_shared<const RoutineSyntax>(parse_action(cursor));
  } else if (const Form* form = find_form(cursor)) {
    cursor.advance();
    statement.kind = form->kind;
    statement.clause = form->clause;
    form->parse(cursor, statement);
  } else {
    parse_assignment_or_call(cursor, statement);
  }
  statement.location = cursor.since(statement.location);
  return statement;
}

void append_statement(Cursor& cursor, BlockSyntax& block) {
  StatementSyntax statement = parse_statement(cursor);
  cursor.expect_item_end();
  block.push_back(std::move(statement));
}

}  // namespace

BlockSyntax parse_block(Cursor& cursor) {
  BlockSyntax block;
  if (!cursor.items([&] { append_statement(cursor, block); })) block.push_back({.damaged = true});
  return block;
}

BlockSyntax parse_script(Cursor& cursor) {
  cursor.begin_script();
  BlockSyntax block;
  while (cursor.at(";")) cursor.advance();
  while (!cursor.at_end()) cursor.item([&] { append_statement(cursor, block); });
  return block;
}

}  // namespace isqs::language
