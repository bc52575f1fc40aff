#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "language/parser.hpp"
#include "language/solids_syntax.hpp"

namespace isqs::language {
namespace {

using Kind = Solid::Kind;

struct Form {
  std::string_view keyword;
  Kind kind;
  int points = 0;
  std::string_view rest;
};

constexpr auto kForms = std::to_array<Form>({
    {"box", Kind::kBox, 2, "[0, 0, 0], [1, 1, 1]"},
    {"sphere", Kind::kSphere, 1, "[0, 0, 1] radius 5 cm"},
    {"cylinder", Kind::kCylinder, 2, "[0, 0, 0], [0, 0, 1] radius 5 cm"},
    {"capsule", Kind::kCapsule, 2, "[0, 0, 0], [0, 0, 1] radius 5 cm"},
    {"cone", Kind::kCone, 2, "[0, 0, 0], [0, 0, 1] radius 5 cm"},
    {"spray", Kind::kSpray, 2, "[0, 0, 1], [0, 0, 0] radius 5 cm"},
    {"caption", Kind::kCaption, 1},
    {"move", Kind::kMove, 1},
    {"aim", Kind::kAim, 1},
    {"turn", Kind::kTurn},
    {"spin", Kind::kSpin},
    {"if", Kind::kIf},
    {"of", Kind::kOf},
    {"for", Kind::kFor},
    {"draw", Kind::kDraw},
});

const Form& parse_keyword(Cursor& cursor) {
  const auto* const form = std::ranges::find(kForms, cursor.peek().text, &Form::keyword);
  if (form != kForms.end()) {
    cursor.advance();
    return *form;
  }
  if (cursor.peek().kind == Token::Kind::kInvalid) throw Mistake();
  Spelling spelling(cursor.peek().text);
  for (const Form& known : kForms) spelling.offer(known.keyword);
  throw Mistake(cursor.here(), fmt::format("no solid begins with `{}`", excerpt(cursor.here())),
                spelling.advice("The shapes are `box`, `sphere`, `cylinder`, `capsule`, `cone` and `spray`."));
}

int parse_axis(Cursor& cursor) {
  if (cursor.take("x")) return 0;
  if (cursor.take("y")) return 1;
  if (!cursor.take("z")) cursor.fail_expecting("`x`, `y` or `z`");
  return 2;
}

SolidSyntax parse_solid(Cursor& cursor) {
  const Form& form = parse_keyword(cursor);
  const Kind kind = form.kind;
  const auto example = [&] { return fmt::format("Write, for example, `{} {}`.", form.keyword, form.rest); };
  SolidSyntax solid{.kind = kind};
  for (int point = 0; point < form.points; ++point) {
    if (point > 0) cursor.expect(",", example());
    solid.points.push_back(parse_expression(cursor));
  }
  if (kind > Kind::kBox && kind < Kind::kCaption) {
    cursor.expect("radius", example());
    solid.amount = parse_optional(cursor);
  }
  if (kind < Kind::kCaption && cursor.take("colour")) solid.colour = parse_optional(cursor);
  if (kind == Kind::kTurn || kind == Kind::kSpin) {
    solid.amount = parse_optional(cursor);
    if (cursor.take("about")) solid.axis = parse_axis(cursor);
  }
  if (kind == Kind::kIf || kind == Kind::kOf) solid.subject = parse_optional(cursor);
  if (kind == Kind::kFor) solid.subject = std::make_unique<const Term>(parse_loop(cursor));
  if (kind == Kind::kDraw) solid.base = cursor.expect_name("a base");
  if (kind > Kind::kCaption && kind != Kind::kDraw) solid.solids = parse_solids(cursor);
  if (kind != Kind::kIf || !cursor.take_on_any_line("else")) return solid;
  const auto level = cursor.deeper();
  if (cursor.at("if")) {
    solid.otherwise.push_back(parse_solid(cursor));
  } else {
    solid.otherwise = parse_solids(cursor);
  }
  return solid;
}

}  // namespace

std::vector<SolidSyntax> parse_solids(Cursor& cursor) {
  std::vector<SolidSyntax> solids;
  cursor.items([&] { solids.push_back(parse_solid(cursor)); });
  return solids;
}

}  // namespace isqs::language
