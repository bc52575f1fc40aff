#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "language/parser.hpp"

namespace isqs::language {
namespace {

// Everything that walks an expression recurses, so its height is bounded here.
constexpr int kMaxHeight = 400;
// A longer sum, conjunction or disjunction is grouped, so that it may have any length.
constexpr std::size_t kLongestChain = 64;

void adopt(Term& parent, Term operand) {
  parent.height = std::max(parent.height, operand.height + 1);
  if (parent.height > kMaxHeight) {
    throw Mistake(operand.location, fmt::format("this expression is more than {} operations deep", kMaxHeight),
                  "Give some of its pieces names with `let`.");
  }
  parent.operands.push_back(std::move(operand));
}

Term unary(Operator op, Location start, Term operand) {
  Term term{.kind = Term::Kind::kOperator, .op = op, .location = span(start, operand.location)};
  adopt(term, std::move(operand));
  return term;
}

Term binary(Operator op, Term left, Term right) {
  Term term{.kind = Term::Kind::kOperator, .op = op, .location = span(left.location, right.location)};
  term.operands.reserve(2);
  adopt(term, std::move(left));
  adopt(term, std::move(right));
  return term;
}

struct Link {
  Operator op;
  Term term;
};

/// Joins terms from the left. The first one's operator matters only if it subtracts.
Term join(std::span<Link> links, Operator plain) {
  if (links.size() > kLongestChain) {
    const std::size_t half = links.size() / 2;
    return binary(plain, join(links.first(half), plain), join(links.subspan(half), plain));
  }
  Term term = std::move(links.front().term);
  if (links.front().op == Operator::kSubtract) {
    const Location start = term.location;
    term = unary(Operator::kNegate, start, std::move(term));
  }
  for (Link& link : links.subspan(1)) term = binary(link.op, std::move(term), std::move(link.term));
  return term;
}

Term parse_chain(Cursor& cursor, std::string_view symbol, Operator op, Term (*parse_operand)(Cursor&)) {
  const auto goes_on = [&] { return cursor.next_is(symbol) || (op == Operator::kAdd && cursor.next_is("-")); };
  Term first = parse_operand(cursor);
  if (!goes_on()) return first;
  std::vector<Link> links;
  links.push_back({op, std::move(first)});
  while (goes_on()) {
    const Operator next = cursor.advance().text == symbol ? op : Operator::kSubtract;
    links.push_back({next, parse_operand(cursor)});
  }
  return join(links, op);
}

/// An expression, or `path = expression`.
Term parse_argument(Cursor& cursor) {
  Term term = parse_value(cursor, "value");
  if (!cursor.take("=")) return term;
  const std::string_view word = term.word.text;
  Term named = binary(Operator::kEqual, std::move(term), parse_value(cursor, word));
  named.kind = Term::Kind::kNamed;
  return named;
}

void parse_call(Cursor& cursor, Term& call) {
  const auto bracket = cursor.bracketed();
  call.kind = Term::Kind::kCall;
  while (!cursor.at(")")) {
    adopt(call, parse_argument(cursor));
    if (call.operands.size() == 1 && cursor.take("for")) {
      call.kind = Term::Kind::kAggregate;
      adopt(call, parse_loop(cursor));
      if (cursor.take("if")) adopt(call, parse_expression(cursor));
      break;
    }
    if (!cursor.take(",")) break;
  }
  cursor.expect(")");
}

Term parse_vector(Cursor& cursor) {
  const auto bracket = cursor.bracketed();
  Term vector{.kind = Term::Kind::kVector};
  adopt(vector, parse_expression(cursor));
  while (cursor.take(",") && !cursor.at("]")) adopt(vector, parse_expression(cursor));
  cursor.expect("]");
  return vector;
}

Term parse_conditional(Cursor& cursor) {
  Term term{.kind = Term::Kind::kOperator, .op = Operator::kIf};
  adopt(term, parse_expression(cursor));
  cursor.expect("then", cursor.at("=") ? "To compare, write `==`." : "A choice of values is `if c then a else b`.");
  adopt(term, parse_expression(cursor));
  cursor.expect("else", "A choice of values needs both: `if c then a else b`.");
  adopt(term, parse_expression(cursor));
  return term;
}

Term parse_primary(Cursor& cursor) {
  const Token& token = cursor.peek();
  const Location start = cursor.here();
  Term term;
  if (token.kind == Token::Kind::kNumber) {
    term.number = number_of(cursor.advance());
    term.unit = parse_unit_of_number(cursor);
  } else if (token.kind == Token::Kind::kText) {
    term = {.kind = Term::Kind::kText, .text = text_of(cursor.advance())};
  } else if (cursor.at("true") || cursor.at("false")) {
    term = {.kind = Term::Kind::kBool, .number = cursor.advance().text == "true" ? 1.0 : 0.0};
  } else if (cursor.take_on_any_line("(")) {
    const auto bracket = cursor.bracketed();
    term = cursor.in_formula() ? parse_formula(cursor) : parse_value(cursor, "value");
    cursor.expect(")", cursor.at("=") ? "To compare, write `==`." : "");
  } else if (cursor.take_on_any_line("[")) {
    term = parse_vector(cursor);
  } else if (cursor.take_on_any_line("if")) {
    term = parse_conditional(cursor);
  } else if (cursor.at_name() && !(token.starts_line && cursor.at_declaration())) {
    term = {.kind = Term::Kind::kName, .word = cursor.expect_name("a name")};
    if (cursor.take("(")) parse_call(cursor, term);
  } else {
    cursor.fail_expecting("a value");
  }
  term.location = cursor.since(start);
  return term;
}

Term parse_postfix(Cursor& cursor) {
  Term term = parse_primary(cursor);
  while (cursor.next_is(".") || cursor.next_is("[")) {
    const Location start = term.location;
    Term outer;
    adopt(outer, std::move(term));
    if (cursor.take(".")) {
      outer.kind = Term::Kind::kMember;
      if (!cursor.continues()) cursor.fail_expecting("the name of a member");
      outer.word = cursor.expect_name("the name of a member");
    } else {
      cursor.advance();
      const auto bracket = cursor.bracketed();
      outer.kind = Term::Kind::kIndex;
      adopt(outer, parse_expression(cursor));
      cursor.expect("]", cursor.at(",") ? "Each index has its own brackets, as in `cell[i][j]`." : "");
    }
    outer.location = cursor.since(start);
    term = std::move(outer);
  }
  return term;
}

Term parse_signed(Cursor& cursor) {
  const Location start = cursor.here();
  if (cursor.at("-") || cursor.at("+")) {
    const auto level = cursor.deeper();
    const bool negative = cursor.advance().text == "-";
    const bool literal = cursor.peek().kind == Token::Kind::kNumber;
    Term operand = parse_signed(cursor);
    if (!negative) return operand;
    if (!literal || operand.kind != Term::Kind::kNumber) return unary(Operator::kNegate, start, std::move(operand));
    // The sign belongs to the literal, or `-5 degC` would be below absolute zero.
    operand.number = 0 - operand.number;
    operand.location = span(start, operand.location);
    return operand;
  }
  Term base = parse_postfix(cursor);
  if (!cursor.take("^")) return base;
  const auto level = cursor.deeper();
  return binary(Operator::kPower, std::move(base), parse_signed(cursor));
}

Term parse_product(Cursor& cursor) {
  Term term = parse_signed(cursor);
  while (cursor.next_is("*") || cursor.next_is("/")) {
    const Operator op = cursor.advance().text == "*" ? Operator::kMultiply : Operator::kDivide;
    if (op == Operator::kMultiply && cursor.at("*")) cursor.fail_expecting("a value", "A power is written `x^2`.");
    term = binary(op, std::move(term), parse_signed(cursor));
  }
  return term;
}

Term parse_sum(Cursor& cursor) { return parse_chain(cursor, "+", Operator::kAdd, parse_product); }

std::optional<Operator> next_comparison(const Cursor& cursor) {
  if (cursor.peek().kind != Token::Kind::kSymbol) return std::nullopt;
  if (cursor.next_is("==")) return Operator::kEqual;
  if (cursor.next_is("!=")) return Operator::kNotEqual;
  if (cursor.next_is("<")) return Operator::kLess;
  if (cursor.next_is("<=")) return Operator::kLessEqual;
  if (cursor.next_is(">")) return Operator::kGreater;
  if (cursor.next_is(">=")) return Operator::kGreaterEqual;
  return std::nullopt;
}

Term parse_comparison(Cursor& cursor) {
  Term left = parse_sum(cursor);
  const Location start = left.location;
  if (cursor.take("is")) {
    const bool negated = cursor.take_on_any_line("not");
    Term test{.kind = Term::Kind::kIs, .word = cursor.expect_name("the name of a mode")};
    test.location = cursor.since(start);
    adopt(test, std::move(left));
    if (negated) return unary(Operator::kNot, start, std::move(test));
    return test;
  }
  const std::optional<Operator> op = next_comparison(cursor);
  if (!op) return left;
  cursor.advance();
  Term term = binary(*op, std::move(left), parse_sum(cursor));
  if (next_comparison(cursor)) {
    throw Mistake(cursor.here(), "comparisons cannot be chained", "Write `a < b and b < c`.");
  }
  return term;
}

/// The two ends of `[0..5 s]`, if that is next.
std::vector<Term> parse_window(Cursor& cursor) {
  if (!cursor.take("[")) return {};
  const auto bracket = cursor.bracketed();
  Declarator window;
  parse_range(cursor, window);
  cursor.expect("]");
  return {*window.low, *window.high};
}

Term with_window(Term temporal, std::vector<Term> window) {
  for (Term& end : window) adopt(temporal, std::move(end));
  return temporal;
}

/// Where a value could not follow, the word is a name.
bool at_temporal_prefix(const Cursor& cursor) {
  if (!cursor.in_formula() || !(cursor.at("always") || cursor.at("eventually"))) return false;
  const Token& next = cursor.peek(1);
  if (next.kind == Token::Kind::kSymbol) return is_one_of(next.text, {"(", "[", "-"});
  return !is_one_of(next.text, {"and", "or", "implies", "until", "is", "then", "else"});
}

Term parse_negation(Cursor& cursor) {
  const Location start = cursor.here();
  if (at_temporal_prefix(cursor)) {
    const Operator op = cursor.advance().text == "always" ? Operator::kAlways : Operator::kEventually;
    std::vector<Term> window = parse_window(cursor);
    return with_window(unary(op, start, parse_formula(cursor)), std::move(window));
  }
  if (!cursor.take_on_any_line("not")) return parse_comparison(cursor);
  const auto level = cursor.deeper();
  return unary(Operator::kNot, start, parse_negation(cursor));
}

Term parse_conjunction(Cursor& cursor) { return parse_chain(cursor, "and", Operator::kAnd, parse_negation); }

}  // namespace

Term parse_expression(Cursor& cursor) {
  const auto level = cursor.deeper();
  Term left = parse_chain(cursor, "or", Operator::kOr, parse_conjunction);
  if (!cursor.take("implies")) return left;
  return binary(Operator::kImplies, std::move(left), parse_expression(cursor));
}

Term parse_formula(Cursor& cursor) {
  const auto level = cursor.deeper();
  const auto formula = cursor.formula();
  Term left = parse_expression(cursor);
  if (!cursor.take("until")) return left;
  std::vector<Term> window = parse_window(cursor);
  return with_window(binary(Operator::kUntil, std::move(left), parse_formula(cursor)), std::move(window));
}

OptionalTerm parse_optional(Cursor& cursor) { return std::make_unique<const Term>(parse_expression(cursor)); }

Term parse_value(Cursor& cursor, std::string_view word) {
  Term low = parse_expression(cursor);
  if (!cursor.take("..")) return low;
  Term high = parse_expression(cursor);
  if (low.kind == Term::Kind::kNumber && !low.unit) low.unit = high.unit;
  Term choice = binary(Operator::kOpen, std::move(low), std::move(high));
  choice.text = cursor.name_choice(word.empty() ? "value" : word);
  return choice;
}

Term make_pause(Cursor& cursor, Location location, std::string_view word) {
  return {
      .kind = Term::Kind::kOperator, .op = Operator::kPause, .location = location, .text = cursor.name_choice(word)};
}

Term parse_path(Cursor& cursor) {
  if (!cursor.at_name()) cursor.fail_expecting("a name");
  return parse_postfix(cursor);
}

Term parse_loop(Cursor& cursor) {
  Term loop{.kind = Term::Kind::kLoop, .word = cursor.expect_name("a name for the loop's variable")};
  cursor.expect("in");
  adopt(loop, parse_expression(cursor));
  if (cursor.take("..")) adopt(loop, parse_expression(cursor));
  if (loop.operands.size() == 1 && cursor.take("within")) {
    adopt(loop, parse_expression(cursor));
    cursor.expect("of", "Write it as `b in Boid within 5 m of position`.");
    adopt(loop, parse_expression(cursor));
  }
  if (cursor.next_is("within")) throw Mistake(cursor.here(), "only a loop over a type can have `within`");
  if (cursor.next_is(":")) cursor.fail_expecting("`..`", "A range is written `1..n`.");
  loop.location = cursor.since(loop.word.location);
  return loop;
}

void parse_range(Cursor& cursor, Declarator& declarator) {
  Term low = parse_expression(cursor);
  cursor.expect("..", "A range is written `0..1`.");
  declarator.high = parse_optional(cursor);
  if (low.kind == Term::Kind::kNumber && !low.unit) low.unit = declarator.high->unit;
  declarator.low = std::make_unique<const Term>(std::move(low));
}

InstanceSyntax parse_instance(Cursor& cursor) {
  InstanceSyntax instance{.type = cursor.expect_name("the name of a part's type")};
  if (!cursor.take("(")) return instance;
  const auto bracket = cursor.bracketed();
  while (!cursor.at(")")) {
    if (!cursor.at_name()) cursor.fail_expecting("a name", "Arguments of a part are named, as in `level = 1 m`.");
    Term argument = parse_path(cursor);
    cursor.expect("=", "Arguments of a part are named, as in `level = 1 m`.");
    const std::string_view word = argument.word.text;
    argument = binary(Operator::kEqual, std::move(argument), parse_value(cursor, word));
    argument.kind = Term::Kind::kNamed;
    instance.arguments.push_back(std::move(argument));
    if (!cursor.take(",")) break;
  }
  cursor.expect(")", cursor.at_name() ? "Put a comma between arguments, and `)` after the last." : "");
  return instance;
}

Declarator parse_declared_name(Cursor& cursor) {
  Declarator declarator{.name = cursor.expect_name("a name")};
  while (cursor.take("[")) {
    const auto bracket = cursor.bracketed();
    declarator.indices.push_back(parse_expression(cursor));
    cursor.expect("]", cursor.at(",") ? "Each index has its own brackets, as in `cell[i][j]`." : "");
  }
  return declarator;
}

Declarator parse_declarator(Cursor& cursor) {
  Declarator declarator = parse_declared_name(cursor);
  if (cursor.take(":")) declarator.type = parse_type(cursor);
  if (cursor.next_is(":=")) cursor.fail_expecting("`=`", "A declaration takes its value with `=`.");
  if (cursor.take("=")) declarator.value = std::make_unique<const Term>(parse_value(cursor, declarator.name.text));
  return declarator;
}

}  // namespace isqs::language
