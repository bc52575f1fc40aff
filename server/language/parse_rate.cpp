// `der(x) in low..high` stands for an equation with a discrete, `x_pace`, that tells where in the range the rate is.

#include <algorithm>
#include <cctype>

#include "language/parser.hpp"

namespace isqs::language {
namespace {

// The chance that a pace is kept to the end of its mode.
constexpr double kKept = 0.5;

/// `cart_x_pace` for `cart.x`.
std::string pace_name(std::string_view text) {
  std::string name;
  for (const char letter : std::string(text) + ".") {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte >= 0x80 || std::isalnum(byte) != 0 || letter == '_') {
      name += letter;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  return name + "pace";
}

Term operation(Operator op, Location location, Term left, Term right) {
  const int height = std::max(left.height, right.height) + 1;
  return {.kind = Term::Kind::kOperator,
          .op = op,
          .height = height,
          .location = location,
          .operands = {std::move(left), std::move(right)}};
}

Term name_term(Word word) { return {.kind = Term::Kind::kName, .location = word.location, .word = word}; }

OptionalTerm own(Term term) { return std::make_unique<const Term>(std::move(term)); }

}  // namespace

std::vector<MemberSyntax> parse_open_rate(Cursor& cursor, MemberSyntax& equation, const std::vector<Word>& loops) {
  const Term& rate = equation.terms.front();
  if (rate.kind != Term::Kind::kCall || rate.word.text != "der" || rate.operands.size() != 1) {
    throw Mistake(cursor.here(), "only a rate can be left open in a range, as in `der(x) in 1..2 m/s`",
                  "For a value that is drawn once, write `parameter k = 1..2`.");
  }
  cursor.advance();
  Declarator range;
  parse_range(cursor, range);
  const Location place = cursor.since(rate.location);

  MemberSyntax pace{.kind = Member::Kind::kDiscrete,
                    .location = place,
                    .doc = "Where in its range the rate is, from 0 at the low end to 1 at the high end.",
                    .optional = true,
                    .coined = std::make_shared<const std::string>(pace_name(source_text(rate.operands[0].location)))};
  pace.declared.name = {*pace.coined, place};
  Term reading = name_term(pace.declared.name);
  for (const Word loop : loops) {
    pace.declared.indices.push_back(name_term(loop));
    reading = operation(Operator::kAdd, place, std::move(reading), name_term(loop));
    reading.kind = Term::Kind::kIndex;
  }
  const Term zero{.location = place};
  const Term one{.location = place, .number = 1};
  Term draw = operation(Operator::kOpen, place, zero, one);
  draw.text = cursor.name_choice(*pace.coined);
  pace.declared.value = own(draw);
  pace.declared.low = own(zero);
  pace.declared.high = own(one);

  MemberSyntax change{.kind = Member::Kind::kEvery, .location = place, .optional = true};
  Term pause = make_pause(cursor, place, "lasts");
  pause.text = draw.text + ".lasts";
  pause.number = kKept;
  change.declared.value = own(std::move(pause));
  change.condition = own({.kind = Term::Kind::kBool, .location = place, .number = 1});
  change.block.push_back({.kind = Statement::Kind::kAssign, .location = place, .terms = {reading, std::move(draw)}});

  const Location bounds = span(range.low->location, range.high->location);
  Term width = operation(Operator::kSubtract, bounds, *range.high, *range.low);
  equation.terms.push_back(operation(Operator::kAdd, bounds, *range.low,
                                     operation(Operator::kMultiply, bounds, std::move(reading), std::move(width))));
  std::vector<MemberSyntax> members;
  members.push_back(std::move(pace));
  members.push_back(std::move(change));
  return members;
}

}  // namespace isqs::language
