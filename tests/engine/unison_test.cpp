#include <fmt/format.h>

#include <random>

#include "bench.hpp"
#include "world/world.hpp"

namespace isqs {
namespace {

/// Writes blocks that never fail, and whose values stay bounded.
class BlockWriter {
 public:
  explicit BlockWriter(unsigned seed) : random_(seed) {}

  std::string block(int depth) {
    std::string text;
    for (unsigned count = 1 + random_() % 3; count > 0; --count) text += statement(depth) + "\n";
    return text;
  }

 private:
  std::string statement(int depth) {
    return fill(one_of({"a := tanh(N)", "b := clamp(N, -1, 1)", "v := [tanh(N), sin(N)]", "v[2] := cos(N)", "flag := C",
                        "turns := turns + 1", "position := position + 0.1 * [sin(N), cos(N)]",
                        "{ let x = N; a := b; b := sin(x) }", "for k in 1..2 { v[k] := sin(k * N) }",
                        "friend := argmin(N for o in Ant within 1 of position if o != self)", "if C { B } else { B }",
                        "if C { B }", "if random() < 0.02 { emit rare; friend := none }"}),
                depth, true);
  }

  /// N stands for a number, C for a condition, B for a block, and O for a number of the part `o`.
  std::string fill(std::string_view form, int depth, bool may_draw) {
    std::string text;
    may_draw = may_draw && form.find(" for ") == std::string_view::npos;
    for (const char letter : form) {
      if (letter == 'B') {
        text += depth > 0 ? block(depth - 1) : "";
      } else if (letter == 'N' || letter == 'C' || letter == 'O') {
        text += "(" +
                fill(letter == 'N'   ? number(depth, may_draw)
                     : letter == 'C' ? condition()
                                     : of_other(),
                     depth - 1, may_draw) +
                ")";
      } else {
        text += letter;
      }
    }
    return text;
  }

  std::string_view number(int depth, bool may_draw) {
    if (depth <= 0 || random_() % 4 == 0) {
      return one_of({"a", "b", "v[1]", "v[1 + mod(turns, 2)]", "weight", "0.5", "mixed", "pre(a)", "nest.size",
                     "nest.crowd", "time / 1 s", may_draw ? "random()" : "2", "norm(v)",
                     "dot(cross([a, b, 1], [v[1], 2, b]), [1, 2, 3])"});
    }
    return one_of({"N + N",
                   "N * N",
                   "N - N / (2 + abs(N))",
                   "min(N, N, N)",
                   "if C then N else N",
                   "floor(N)",
                   "sign(N)",
                   "mod(N, 0.3)",
                   "atan2(N, 1)",
                   "table(N, [0, 1, 2], [1, -1, 3])",
                   "halved(N, 3)",
                   "sum(O for o in Ant within 1 of position)",
                   "sum(O for o in Ant within weight of position if o != self)",
                   "count(O > 0.3 for o in Ant within 1 of position)",
                   "max(O for o in Ant within 0.5 of self)",
                   "norm(sum(o.position - position for o in Ant within 1 of position if C))",
                   "sum(k * N for k in 1..mod(turns, 3))",
                   "sum(o.size for o in Hill)",
                   "if friend != none then friend.weight else 0",
                   "sum(count(true for q in Ant within 0.4 of o) for o in Ant within 0.4 of position)"});
  }

  std::string_view condition() {
    return one_of({"N < N", "N >= 0.2", "flag", "not flag and N > 0", "flag or N <= N", "turns == 2", "self is Idle",
                   "time > 0.2 s", "any(O > 0.9 for o in Ant within 1 of position)",
                   "all(O < 0.9 for o in Ant within 1 of position)"});
  }

  std::string_view of_other() { return one_of({"o.weight", "o.weight * N", "pre(o.b)", "o.a", "o.heft", "o.v[2]"}); }

  std::string_view one_of(std::initializer_list<const char*> texts) { return texts.begin()[random_() % texts.size()]; }

  std::mt19937 random_;
};

std::string colony(const std::string& block) {
  return fmt::format(R"(
    function halved(x: 1, times: Int): 1 = if times == 0 then x else halved(x / 2, times - 1)
    part Hill {{ parameter size = 2; let crowd = count(o.weight > 0.5 for o in Ant) / 10 }}
    part Ant {{
      parameter weight = 1
      discrete nest: Hill
      discrete position: 1[2]; discrete v: 1[2] = [0.1, 0.2]; discrete a = 0.3; discrete b = 0 in -1..1
      discrete turns: Int = 0; discrete flag = false; discrete friend: Ant = none
      let mixed = a * b + weight
      let heft = 2 * weight
      mode Idle {{ when flag -> Busy }}
      mode Busy {{ when not flag -> Idle }}
      every 0.1 s {{ {} }}
    }}
    part Soldier extends Ant {{ parameter rank = 1 }}
    scenario Colony {{
      hill[0]: Hill; hill[1]: Hill(size = 3)
      for i in 1..12 {{
        ant[i]: Ant(weight = random(), position = [3 * random(), 3 * random()], nest = hill[mod(i, 2)])
        soldier[i]: Soldier(weight = random(), position = [3 * random(), 3 * random()], nest = hill[0])
      }}
    }})",
                     block);
}

std::vector<double> values_in(Bench& bench) {
  const World& world = bench.simulation().world();
  std::vector<double> values;
  for (int cell = 0; cell < world.cells.size(); ++cell) {
    const Member* declaration = world.cells[cell].declaration;
    if (declaration != nullptr && declaration->kind == Member::Kind::kDiscrete)
      values.push_back(world.cells[cell].value());
  }
  return values;
}

bool went_side_by_side(Bench& bench) {
  const World& world = bench.simulation().world();
  for (int cell = 0; cell < world.cells.size(); ++cell) {
    if (world.cells[cell].has(Cell::kSampled)) return true;
  }
  return false;
}

TEST_CASE("random blocks give the same bits side by side as one part after another") {
  constexpr int kBlocks = 120;
  int side_by_side = 0;
  for (unsigned seed = 1; seed <= kBlocks; ++seed) {
    const std::string block = BlockWriter(seed).block(2);
    INFO(block);
    Bench together(colony(block), {.seed = seed});
    // Only the interpreter can assert.
    Bench alone(colony("assert true\n" + block), {.seed = seed});
    for (Bench* bench : {&together, &alone}) bench->run("wait 0.25 s; ant[2].weight := 0.7; remove ant[5]; wait 0.3 s");
    CHECK(values_in(together) == values_in(alone));
    CHECK(together.events().size() == alone.events().size());
    CHECK_FALSE(went_side_by_side(alone));
    side_by_side += went_side_by_side(together) ? 1 : 0;
  }
  CHECK(side_by_side > kBlocks / 2);
}

const std::string kClocks = R"(
part Clock {
  input period = 1 s
  input running = true
  discrete ticks: Int = 0 in 0..1000
  mode On { every period { ticks := ticks + 1 }; when not running -> Off }
  mode Off { when running -> On }
}
scenario Shop { for i in 1..300 { clock[i]: Clock } }
)";

TEST_CASE("parts that share a timer each keep their own time") {
  Bench bench(kClocks);
  bench.run("wait 2.5 s");
  CHECK(bench.simulation().world().timers.all().size() == 1);
  bench.run(R"(clock[1].period := 0.25 s; clock[2].period := 2 s; clock[3].running := false; remove clock[4]
               wait 2.25 s; clock[3].running := true; add clock[4]; add late: Clock; wait 5.35 s)");
  // A new period counts from the next tick, and a part that was away goes on where it was.
  CHECK(bench["clock[1].ticks"] == 3 + 28);
  CHECK(bench["clock[2].ticks"] == 3 + 3);
  CHECK(bench["clock[3].ticks"] == 2 + 5);
  CHECK(bench["clock[4].ticks"] == 7);
  CHECK(bench["late.ticks"] == 5);
  CHECK(bench["count(c.ticks == 10 for c in Clock)"] == 296);
}

TEST_CASE("a part that fails among many is named, and none of them has moved") {
  Bench bench(kClocks);
  const std::optional<Error> error = bench.attempt("clock[200].ticks := 998; wait 5 s");
  REQUIRE(error);
  CHECK(error->message.find("`clock[200].ticks` takes values from 0 to 1000") != std::string::npos);
  CHECK(bench.time() == 3);
  CHECK(bench["clock[1].ticks"] == 2);
}

TEST_CASE("each part sees what those before it have assigned") {
  Bench bench(R"(
    part Cell { discrete position = 0; discrete depth = 0
                every 1 s { depth := 1 + max(c.depth for c in Cell within 1 of position) } }
    scenario Row { for i in 1..200 { cell[i]: Cell(position = i) } })");
  bench.run("wait 1.5 s");
  CHECK(bench["cell[200].depth"] == 200);
}

TEST_CASE("rare turns come as often side by side, and a fork draws the same") {
  Bench bench(R"(
    part Atom { discrete roll = 0; every 1 s { roll := random(); if roll < 0.01 { emit decay } } }
    scenario Sample { for i in 1..500 { atom[i]: Atom } })");
  bench.run("wait 2.5 s");
  Bench fork = bench;
  for (Bench* one : {&bench, &fork}) one->run("wait 38 s");
  CHECK(values_in(bench) == values_in(fork));
  // Three and a half standard deviations of the binomial, and of the mean.
  CHECK(std::abs(bench.count(EventKind::kEmit) - 200) < 50);
  CHECK(std::fabs(bench["sum(a.roll for a in Atom) / 500"] - 0.5) < 0.045);
}

TEST_CASE("one block that goes over a crowd takes its instances side by side") {
  Bench bench(R"(
    part Seat { discrete position = 0 m }
    scenario Row {
      for i in 1..1000 { seat[i]: Seat(position = i * 1 m) }
      discrete mean = 0 m
      every 1 s { mean := sum(s.position for s in Seat) / 1000 + seat[1].position }
    })");
  bench.run("wait 1.5 s");
  CHECK(bench["mean"] == 501.5);
  CHECK(went_side_by_side(bench));
  bench.run("remove seat[1]; add seat[1]: Seat(position = 1001 m); wait 1 s");
  CHECK(bench["mean"] == 1502.5);
}

TEST_CASE("sampled blocks drive the equations of their parts") {
  Bench bench(R"(
    part Cart { var position: m; discrete speed = 0 m/s; der(position) = speed
                every 1 s { speed := sum(c.position - position for c in Cart within 100 m of position) / 10 s } }
    scenario Track { for i in 1..5 { cart[i]: Cart(position = i * 1 m) } })");
  bench.run("wait 4 s");
  // Each second after the first halves the distance to the middle.
  CHECK(bench["cart[1].position"] == doctest::Approx(3 - 2.0 / 8));
  CHECK(went_side_by_side(bench));
}

}  // namespace
}  // namespace isqs
