#include "kernels/kernel.hpp"

#include <doctest/doctest.h>

#include <array>
#include <numeric>
#include <random>

#include "kernels/derivative.hpp"

namespace isqs {
namespace {

using doctest::Approx;

/// A smooth function of two unknowns, a known and time, built from every operation that has a slope.
NodeId random_expression(Graph& graph, std::mt19937& random, int depth) {
  if (depth == 0) {
    const std::array leaves{graph.unknown(0), graph.unknown(1), graph.known(0), graph.time(), graph.constant(0.75)};
    return leaves.at(random() % leaves.size());
  }
  const NodeId a = random_expression(graph, random, depth - 1);
  const NodeId b = random_expression(graph, random, depth - 1);
  const NodeId positive = graph.apply(Op::kAdd, graph.constant(1.5), graph.apply(Op::kSin, a));
  const NodeId small = graph.apply(Op::kMultiply, graph.constant(0.5), graph.apply(Op::kCos, b));
  const std::array choices{graph.apply(Op::kAdd, a, b),
                           graph.apply(Op::kSubtract, a, b),
                           graph.apply(Op::kMultiply, a, b),
                           graph.apply(Op::kDivide, b, positive),
                           graph.apply(Op::kPower, positive, small),
                           graph.apply(Op::kPower, positive, graph.constant(-1.25)),
                           graph.apply(Op::kSqrt, positive),
                           graph.apply(Op::kLog, positive),
                           graph.apply(Op::kExp, small),
                           graph.apply(Op::kTan, small),
                           graph.apply(Op::kAsin, small),
                           graph.apply(Op::kAcos, small),
                           graph.apply(Op::kAtan, a),
                           graph.apply(Op::kTanh, a),
                           graph.apply(Op::kAtan2, b, positive),
                           graph.apply(Op::kAbs, graph.apply(Op::kNegate, positive)),
                           graph.apply(Op::kMin, small, graph.apply(Op::kAdd, positive, positive)),
                           graph.apply(Op::kMax, small, graph.apply(Op::kAdd, positive, positive))};
  return choices.at(random() % choices.size());
}

TEST_CASE("derivatives agree with central differences") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    Graph graph;
    const NodeId root = random_expression(graph, random, 3);
    // The unknowns move as 0.3 + 2 t and -0.7 + t, and the first may be displaced.
    const auto at = [&](NodeId node, double time, double displaced = 0) {
      return graph.evaluate(node, [&](const Node& leaf) {
        if (leaf.op != Op::kUnknown) return leaf.op == Op::kTime ? time : 1.1;
        const double rate = leaf.a == 0 ? 2 : 1;
        return leaf.b == 1 ? rate : (leaf.a == 0 ? 0.3 + displaced : -0.7) + rate * time;
      });
    };
    const double h = 1e-6;
    CHECK(at(time_derivative(graph, root), 0.2) ==
          Approx((at(root, 0.2 + h) - at(root, 0.2 - h)) / (2 * h)).epsilon(1e-6));
    double partial = 0;
    const std::vector<Partial> gradient = gradients(graph, std::span(&root, 1)).front();
    for (const Partial& entry : gradient) {
      if (graph[entry.leaf].a == 0) partial = at(entry.value, 0.2);
    }
    CHECK(partial == Approx((at(root, 0.2, h) - at(root, 0.2, -h)) / (2 * h)).epsilon(1e-6));
  }
}

TEST_CASE("a batch gives the same bits as evaluating each instance alone") {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> number(-2, 2);
  for (const int count : {1, 3, 64, 65, 201}) {
    Graph graph;
    const std::vector outputs{random_expression(graph, random, 4), random_expression(graph, random, 2),
                              graph.constant(3)};
    std::vector<int> columns(2 * count);
    std::iota(columns.rbegin(), columns.rend(), 0);
    std::vector<double> values(2 * count);
    std::vector<double> knowns(count);
    for (double& value : values) value = number(random);
    for (double& known : knowns) known = number(random);
    std::vector<double> results(3 * count);
    Routine(graph, outputs)
        .store({count, columns.data(), knowns.data()}, {0.5, values.data(), 2 * count}, results.data());
    for (int i = 0; i < 3 * count; ++i) {
      const int lane = i % count;
      CHECK(results[i] == graph.evaluate(outputs[i / count], [&](const Node& leaf) {
        if (leaf.op == Op::kUnknown) return values[columns[leaf.a * count + lane]];
        return leaf.op == Op::kTime ? 0.5 : knowns[lane];
      }));
    }
  }
}

TEST_CASE("a power law through zero has a slope there") {
  Graph graph;
  const NodeId q = graph.unknown(0);
  const NodeId loss =
      graph.apply(Op::kMultiply, q, graph.apply(Op::kPower, graph.apply(Op::kAbs, q), graph.constant(0.852)));
  const NodeId slope = gradients(graph, std::span(&loss, 1)).front().front().value;
  CHECK(graph.evaluate(slope, [](const Node&) { return 0.0; }) == 0);
}

/// Two potentials, two flows and a voltage: v = pa - pb, ia + ib = 0, ia = g v.
Fragment conductor(UnknownKind voltage) {
  Fragment fragment{
      .unknowns = {UnknownKind::kPotential, UnknownKind::kPotential, UnknownKind::kFlow, UnknownKind::kFlow, voltage},
      .knowns = 1};
  Graph& graph = fragment.graph;
  const std::array x{graph.unknown(0), graph.unknown(1), graph.unknown(2), graph.unknown(3), graph.unknown(4)};
  fragment.equations = {graph.apply(Op::kSubtract, x[4], graph.apply(Op::kSubtract, x[0], x[1])),
                        graph.apply(Op::kAdd, x[2], x[3]),
                        graph.apply(Op::kSubtract, x[2], graph.apply(Op::kMultiply, graph.known(0), x[4]))};
  fragment.terms = {x[2], x[3]};
  return fragment;
}

TEST_CASE("explicit flows go straight into their junctions' sums") {
  const Kernel kernel(conductor(UnknownKind::kVariable));
  REQUIRE(kernel.columns() == 2);
  REQUIRE(kernel.rows() == 2);
  const std::array columns{0, 1};
  const std::array potentials{5.0, 2.0};
  const double conductance = 4;
  std::array<double, 2> flows{};
  kernel.layer(0).residuals.store({1, columns.data(), &conductance}, {0, potentials.data(), 2}, flows.data());
  CHECK(flows == std::array{12.0, -12.0});
}

TEST_CASE("a variable that is needed outside keeps its row") {
  const Kernel kernel(conductor(UnknownKind::kOwn));
  CHECK(kernel.columns() == 3);
  CHECK(kernel.rows() == 3);
}

TEST_CASE("equal fragments are compiled once") {
  KernelCache cache;
  CHECK(cache.compile(conductor(UnknownKind::kVariable)) == cache.compile(conductor(UnknownKind::kVariable)));
  CHECK(cache.compile(conductor(UnknownKind::kVariable)) != cache.compile(conductor(UnknownKind::kOwn)));
  CHECK(cache.size() == 2);
}

}  // namespace
}  // namespace isqs
