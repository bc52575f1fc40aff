#include <doctest/doctest.h>

#include <cmath>
#include <complex>
#include <random>

#include "solver/elimination.hpp"
#include "solver/offsets.hpp"
#include "solver/sparse_lu.hpp"

namespace isqs {
namespace {

using doctest::Approx;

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

TEST_CASE("real and complex factors solve their systems, and a copy gives the same bits") {
  std::mt19937 random(4);
  std::uniform_real_distribution<double> number(-1, 1);
  constexpr int kSize = 60;
  // Mostly triangular, so that it falls into many blocks.
  std::vector<Position> positions;
  for (int i = 0; i < kSize; ++i) {
    positions.push_back({(7 * i) % kSize, i});
    for (int extra = 0; extra < 2; ++extra) {
      positions.push_back({(7 * i) % kSize, std::min<int>(kSize - 1, random() % (i + 3))});
    }
  }
  const auto pattern = make_pattern(kSize, positions);
  for (const bool complex : {false, true}) {
    SparseLu factors(pattern, complex);
    const int width = complex ? 2 : 1;
    const auto at = [&](const std::vector<double>& numbers, int i) {
      return std::complex(numbers[width * i], complex ? numbers[2 * i + 1] : 0);
    };
    for (int round = 0; round < 40; ++round) {
      if (round % 5 == 0) {
        for (double& value : factors.values()) value = 0.3 * number(random);
        for (int i = 0; i < kSize; ++i) factors.values()[width * pattern->entry_of_position()[3 * i]] += 2;
        REQUIRE(factors.factor());
      }
      std::vector<double> right_side(width * kSize);
      for (double& value : right_side) value = number(random);
      std::vector<double> x = right_side;
      std::vector<double> copied = right_side;
      SparseLu(factors).solve(copied.data());
      factors.solve(x.data());
      CHECK(x == copied);

      std::vector<std::complex<double>> product(kSize);
      for (int column = 0; column < kSize; ++column) {
        for (int i = pattern->column_starts()[column]; i < pattern->column_starts()[column + 1]; ++i) {
          product[pattern->rows()[i]] += at(factors.values(), i) * at(x, column);
        }
      }
      for (int row = 0; row < kSize; ++row) CHECK(std::abs(product[row] - at(right_side, row)) < 1e-12);
    }
  }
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
