// Units have no spaces inside, which is all that tells `2 m/s` from `2 m / s`.

#include <fmt/core.h>

#include "language/parser.hpp"

namespace isqs::language {
namespace {

using Symbols = std::vector<std::string_view>;

bool take_attached(Cursor& cursor, std::string_view text) { return !cursor.peek().spaced && cursor.take(text); }

std::optional<double> parse_signed_number(Cursor& cursor) {
  const double sign = take_attached(cursor, "-") ? -1 : 1;
  if (cursor.peek().spaced || cursor.peek().kind != Token::Kind::kNumber) return std::nullopt;
  return sign * number_of(cursor.advance());
}

/// `2`, `-0.5` or `(1/3)`.
std::optional<double> parse_exponent(Cursor& cursor) {
  if (!take_attached(cursor, "(")) return parse_signed_number(cursor);
  const std::optional<double> above = parse_signed_number(cursor);
  const std::optional<double> below = take_attached(cursor, "/") ? parse_signed_number(cursor) : 1;
  if (!above || !below || *below == 0 || !take_attached(cursor, ")")) return std::nullopt;
  return *above / *below;
}

std::optional<Scale> parse_product(Cursor& cursor, Symbols& symbols, bool one_may_lead);

std::optional<Scale> parse_factor(Cursor& cursor, Symbols& symbols) {
  const auto level = cursor.deeper();
  std::optional<Scale> scale;
  if (cursor.take("(")) {
    if (!cursor.peek().spaced) scale = parse_product(cursor, symbols, false);
    if (!take_attached(cursor, ")")) return std::nullopt;
  } else {
    // In `2 m*min(a, b)` the word is a function.
    if (cursor.at("(", 1) && !cursor.peek(1).spaced) return std::nullopt;
    scale = find_unit(cursor.peek().text);
    if (scale) symbols.push_back(cursor.advance().text);
  }
  if (!scale) return std::nullopt;
  const std::size_t before = cursor.mark();
  if (take_attached(cursor, "^")) {
    if (const auto exponent = parse_exponent(cursor)) return product(Scale{}, *scale, *exponent);
    cursor.rewind(before);
  }
  return scale;
}

/// Stops before the first factor that is no unit, which is then part of the expression around.
std::optional<Scale> parse_product(Cursor& cursor, Symbols& symbols, bool one_may_lead) {
  std::optional<Scale> scale = one_may_lead && cursor.take("1") ? Scale{} : parse_factor(cursor, symbols);
  while (scale && (cursor.at("*") || cursor.at("/")) && !cursor.peek().spaced && !cursor.peek(1).spaced) {
    const std::size_t before = cursor.mark();
    const std::size_t known = symbols.size();
    const double power = cursor.advance().text == "*" ? 1 : -1;
    const std::optional<Scale> factor = parse_factor(cursor, symbols);
    if (!factor) {
      cursor.rewind(before);
      symbols.resize(known);
      break;
    }
    scale = product(*scale, *factor, power);
  }
  return scale;
}

std::shared_ptr<const WrittenUnit> parse_unit(Cursor& cursor) {
  const Location start = cursor.here();
  const std::size_t before = cursor.mark();
  WrittenUnit unit;
  const std::optional<Scale> scale = parse_product(cursor, unit.symbols, true);
  if (!scale) {
    cursor.rewind(before);
    return nullptr;
  }
  unit.scale = *scale;
  if (!unit.symbols.empty()) unit.text = source_text(cursor.since(start));
  return std::make_shared<const WrittenUnit>(std::move(unit));
}

[[noreturn]] void fail_unknown_unit(const Cursor& cursor, std::string fallback) {
  std::string advice = unit_advice(cursor.peek().text);
  throw Mistake(cursor.here(), fmt::format("`{}` is not a unit", excerpt(cursor.here())),
                advice.empty() ? std::move(fallback) : std::move(advice));
}

}  // namespace

std::shared_ptr<const WrittenUnit> parse_unit_of_number(Cursor& cursor) {
  if (cursor.peek().starts_line || !(cursor.at_name() || cursor.at("%"))) return nullptr;
  if (is_one_of(cursor.peek().text, {"implies", "to", "over", "until", "within", "by", "nominal", "landmarks", "unless",
                                     "label", "rests", "of", "radius", "colour", "about"})) {
    return nullptr;
  }
  auto unit = parse_unit(cursor);
  if (!unit) fail_unknown_unit(cursor, "A word right after a number is its unit. To multiply, write `*` between them.");
  return unit;
}

std::unique_ptr<const TypeSyntax> parse_type(Cursor& cursor) {
  auto type = std::make_unique<TypeSyntax>();
  const Location start = cursor.here();
  const std::size_t before = cursor.mark();
  const std::string_view first = cursor.peek().text;
  type->unit = parse_unit(cursor);
  if (!type->unit) cursor.expect_name("a type, such as a unit, `Int` or `Bool`");
  if (cursor.mark() == before + 1) type->word = first;
  if (cursor.next_is("*") || cursor.next_is("/") || cursor.next_is("^")) {
    if (!type->unit) {
      cursor.rewind(before);
    } else if (cursor.peek().spaced || cursor.peek(1).spaced) {
      throw Mistake(cursor.here(), "a unit has no spaces inside", "Write it as in `kg*m/s^2`.");
    } else {
      cursor.advance();
    }
    fail_unknown_unit(cursor, "A unit is made of symbols and powers, as in `kg*m/s^2`.");
  }
  type->location = cursor.since(start);
  if (cursor.take("[")) {
    const auto bracket = cursor.bracketed();
    type->vector = true;
    if (!cursor.at("]")) type->size = parse_optional(cursor);
    cursor.expect("]");
  }
  return type;
}

}  // namespace isqs::language
