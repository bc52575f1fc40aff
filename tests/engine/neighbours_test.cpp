#include <fmt/format.h>

#include <random>

#include "bench.hpp"
#include "world/grid.hpp"

namespace isqs {
namespace {

TEST_CASE("a grid finds what a look at every point finds") {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> share(-1, 1);
  for (int round = 0; round < 60; ++round) {
    // Some are on a lattice, and so exactly as far as the radius. Some are flat, and some have a far straggler.
    const auto coordinate = [&] { return round % 2 == 0 ? 0.1 * std::round(10 * share(random)) : share(random); };
    std::vector<Point3> points(1 + random() % 300);
    for (Point3& point : points) point = {coordinate(), coordinate(), round % 3 == 0 ? 0 : coordinate()};
    if (round % 5 == 0) points.push_back({1e12, -3e7, 5});
    if (round % 7 == 0) points.push_back({NAN, 0, 0});
    const Grid grid(points, spacing_for(std::pow(10, 2 * share(random) - 1)));
    for (const double radius : {0.0, 0.1, 0.3, 0.5, 4.0}) {
      const Point3 centre = radius == 0.3 ? Point3{1.2, 0, 0} : points[random() % points.size()];
      std::vector<int> near;
      for (int i = 0; i < std::ssize(points); ++i) {
        double square = 0;
        for (int axis = 0; axis < 3; ++axis)
          square += (points[i][axis] - centre[axis]) * (points[i][axis] - centre[axis]);
        if (std::sqrt(square) <= radius) near.push_back(i);
      }
      std::vector<int> found(points.size() + Grid::kSpare);
      found.resize(grid.find(centre, radius, found.data()));
      CHECK(found == near);
    }
  }
}

const std::string kPosts = R"(
part Post { discrete position: m[2]; discrete marked = false }
scenario Field {
  for i in 1..10 { for j in 1..10 { post[i][j]: Post(position = [i * 1 m, j * 1 m]) } }
  let near_middle = count(true for p in Post within 2 m of [5 m, 5 m])
  discrete order = 0
}
)";

TEST_CASE("`within` has the lattice points of a circle, with its edge") {
  Bench bench(kPosts);
  CHECK(bench["near_middle"] == 13);
  CHECK(bench["count(true for p in Post within 3 m of post[5][5])"] == 29);
  CHECK(bench["count(true for p in Post within 1 m of post[1][1] if p != post[1][1])"] == 2);
  CHECK(bench["count(true for p in Post within -1 m of post[1][1])"] == 0);
  bench.run("for p in Post within 1 m of post[2][2] { order := 10 * order + p.position[1] / 1 m }");
  CHECK(bench["order"] == 12223);
}

TEST_CASE("`within` follows what moves, comes, goes and is undone") {
  Bench bench(kPosts);
  CHECK(bench["near_middle"] == 13);
  bench.run("post[1][1].position := [5 m, 5.5 m]");
  CHECK(bench["near_middle"] == 14);
  bench.run("remove post[5][5]; add extra: Post(position = [4 m, 4.5 m]); add far: Post(position = [1e9 m, 0 m])");
  CHECK(bench["near_middle"] == 14);
  CHECK(bench.attempt("atomic { post[5][6].position := 0; assert near_middle != 13 }"));
  CHECK(bench["near_middle"] == 14);
  bench.run("atomic { for p in Post { p.position := [5 m, 5 m]; order := near_middle } }");
  CHECK(bench["order"] == 101);
}

TEST_CASE("a condition hears of an instance that passes through its vicinity") {
  Bench bench(R"(
    part Ship { var position = -10 m; parameter speed = 0 m/s; der(position) = speed }
    scenario Harbour {
      for i in 1..4 { ship[i]: Ship(speed = i * 5 m/s) }
      let close = count(true for s in Ship within 1 cm of 0 m)
      property clear: always close == 0
    })");
  bench.run("wait until close > 0");
  CHECK(bench.time() == doctest::Approx(9.99 / 20));
  bench.run("wait 2 s - time");
  CHECK(bench["close"] == 1);
  REQUIRE(bench.count(EventKind::kViolation) == 1);
  CHECK(bench.events(EventKind::kViolation).front().time == doctest::Approx(9.99 / 20));
}

TEST_CASE("a standing order may be about those that are near") {
  Bench bench(R"(
    part Cup { discrete position = 0 m; discrete full = false }
    part Waiter { discrete position = 0 m }
    scenario Bar { bob: Waiter; near: Cup(position = 1 m); far: Cup(position = 9 m) })");
  bench.run("order bob for c in Cup within 2 m of bob when not c.full { c.full := true }; wait 1 s");
  CHECK(bench["near.full and not far.full"] == 1);
  bench.run("bob.position := 8 m; wait 1 s");
  CHECK(bench["far.full"] == 1);
}

TEST_CASE("a `within` that makes no sense says why") {
  Bench bench("part Rock { }" + kPosts);
  const std::pair<const char*, const char*> cases[] = {
      {"for r in Rock within 1 m of 0 { }", "position"},
      {"for p in Post within 1 s of post[1][1] { }", "what follows `within` is a time"},
      {"for p in Post within 1 m of [1 s, 1 s] { }", "this measures a position"},
      {"for p in Post within 1 m { }", "of position"},
      {"for i in 1..3 within 1 m of 0 { }", "only a loop over a type"},
  };
  for (const auto& [statement, words] : cases) {
    const std::optional<Error> error = bench.attempt(statement);
    REQUIRE(error);
    CHECK_MESSAGE(error->message.find(words) != std::string::npos, error->message);
  }
}

}  // namespace
}  // namespace isqs
