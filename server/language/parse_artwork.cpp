#include <fmt/core.h>

#include <algorithm>

#include "language/artwork_syntax.hpp"
#include "language/parser.hpp"
#include "language/solids_syntax.hpp"

namespace isqs::language {
namespace {

using Kind = Mark::Kind;

bool at_literal(const Cursor& cursor) { return cursor.peek(cursor.at("-") ? 1 : 0).kind == Token::Kind::kNumber; }

/// A number with no unit, so that a keyword may follow it.
AmountSyntax parse_literal(Cursor& cursor) {
  const Location start = cursor.here();
  const bool negative = cursor.take_on_any_line("-");
  const double number = number_of(cursor.advance());
  return {cursor.since(start), negative ? 0 - number : number};
}

AmountSyntax parse_coordinate(Cursor& cursor) {
  const std::size_t after = cursor.at("-") ? 2 : 1;
  if (at_literal(cursor) && (cursor.at(",", after) || cursor.at(")", after))) return parse_literal(cursor);
  OptionalTerm term = parse_optional(cursor);
  const Location location = term->location;
  return {location, 0, std::move(term)};
}

/// A number, a name, or any expression in parentheses.
AmountSyntax parse_amount(Cursor& cursor) {
  if (cursor.continues() && at_literal(cursor)) return parse_literal(cursor);
  if (cursor.take("(")) {
    const auto bracket = cursor.bracketed();
    AmountSyntax amount = parse_coordinate(cursor);
    cursor.expect(")");
    return amount;
  }
  if (!cursor.continues() || !cursor.at_name()) cursor.fail_expecting("a number");
  auto term = std::make_unique<const Term>(parse_path(cursor));
  const Location location = term->location;
  return {location, 0, std::move(term)};
}

PositionSyntax parse_position(Cursor& cursor) {
  constexpr std::string_view kForm = "A place is written `(x, y)`.";
  cursor.expect("(", std::string(kForm));
  const auto bracket = cursor.bracketed();
  PositionSyntax position;
  position[0] = parse_coordinate(cursor);
  cursor.expect(",", std::string(kForm));
  position[1] = parse_coordinate(cursor);
  cursor.expect(")", std::string(kForm));
  return position;
}

std::vector<PositionSyntax> parse_positions(Cursor& cursor) {
  std::vector<PositionSyntax> positions;
  positions.push_back(parse_position(cursor));
  while (cursor.take(",")) positions.push_back(parse_position(cursor));
  return positions;
}

/// The place of the next word among these.
int parse_choice(Cursor& cursor, std::initializer_list<std::string_view> words, std::string_view expected) {
  const auto* const found = std::ranges::find_if(words, [&](std::string_view word) { return cursor.take(word); });
  if (found == words.end()) cursor.fail_expecting(expected);
  return static_cast<int>(found - words.begin());
}

void parse_style(Cursor& cursor, MarkSyntax& mark) {
  const bool round = mark.kind == Kind::kRect || mark.kind == Kind::kCircle;
  const std::string_view size = round ? "radius" : mark.kind == Kind::kText ? "size" : "";
  while (!cursor.at_item_end()) {
    if (cursor.take("stroke")) {
      mark.stroke = cursor.expect_name("a paint");
    } else if (cursor.take("fill")) {
      mark.fill = cursor.expect_name("a paint");
    } else if (cursor.take("width")) {
      mark.width = parse_amount(cursor);
    } else if (cursor.take("dashed")) {
      mark.dashed = true;
    } else if (!size.empty() && cursor.take(size)) {
      mark.size = parse_amount(cursor);
    } else {
      cursor.fail_expecting("the end of the line",
                            fmt::format("A `{}` may have {}`stroke`, `fill`, `width` and `dashed`.", mark.keyword.text,
                                        size.empty() ? "" : fmt::format("`{}`, ", size)));
    }
  }
}

void parse_shape(Cursor& cursor, MarkSyntax& mark) {
  if (mark.kind != Kind::kWire) mark.points = parse_positions(cursor);
  parse_style(cursor, mark);
}

/// A text in quotes, or a name.
void parse_written_shape(Cursor& cursor, MarkSyntax& mark) {
  mark.subject = parse_optional(cursor);
  if (cursor.take("at")) mark.points.push_back(parse_position(cursor));
  parse_style(cursor, mark);
}

std::vector<MarkSyntax> parse_marks(Cursor& cursor);

void parse_effect(Cursor& cursor, MarkSyntax& mark) {
  if (mark.kind == Kind::kScaleX && parse_choice(cursor, {"x", "y"}, "`x` or `y`") == 1) mark.kind = Kind::kScaleY;
  if (mark.kind == Kind::kMove) {
    mark.points.push_back(parse_position(cursor));
  } else {
    mark.to = parse_amount(cursor);
    if (cursor.take("..")) mark.from = std::exchange(mark.to, parse_amount(cursor));
    if (cursor.take("about")) mark.points.push_back(parse_position(cursor));
  }
  if (cursor.take("with")) {
    mark.subject = parse_optional(cursor);
    if (cursor.take("in")) parse_range(cursor, mark.range);
  }
  mark.flag = cursor.at("{");
  if (mark.flag) mark.marks = parse_marks(cursor);
}

MarkSyntax parse_mark(Cursor& cursor);

void parse_if(Cursor& cursor, MarkSyntax& mark) {
  const auto level = cursor.deeper();
  mark.subject = parse_optional(cursor);
  mark.marks = parse_marks(cursor);
  if (!cursor.take_on_any_line("else")) return;
  if (cursor.at("if")) {
    mark.otherwise.push_back(parse_mark(cursor));
  } else {
    mark.otherwise = parse_marks(cursor);
  }
}

void parse_for(Cursor& cursor, MarkSyntax& mark) {
  mark.subject = std::make_unique<const Term>(parse_loop(cursor));
  mark.marks = parse_marks(cursor);
}

void parse_draw(Cursor& cursor, MarkSyntax& mark) {
  mark.instance = parse_instance(cursor);
  if (cursor.take("at")) mark.points.push_back(parse_position(cursor));
}

void parse_pin(Cursor& cursor, MarkSyntax& mark) {
  mark.subject = std::make_unique<const Term>(parse_path(cursor));
  cursor.expect("at", "A pin is written `pin a at (-20, 0) left`.");
  mark.points.push_back(parse_position(cursor));
  const int side = parse_choice(cursor, {"right", "down", "left", "up"}, "`left`, `right`, `up` or `down`");
  mark.size = AmountSyntax{.number = 90.0 * side};
}

void parse_handle(Cursor& cursor, MarkSyntax& mark) {
  mark.subject = std::make_unique<const Term>(parse_path(cursor));
  mark.flag = cursor.take("momentary");
}

void parse_nothing(Cursor& /*cursor*/, MarkSyntax& /*mark*/) {}

struct Form {
  std::string_view keyword;
  Kind kind;
  void (*parse)(Cursor&, MarkSyntax&);
};

constexpr auto kForms = std::to_array<Form>({
    {"line", Kind::kLine, parse_shape},
    {"polygon", Kind::kPolygon, parse_shape},
    {"rect", Kind::kRect, parse_shape},
    {"circle", Kind::kCircle, parse_shape},
    {"path", Kind::kPath, parse_written_shape},
    {"text", Kind::kText, parse_written_shape},
    {"wire", Kind::kWire, parse_shape},
    {"fade", Kind::kFade, parse_effect},
    {"turn", Kind::kTurn, parse_effect},
    {"scale", Kind::kScaleX, parse_effect},
    {"spin", Kind::kSpin, parse_effect},
    {"flow", Kind::kFlow, parse_effect},
    {"move", Kind::kMove, parse_effect},
    {"if", Kind::kIf, parse_if},
    {"for", Kind::kFor, parse_for},
    {"draw", Kind::kDraw, parse_draw},
    {"pin", Kind::kPin, parse_pin},
    {"handle", Kind::kHandle, parse_handle},
    {"upright", Kind::kUpright, parse_nothing},
    {"map", Kind::kMap, parse_nothing},
});

MarkSyntax parse_mark(Cursor& cursor) {
  const Word keyword{cursor.peek().text, cursor.here()};
  const auto* const form = std::ranges::find(kForms, keyword.text, &Form::keyword);
  if (form == kForms.end()) {
    if (cursor.peek().kind == Token::Kind::kInvalid) throw Mistake();
    Spelling spelling(keyword.text);
    for (const Form& known : kForms) spelling.offer(known.keyword);
    throw Mistake(keyword.location, fmt::format("nothing in a symbol begins with `{}`", excerpt(keyword.location)),
                  spelling.advice("Its shapes are `line`, `polygon`, `rect`, `circle`, `path` and `text`."));
  }
  cursor.advance();
  MarkSyntax mark{.kind = form->kind, .keyword = keyword};
  form->parse(cursor, mark);
  return mark;
}

std::vector<MarkSyntax> parse_marks(Cursor& cursor) {
  std::vector<MarkSyntax> marks;
  cursor.items([&] { marks.push_back(parse_mark(cursor)); });
  return marks;
}

void parse_place(Cursor& cursor, std::string_view clause, PlacementSyntax& placement) {
  if (clause == "at") placement.at = parse_position(cursor);
  if (clause == "turn") placement.turn = parse_amount(cursor);
  if (clause == "via") placement.via = parse_positions(cursor);
  if (clause == "caption") {
    placement.caption = static_cast<CaptionSide>(1 + parse_choice(cursor, {"right", "below", "left", "above", "none"},
                                                                  "`above`, `below`, `left`, `right` or `none`"));
  }
  placement.mirrored |= clause == "mirrored";
  placement.hidden |= clause == "hidden";
}

}  // namespace

void parse_artwork(Cursor& cursor, DefinitionSyntax& definition) {
  ArtworkSyntax artwork = definition.artwork ? *definition.artwork : ArtworkSyntax{};
  const bool flat = cursor.at("symbol");
  const std::string_view name = definition.name.text;
  if (flat ? artwork.marks != nullptr : artwork.solids != nullptr) {
    throw Mistake(cursor.here(), fmt::format("`{}` already has {}", name, flat ? "a `symbol`" : "`solids`"),
                  "Keep only one.");
  }
  if (!flat && definition.kind != Definition::Kind::kPart && definition.kind != Definition::Kind::kScenario)
    throw Mistake(cursor.here(), fmt::format("`{}` cannot have `solids`", name), "Only parts and scenarios do.");
  cursor.advance();
  if (flat) {
    artwork.marks = std::make_shared<const std::vector<MarkSyntax>>(parse_marks(cursor));
  } else {
    artwork.solids = std::make_shared<const std::vector<SolidSyntax>>(parse_solids(cursor));
  }
  definition.artwork = std::make_shared<const ArtworkSyntax>(std::move(artwork));
}

void parse_label_and_place(Cursor& cursor, InstanceSyntax& instance) {
  std::shared_ptr<PlacementSyntax> placement;
  std::vector<Word> clauses;
  while (cursor.continues() &&
         is_one_of(cursor.peek().text, {"label", "at", "turn", "mirrored", "hidden", "caption", "via"})) {
    const Word clause = cursor.expect_name("a clause");
    if (std::ranges::find(clauses, clause.text, &Word::text) != clauses.end())
      throw Mistake(clause.location, fmt::format("this part has `{}` twice", clause.text), "Keep only one.");
    clauses.push_back(clause);
    if (clause.text == "label") {
      instance.label = cursor.expect_text("a label");
      continue;
    }
    if (!placement) placement = std::make_shared<PlacementSyntax>();
    parse_place(cursor, clause.text, *placement);
  }
  for (const Word& clause : clauses) {
    if (!is_one_of(clause.text, {"turn", "mirrored"}) || placement->at) continue;
    throw Mistake(clause.location, fmt::format("only a part with a place can have `{}`", clause.text),
                  "Give it one with `at (x, y)`. The others are turned as their wires need.");
  }
  instance.placement = std::move(placement);
}

}  // namespace isqs::language
