#include "world/choices.hpp"

#include <set>

#include "bench.hpp"

namespace isqs {
namespace {

using doctest::Approx;

constexpr const char* kRelay = R"(
  var x = 0 m
  discrete left = -1 s
  mode Rising {
    der(x) = 1 m/s
    invariant x <= 3 m
    may when x >= 1 m -> Resting { left := time }
  }
  mode Resting { der(x) = 0 }
)";

std::string mistake_in(const std::string& body) {
  const Result<Model> model = load_model_text({"bench.isq", "scenario S {\n" + body + "\n}"});
  REQUIRE(!model);
  return model.error().message;
}

TEST_CASE("open choice: a range is drawn from the seed, within its ends") {
  const std::string model = "parameter k = 2..3 m\ndiscrete n: Int = 1..3\nlet twice = 2 * k";
  std::set<double> lengths;
  std::set<double> counts;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Bench bench(model, {.seed = seed});
    CHECK((bench["k"] >= 2 && bench["k"] <= 3));
    CHECK(bench["twice"] == 2 * bench["k"]);
    CHECK(Bench(model, {.seed = seed})["k"] == bench["k"]);
    lengths.insert(bench["k"]);
    counts.insert(bench["n"]);
  }
  CHECK(lengths.size() == 30);
  CHECK(counts == std::set<double>{1, 2, 3});
}

TEST_CASE("open choice: settings fix its turns, by value or by share") {
  Bench bench("mode A { after 1..3 s -> B }\nmode B { after 1 s -> A }",
              {.settings = {{"@A.after", "1.5, 100 %"}, {"@wait", "25%"}}});
  bench.run("wait 6..10 s");
  CHECK(bench.time() == 7);
  CHECK(bench.events(EventKind::kMode, "B").at(0).time == 1.5);
  CHECK(bench.events(EventKind::kMode, "B").at(1).time == 5.5);
}

TEST_CASE("open choice: a fixed value outside the range is refused") {
  Bench bench("", {.settings = {{"@wait", "11"}}});
  CHECK(bench.attempt("wait 6..10 s")->message.find("from 6 to 10, not 11") != std::string::npos);
  CHECK(!choices_of({{"@wait", "soon"}}, false));
}

TEST_CASE("open choice: a transition may wait, but not past its invariant") {
  for (const auto& [pause, left] : {std::pair{"0", 1.0}, {"0.5", 1.5}, {"7", 3.0}, {"never", 3.0}}) {
    Bench bench(kRelay, {.settings = {{"@Rising.may", pause}}});
    bench.run("wait 10 s");
    CHECK(bench["left"] == Approx(left));
  }
}

TEST_CASE("open choice: a transition's pause begins again when its condition returns") {
  Bench bench("input on = true\nmode A { may when on -> B }\nmode B {}", {.settings = {{"@A.may", "2, 3"}}});
  bench.run("wait 1 s; on := false; wait 4 s; on := true; wait 5 s");
  CHECK(bench.events(EventKind::kMode, "B").at(0).time == 8);
}

TEST_CASE("open choice: a rate keeps within its range, and may change") {
  const std::string model = "for i in 1..2 {\nvar x[i] = 0 m\nder(x[i]) in -1..3 m/s\n}";
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Bench bench(model, {.seed = seed});
    bench.run("wait 10 s");
    CHECK((bench["x[1]"] >= -10 && bench["x[1]"] <= 30 && bench["x[1]"] != bench["x[2]"]));
  }
  Bench bench("var x = 0 m\nder(x) in -1..3 m/s", {.settings = {{"@x_pace", "1, 0"}, {"@x_pace.lasts", "2, never"}}});
  bench.run("wait 10 s");
  CHECK(bench["x"] == Approx(3 * 2 - 8));
}

TEST_CASE("open choice: recorded turns make the same run under another seed") {
  const std::string model = std::string(kRelay) + "var y = 0..1 m\nder(y) in 1..2 m/s\ndiscrete z = 0";
  const std::string script = "wait 4..5 s; choose { 1: z := random(); 2: z := 2 + (0..1) }";
  Bench first(model, {.seed = 1, .record_draws = true});
  first.run(script);
  for (const bool by_share : {false, true}) {
    Bench again(model, {.seed = 2, .settings = settings_for(draws_of(first.simulation().world()), by_share)});
    again.run(script);
    for (const char* name : {"time", "left", "y", "z"}) CHECK(again[name] == Approx(first[name]));
  }
}

TEST_CASE("open choice: mistakes say what to write") {
  CHECK(mistake_in("let k = 1..2").find("parameter delay = 1..2 s") != std::string::npos);
  CHECK(mistake_in("var x = 0\nder(x) = 1..2").find("der(x) in") != std::string::npos);
  CHECK(mistake_in("var x = 0\nx in 1..2").find("only a rate") != std::string::npos);
  CHECK(mistake_in("parameter k = 2..1").find("empty") != std::string::npos);
  CHECK(mistake_in("parameter k = 1 m..2 s").find("from a length") != std::string::npos);
  CHECK(mistake_in("mode A { may after 1 s -> A }").find("may when") != std::string::npos);
}

}  // namespace
}  // namespace isqs
