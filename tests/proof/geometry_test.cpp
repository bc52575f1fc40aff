#include <doctest/doctest.h>

#include <random>

#include "proof/polyhedron.hpp"
#include "proof/smt.hpp"
#include "proof/z3.hpp"

namespace isqs::proof {
namespace {

std::string answers_to(const std::string& commands) {
  return *ask_z3(commands, 1000, [] { return false; });
}

TEST_CASE("a fraction is exact at any size") {
  CHECK(Rational::meant_by(0.1).text() == "1/10");
  CHECK(Rational::meant_by(-1000.0 / 3600).text() == "-5/18");
  CHECK(Rational::meant_by(1.25e-20).text() == "1/80000000000000000000");
  CHECK(Rational::meant_by(3.141592653589793).to_double() == 3.141592653589793);
  Rational power = 1;
  for (int i = 0; i < 100; ++i) power = power * -3 / 2;
  CHECK(power.text() == "515377520732011331036461129765621272702107522001/1267650600228229401496703205376");
  CHECK((-power).floor().text() == "-406561177535215238");
  CHECK(power + 1 > power);
  CHECK((power + 1) - power == 1);
}

TEST_CASE("random polyhedra have the points and shadows that Z3 finds") {
  std::mt19937 random(1);
  const auto form = [&] {
    Form sum = static_cast<int>(random() % 7) - 2;
    for (int variable = 0; variable < 4; ++variable)
      sum.add(Form::variable(variable), static_cast<int>(random() % 5) - 2);
    return sum;
  };
  Writer writer;
  std::string questions;
  std::string expected;
  for (int trial = 0; trial < 40; ++trial) {
    Polyhedron polyhedron;
    std::vector<Constraint> faces;
    for (int i = 0; i < 9; ++i) {
      faces.push_back({form(), static_cast<Constraint::Sense>(i == 5 ? 2 : random() % 2)});
      const bool allowed = polyhedron.allows(faces.back());
      questions += refutation_of(writer.conjunction(faces));
      expected += allowed ? "sat\n" : "unsat\n";
      allowed ? polyhedron.add(faces.back()) : faces.pop_back();
    }
    const Point centre = polyhedron.centre();
    for (const Constraint& face : faces) CHECK(face.allows(face.form.at(centre)));
    const Polyhedron shadow = polyhedron.image({{0, Form::variable(0)}, {1, Form::variable(1)}});
    questions += "(push)(assert (distinct " + writer.conjunction(shadow.constraints()) +
                 " (exists ((v2 Real)(v3 Real)) " + writer.conjunction(faces) +
                 ")))(check-sat-using (then qe smt))(pop)";
    expected += "unsat\n";
  }
  CHECK(answers_to(writer.declarations() + questions) == expected);
}

TEST_CASE("Z3 finds the flaw in a step that leaves its goal, or that was cut short wrongly") {
  Outlook outlook{.tick = [] {}};
  const Form x = Form::variable(0);
  Polyhedron positive;
  positive.add(above(x, 0));
  const auto check = [&](const Constraint& start, const Constraint& goal) {
    Writer writer;
    Ways ways;
    Path(outlook, positive).each_way([&](Path& path) {
      const bool stays = path.holds(above(x, 0)) && !path.holds(above(x, 5));
      ways.add(path, stays ? writer.text(goal) : "");
    });
    const std::string formula = "(and " + writer.text(start) + " " + ways.flaw(writer) + ")";
    return answers_to(writer.declarations() + refutation_of(formula));
  };
  CHECK(check(above(x, 0), at_least(5, x)) == "unsat\n");
  CHECK(check(above(x, 0), above(5, x)) == "sat\n");
  CHECK(check(at_least(x, 0), at_least(5, x)) == "sat\n");
}

}  // namespace
}  // namespace isqs::proof
