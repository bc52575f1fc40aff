#include "kernels/machine_code.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <random>
#include <thread>

#include "kernels/interpret.hpp"

namespace isqs {
namespace {

using Limits = std::numeric_limits<double>;

constexpr int kUnknowns = 11;
constexpr int kKnowns = 6;
constexpr int kOrders = 3;
constexpr int kColumns = 23;
constexpr int kRows = 9;
constexpr int kUnwanted = 4;

/// A random graph with its inputs. Many of the numbers are those that operations treat apart.
struct Sample {
  Sample(unsigned seed, int operations, int instances) : random(seed), count(instances) {
    std::vector<NodeId> nodes{graph.time(), graph.constant(0.75), graph.constant(-3), graph.constant(kUndecided)};
    for (int i = 0; i < kKnowns; ++i) nodes.push_back(graph.known(i));
    for (int i = 0; i < kUnknowns; ++i) nodes.push_back(graph.unknown(i, i % kOrders));
    constexpr int kFirst = static_cast<int>(Op::kNegate);
    constexpr int kOperations = static_cast<int>(Op::kSelect) + 1 - kFirst;
    for (int i = 0; i < operations; ++i) {
      const std::array operands{pick(nodes), pick(nodes), pick(nodes)};
      const auto op = static_cast<Op>(kFirst + (seed + i) % kOperations);
      nodes.push_back(graph.apply(op, operands[0], operands[1], operands[2]));
      if (i % 3 == 0) outputs.push_back(nodes.back());
    }
    outputs.push_back(pick(nodes));
    tape = record(graph, outputs);

    for (int i = 0; i < kUnknowns * count; ++i) columns.push_back(random() % kColumns);
    for (int i = 0; i < kKnowns * count; ++i) knowns.push_back(number());
    for (std::size_t i = 0; i < outputs.size() * count; ++i)
      rows.push_back(random() % (kRows + outputs.size() * count));
    for (int i = 0; i < kOrders * kColumns; ++i) quads.push_back(Quad{number(), number(), number(), number()});
    for (const Quad& quad : quads) values.push_back(quad[0]);
  }

  NodeId pick(const std::vector<NodeId>& nodes) { return nodes[random() % nodes.size()]; }
  double number() {
    constexpr std::array kSpecial{0.0,
                                  -0.0,
                                  1.0,
                                  -1.0,
                                  Limits::infinity(),
                                  -Limits::infinity(),
                                  kUndecided,
                                  Limits::max(),
                                  Limits::quiet_NaN(),
                                  Limits::denorm_min()};
    return random() % 3 == 0 ? kSpecial.at(random() % kSpecial.size()) : std::normal_distribution(0.0, 2.0)(random);
  }
  Lanes lanes() const { return {count, columns.data(), knowns.data()}; }
  Point point() const { return {0.3, values.data(), kColumns}; }
  Points points() const { return {{0.3, -0.0, 2, 1e9}, quads.data(), kColumns}; }

  std::mt19937 random;
  int count;
  Graph graph;
  std::vector<NodeId> outputs;
  Tape tape;
  std::vector<int> columns;
  std::vector<int> rows;
  std::vector<double> knowns;
  std::vector<double> values;
  Quads quads;
};

bool same(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) || (std::isnan(a) && std::isnan(b));
}

std::vector<double> flat(const Quads& quads) {
  std::vector<double> numbers;
  for (const Quad& quad : quads) numbers.insert(numbers.end(), {quad[0], quad[1], quad[2], quad[3]});
  return numbers;
}

/// Adding to -0 keeps the sign of a zero.
Quads empty_sums(const Sample& sample) { return Quads(kRows + sample.rows.size(), Quad{-0.0, -0.0, -0.0, -0.0}); }

template <class Check>
void for_each_sample(Check check) {
  unsigned seed = 0;
  for (const int operations : {1, 5, 40, 150, 1500}) {
    for (const int count : {1, 2, 3, 4, 5, 7, 16, 17, 66, 131}) {
      for (int repeat = 0; repeat <= 30 / operations; ++repeat) {
        CAPTURE(seed);
        check(Sample(seed++, operations, count));
      }
    }
  }
}

bool can_translate() { return MachineCode::translate({}, MachineCode::Form::kAccumulate) != nullptr; }

TEST_CASE("the interpreter gives each instance the bits of its own graph") {
  for_each_sample([](const Sample& sample) {
    std::vector<double> out(sample.rows.size());
    interpret(sample.tape, sample.lanes(), sample.point(), out.data());
    const int instance = sample.count - 1;
    for (std::size_t i = 0; i < sample.outputs.size(); ++i) {
      const double alone = sample.graph.evaluate(sample.outputs[i], [&](const Node& leaf) {
        if (leaf.op == Op::kTime) return sample.point().time;
        const int place = leaf.a * sample.count + instance;
        return leaf.op == Op::kKnown ? sample.knowns[place] : sample.values[leaf.b * kColumns + sample.columns[place]];
      });
      REQUIRE(same(out[i * sample.count + instance], alone));
    }
  });
}

TEST_CASE("each of four points gets the sums that it would get alone") {
  for_each_sample([](const Sample& sample) {
    Quads sums = empty_sums(sample);
    interpret(sample.tape, sample.lanes(), sample.points(), sample.rows.data(), kUnwanted, sums.data());
    for (int point = 0; point < 4; ++point) {
      std::vector<double> values;
      for (const Quad& quad : sample.quads) values.push_back(quad[point]);
      std::vector<double> alone(sums.size(), -0.0);
      interpret(sample.tape, sample.lanes(), {sample.points().times.at(point), values.data(), kColumns},
                sample.rows.data(), kUnwanted, alone.data());
      REQUIRE(std::ranges::equal(alone, sums, [&](double a, const Quad& b) { return same(a, b[point]); }));
      REQUIRE(same(alone[kUnwanted], -0.0));
    }
  });
}

#ifdef __x86_64__
TEST_CASE("a processor with AVX2 gets machine code") {
  CHECK(can_translate() == (__builtin_cpu_supports("avx2") != 0));
}
#endif

TEST_CASE("machine code stores the interpreter's bits") {
  if (!can_translate()) return;
  for_each_sample([](const Sample& sample) {
    if (sample.count < MachineCode::kFewestToStore) return;
    // The values past the end show that nothing is written there.
    std::vector<double> expected(sample.rows.size() + 4, 7);
    std::vector<double> actual = expected;
    interpret(sample.tape, sample.lanes(), sample.point(), expected.data());
    const auto code = MachineCode::translate(sample.tape, MachineCode::Form::kStore);
    REQUIRE(code);
    code->store(sample.lanes(), sample.point(), actual.data());
    REQUIRE(std::ranges::equal(actual, expected, same));
  });
}

TEST_CASE("machine code sums the interpreter's bits") {
  if (!can_translate()) return;
  for_each_sample([](const Sample& sample) {
    Quads expected = empty_sums(sample);
    Quads actual = expected;
    interpret(sample.tape, sample.lanes(), sample.points(), sample.rows.data(), kUnwanted, expected.data());
    const auto code = MachineCode::translate(sample.tape, MachineCode::Form::kAccumulate);
    REQUIRE(code);
    code->accumulate(sample.lanes(), sample.points(), sample.rows.data(), kUnwanted, actual.data());
    REQUIRE(std::ranges::equal(flat(actual), flat(expected), same));
  });
}

TEST_CASE("threads that share a routine get the same bits before and after it is translated") {
  const Sample sample(1, 40, 66);
  const Routine routine(sample.graph, sample.outputs);
  std::vector<double> expected(sample.rows.size());
  interpret(sample.tape, sample.lanes(), sample.point(), expected.data());
  std::array<int, 3> agreeing{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(agreeing.size());
    for (int& runs : agreeing) {
      threads.emplace_back([&] {
        std::vector<double> actual(expected.size());
        for (int run = 0; run < 200; ++run) {
          routine.store(sample.lanes(), sample.point(), actual.data());
          runs += std::ranges::equal(actual, expected, same) ? 1 : 0;
        }
      });
    }
  }
  CHECK(agreeing == std::array{200, 200, 200});
}

}  // namespace
}  // namespace isqs
