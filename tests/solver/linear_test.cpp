#include <doctest/doctest.h>

#include <cmath>
#include <complex>
#include <random>

#include "solver/elimination.hpp"
#include "solver/offsets.hpp"
#include "solver/stage_lu.hpp"
#include "solver/wide.hpp"

namespace isqs {
namespace {

using doctest::Approx;

constexpr double kRealShift = 1.5;
constexpr StageLu::Shift kComplexShift{1.1, 1.3};

struct Matrix {
  std::vector<Position> positions;
  std::vector<double> values;

  void add(int row, int column, double value) {
    positions.push_back({row, column});
    values.push_back(value);
  }
  void conduct(int a, int b, double conductance) {
    add(a, a, conductance);
    add(b, b, conductance);
    add(a, b, -conductance);
    add(b, a, -conductance);
  }
};

TEST_CASE("each floating network has one null vector, though conductances span nine decades") {
  std::mt19937 random(3);
  std::uniform_real_distribution<double> decades(-4.5, 4.5);
  constexpr int kNodes = 300;
  for (int networks = 1; networks <= 5; ++networks) {
    Matrix matrix;
    for (int node = networks; node < kNodes; ++node) {
      const int earlier = node - networks * (1 + static_cast<int>(random() % (node / networks)));
      matrix.conduct(node, earlier, std::pow(10, decades(random)));
      matrix.conduct(node, node - networks, std::pow(10, decades(random)));
    }
    const Pattern pattern(kNodes, matrix.positions);
    const Elimination elimination(pattern, matrix.values, kNodes, kNodes, {});
    REQUIRE(elimination.rank() == kNodes - networks);
    for (const auto& vectors : {elimination.left_null_vectors(), elimination.right_null_vectors()}) {
      for (const SparseVector& vector : vectors) {
        CHECK(std::ssize(vector) == kNodes / networks);
        for (const auto& [node, weight] : vector) CHECK(weight == Approx(vector.begin()->second).epsilon(1e-5));
      }
    }

    matrix.add(0, 0, 1e-3);
    const Pattern grounded(kNodes, matrix.positions);
    CHECK(Elimination(grounded, matrix.values, kNodes, kNodes, {}).rank() == kNodes - networks + 1);
  }
}

/// Solves for random right sides, and gives the sum of the residuals of the three systems.
double miss_of(const StageLu& factors, const Pattern& pattern, const std::vector<double>& a,
               const std::vector<double>& b, std::mt19937& random) {
  std::uniform_real_distribution<double> number(-1, 1);
  Quads right_sides(pattern.size());
  for (Quad& quad : right_sides) quad = Quad{number(random), number(random), number(random), number(random)};
  const Mixer as_they_are(
      [](int lane) { return std::array<double, 3>{lane == 0 ? 1.0 : 0, lane == 1 ? 1.0 : 0, lane == 2 ? 1.0 : 0}; },
      {0, 0, 0, 1});
  Quads x;
  factors.solve(right_sides, as_they_are, x);

  std::vector<Duo> real_sides;
  std::vector<Duo> real_x;
  for (const Quad& side : right_sides) real_sides.push_back(Duo{side[0], side[1]});
  factors.solve(real_sides, real_x);
  CHECK(std::ranges::equal(real_x, x, [](const Duo& a, const Quad& b) { return a[0] == b[0] && a[1] == b[1]; }));

  for (int column = 0; column < pattern.size(); ++column) {
    for (int i = pattern.column_starts()[column]; i < pattern.column_starts()[column + 1]; ++i) {
      const double real = a[i] + kRealShift * b[i];
      const std::complex product = (a[i] + std::complex(kComplexShift.real, kComplexShift.imaginary) * b[i]) *
                                   std::complex(x[column][2], x[column][3]);
      right_sides[pattern.rows()[i]] -= Quad{real * x[column][0], real * x[column][1], product.real(), product.imag()};
    }
  }
  double miss = 0;
  for (const Quad& quad : right_sides) miss += std::hypot(quad[0], quad[1]) + std::hypot(quad[2], quad[3]);
  return miss;
}

TEST_CASE("real and complex factors solve their systems side by side, and a copy gives the same bits") {
  std::mt19937 random(4);
  std::uniform_real_distribution<double> number(-1, 1);
  constexpr int kSize = 60;
  // With a short reach it is mostly triangular, and falls into many blocks.
  for (const int reach : {3, kSize}) {
    std::vector<Position> positions;
    for (int i = 0; i < kSize; ++i) {
      positions.push_back({(7 * i) % kSize, i});
      for (int extra = 0; extra < 2; ++extra) {
        positions.push_back({(7 * i) % kSize, std::min<int>(kSize - 1, random() % (i + reach))});
      }
    }
    const auto pattern = make_pattern(kSize, positions);
    StageLu factors(pattern);
    for (int round = 0; round < 8; ++round) {
      std::vector<double> a(pattern->entries());
      std::vector<double> b(pattern->entries());
      for (double& value : a) value = 0.3 * number(random);
      for (double& value : b) value = 0.1 * number(random);
      for (int i = 0; i < kSize; ++i) a[pattern->entry_of_position()[3 * i]] += 2;
      StageLu copy = factors;
      std::mt19937 alike = random;
      REQUIRE(factors.factor(a, b, kRealShift, kComplexShift));
      REQUIRE(copy.factor(a, b, kRealShift, kComplexShift));
      const double miss = miss_of(factors, *pattern, a, b, random);
      CHECK(miss < 1e-12);
      CHECK(miss_of(copy, *pattern, a, b, alike) == miss);
    }
  }
}

TEST_CASE("chains and rings with branches are solved in their odd-even order") {
  std::mt19937 random(6);
  for (const int size : {33, 100, 777}) {
    for (const int branches : {0, 1, 20}) {
      Matrix matrix;
      for (int node = 0; node < size; ++node) matrix.add(node, node, 1);
      for (int node = 1; node < size; ++node) matrix.conduct(node - 1, node, 1 + node % 3);
      for (int i = 0; i < branches; ++i) matrix.conduct(size - 1 - i, i * i % size, 2);
      const auto pattern = make_pattern(size, matrix.positions);
      std::vector<double> b(pattern->entries());
      for (std::size_t i = 0; i < matrix.values.size(); ++i) b[pattern->entry_of_position()[i]] += matrix.values[i];
      const std::vector<double> a(b.size());
      StageLu factors(pattern);
      REQUIRE(factors.factor(a, b, kRealShift, kComplexShift));
      CHECK(miss_of(factors, *pattern, a, b, random) < 1e-14 * size);
    }
  }
}

TEST_CASE("a pivot that has become tiny is given up, and a singular matrix is refused") {
  std::mt19937 random(5);
  const auto pattern = make_pattern(2, {{0, 0}, {1, 0}, {1, 1}, {0, 1}});
  const std::vector<double> none(4);
  StageLu factors(pattern);
  for (const std::vector<double>& a : {std::vector{3.0, 0.7, 2.0, 0.9}, {1e-13, 0.7, 1e-13, 0.9}, {3, 0, 2, 0}}) {
    REQUIRE(factors.factor(a, none, kRealShift, kComplexShift));
    CHECK(miss_of(factors, *pattern, a, none, random) < 1e-14);
  }
  CHECK(!factors.factor({1, 1, 1, 1}, none, kRealShift, kComplexShift));
}

TEST_CASE("the pendulum has Pryce's offsets") {
  // x'' + λ x = 0, y'' + λ y = g, x² + y² = L²
  const Signature pendulum{{0, 2, 4, 6}, {{0, 2}, {2, 0}, {1, 2}, {2, 0}, {0, 0}, {1, 0}}};
  const std::optional<Offsets> offsets = find_offsets(pendulum, 3);
  REQUIRE(offsets);
  CHECK(offsets->rows == std::vector{0, 0, 2});
  CHECK(offsets->columns == std::vector{2, 2, 0});
  CHECK(offsets->degrees_of_freedom() == 2);
}

TEST_CASE("two rows in one unknown have no offsets") { CHECK(!find_offsets({{0, 1, 2}, {{0, 1}, {0, 0}}}, 2)); }

}  // namespace
}  // namespace isqs
