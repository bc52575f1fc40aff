#include <fmt/core.h>

#include <numbers>

#include "easel.hpp"

namespace isqs::schematic {
namespace {

using doctest::Approx;
using Kind = Solid::Kind;

Form form_of(const Drawing& drawing, const std::string& part) {
  for (const Form& form : drawing.scene) {
    if (std::ranges::count(form.parts, part) > 0) return form;
  }
  return {};
}

std::vector<Kind> kinds_of(const Form& form) {
  std::vector<Kind> kinds;
  kinds.reserve(form.castings.size());
  for (const Casting& casting : form.castings) kinds.push_back(casting.kind);
  return kinds;
}

/// What a client makes of a measure.
double value_of(const Measure& measure, const Bench& bench, const std::string& part, bool vectors = false) {
  double value = measure.constant;
  for (const Measure::Term& term : measure.terms) {
    const std::string element = vectors ? "[" + std::to_string(term.element + 1) + "]" : "";
    const std::string read = term.mode.empty() ? fmt::format("{}.{}{}", part, term.variable, element)
                                               : fmt::format("{} is {}", part, term.mode);
    value += term.factor * std::clamp(bench[read], term.low, term.high);
  }
  return value;
}

std::string mistake_in(const std::string& solids) {
  const Result<Model> model = load_model_text({"bad.isq", R"(
    part Other { solids { sphere 0 radius 1 } }
    part Bare { }
    part Lamp extends Bare {
      input at: m[3] = 0
      input level = 0
      input count: Int = 0
      discrete tint = "#ffffff"
      solids { )" + solids + " }\n}\nscenario S { lamp: Lamp }"});
  return model ? "" : model.error().message;
}

TEST_CASE("solids follow sums of multiples of variables") {
  Easel easel(R"(
    part Mast {
      parameter height = 4 m
      input foot: m[3] = [1 m, 2 m, 0 m]
      input lean: 1[3] = [0.6, 0, 0.8]
      input level = 30 L
      solids {
        capsule foot, foot + height * lean - [0 m, 0 m, foot[2] / 2] radius height / 80 colour "#102030"
        turn -clamp(level, 0, 40 L) / 40 L * 90 deg about y { box [0, 0, 0], [1, 2, 3] }
        move level / 10 L * [0, 1, 2] { caption 0 }
      }
    }
    scenario S { mast: Mast }
  )");
  const Form form = form_of(easel.drawing(), "mast");
  REQUIRE(kinds_of(form) == std::vector{Kind::kCapsule, Kind::kTurn, Kind::kBox, Kind::kMove, Kind::kCaption});
  const Casting& pole = form.castings[0];
  CHECK(pole.colour == "#102030");
  CHECK(pole.amount.value_or(Measure{}) == Measure{0.05});
  CHECK(value_of(pole.points[1][0], easel, "mast", true) == Approx(1 + 4 * 0.6));
  CHECK(value_of(pole.points[1][2], easel, "mast", true) == Approx(4 * 0.8 - 1));
  CHECK(form.castings[2].points[1][1] == Measure{2});
  CHECK(value_of(form.castings[3].points[0][2], easel, "mast") == Approx(6));

  const Measure angle = form.castings[1].amount.value_or(Measure{});
  CHECK(form.castings[1].axis == 1);
  CHECK(form.castings[1].extent == 1);
  CHECK(value_of(angle, easel, "mast") == Approx(-0.75 * std::numbers::pi / 2));
  easel.run("mast.level := 100 L");
  CHECK(value_of(angle, easel, "mast") == Approx(-std::numbers::pi / 2));
}

TEST_CASE("solids show one branch of an `if` at a time, also at its bound") {
  Easel easel(R"(
    part Lamp {
      input level = 0
      mode Dark { when level > 5 -> Lit }
      mode Lit { }
      solids {
        if level >= 2 { sphere 0 radius 1 } else { box 0, [1, 1, 1] }
        if self is Lit { cone 0, [0, 0, 1] radius 1 }
      }
    }
    scenario S { lamp: Lamp }
  )");
  const Form form = form_of(easel.drawing(), "lamp");
  const auto shown_at = [&](const std::string& level) {
    easel.run("lamp.level := " + level);
    std::vector<Kind> shown;
    for (std::size_t i = 0; i < form.castings.size(); i += 2) {
      if (value_of(form.castings[i].conditions.at(0), easel, "lamp") > 0) shown.push_back(form.castings[i + 1].kind);
    }
    return shown;
  };
  CHECK(shown_at("1.999") == std::vector{Kind::kBox});
  CHECK(shown_at("2") == std::vector{Kind::kSphere});
  CHECK(shown_at("6") == std::vector{Kind::kSphere, Kind::kCone});
}

TEST_CASE("solids are inherited apart from symbols, and parts that look alike share them") {
  Easel easel(R"(
    part Bird {
      parameter wings: Int = 2
      input at: m[3] = 0
      solids { move at { for i in 1..wings { sphere [0, i, 0] radius 1 cm } } }
    }
    part Drawn { symbol { circle (0, 0) radius 5 } }
    part Gull extends Bird, Drawn { }
    part Hen extends Bird { solids { draw Bird; caption at } }
    scenario S {
      for i in 1..200 { gull[i]: Gull(at = [i * 1 m, 0 m, 0 m]) }
      hen: Hen(wings = 1)
    }
  )");
  easel.run("add late: Gull");
  const Drawing drawing = easel.drawing();
  CHECK(drawing.scene.size() == 2);
  CHECK(form_of(drawing, "late").parts.size() == 201);
  CHECK(kinds_of(form_of(drawing, "gull[7]")) == std::vector{Kind::kMove, Kind::kSphere, Kind::kSphere});
  CHECK(symbol_of(drawing, "gull[1]").shapes.size() == 1);
  CHECK(kinds_of(form_of(drawing, "hen")) == std::vector{Kind::kMove, Kind::kSphere, Kind::kCaption});
  CHECK(!symbol_of(drawing, "hen").shapes.empty());
}

TEST_CASE("solids tell a role nothing that it does not see") {
  Easel easel(R"(
    part Crate { solids { box 0, [1, 1, 1] } }
    part Safe {
      input dial = 0 deg
      input secret = 1 m
      discrete key: Crate = none
      mode Shut { }
      solids {
        turn dial { cone 0, [1, 0, 0] radius 1 }
        sphere 0 radius secret
        move [secret, 0 m, 0 m] { box 0, [1, 1, 1] }
        if secret > 0 { box 0, [1, 1, 1] } else { box 0, [2, 2, 2] }
        if self is Shut { box 0, [1, 1, 1] }
        turn secret / 1 m { capsule 0, [1, 0, 0] radius 1 }
        of key { cylinder 0, [1, 0, 0] radius 1 }
      }
    }
    scenario S {
      crate: Crate
      safe: Safe(key = crate)
      role thief { sees safe.dial }
    }
  )");
  easel.run("add hoard: Crate");
  const Drawing whole = easel.drawing();
  CHECK(form_of(whole, "safe").castings.size() == 15);
  CHECK(form_of(whole, "safe").castings.at(13).part == "crate");
  CHECK(form_of(whole, "crate").parts == std::vector<std::string>{"crate", "hoard"});

  const Drawing seen = easel.drawing("thief");
  const Form safe = form_of(seen, "safe");
  REQUIRE(kinds_of(safe) == std::vector{Kind::kTurn, Kind::kCone, Kind::kTurn, Kind::kCapsule, Kind::kCylinder});
  CHECK(safe.castings[0].amount.value_or(Measure{}).terms.at(0).variable == "dial");
  CHECK(!safe.castings[2].amount);
  CHECK(form_of(seen, "crate").parts == std::vector<std::string>{"crate"});
}

TEST_CASE("solids that cannot be worked out are left out, and loops are bounded") {
  Easel easel(R"(
    part Odd {
      parameter none_at_all = 0
      parameter paint = "red"
      input at: m[3] = 0
      solids {
        sphere at / none_at_all radius 1
        sphere 0 radius at[none_at_all + 4]
        box 0, [1, 1, 1] colour paint
        for i in 1..1e9 { caption 0 }
      }
    }
    scenario S { odd: Odd }
  )");
  const Form form = form_of(easel.drawing(), "odd");
  CHECK(form.castings.at(0).kind == Kind::kBox);
  CHECK(is_colour(form.castings.at(0).colour));
  CHECK(form.castings.size() <= 5000);
}

TEST_CASE("solids with a mistake say what it is") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"spere at radius 1", "sphere"},
      {"sphere at", "radius"},
      {"box at", "box [0, 0, 0], [1, 1, 1]"},
      {"sphere [1, 2] radius 1", "a point must be"},
      {"sphere at radius 1 s", "a radius must be"},
      {"sphere at radius level * level", "cannot follow `level * level`"},
      {"sphere at radius 2 * sin(level)", "cannot follow `sin(level)`"},
      {"sphere at radius at[count]", "cannot follow `at[count]`"},
      {R"(sphere at radius 1 colour "red")", "is not a colour"},
      {"sphere at radius 1 colour tint", "cannot change"},
      {"turn 90 { }", "Write `90 deg`"},
      {"turn 90 deg about w { }", "`x`, `y` or `z`"},
      {"spin level { }", "the rate of a `spin`"},
      {"of level { }", "name of a part"},
      {"for i in 1..count { }", "fixed whole numbers"},
      {"draw Other", "not a base"},
      {"draw Lamp", "not a base"},
      {"draw Bare", "no solids"},
      {"}\nsolids {", "already has `solids`"},
  };
  CHECK(mistake_in("sphere at radius level").empty());
  for (const auto& bad : cases) {
    const std::string message = mistake_in(bad.first);
    CHECK_MESSAGE(has(message, bad.second), bad.first, ": ", message);
  }
}

}  // namespace
}  // namespace isqs::schematic
