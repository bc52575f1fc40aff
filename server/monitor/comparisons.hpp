#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "monitor/formula.hpp"
#include "world/evaluator.hpp"

// Takes a condition apart into the comparisons that decide it, through `let`s, functions and aggregates.
namespace isqs::monitoring {

/// Where an expression stands. Arguments may move, so the way into each function is kept in place of their values.
struct Site {
  struct Step {
    const Expression* call = nullptr;  ///< Null to bind a local.
    int local = 0;
    double value = 0;
  };

  Frame frame;
  std::vector<Step> steps;
  std::uint64_t key = 0;  ///< Tells it from other sites.
};

/// Two numbers that are compared; or a condition that cannot be taken apart, whose difference is 1 or -1.
struct Comparison {
  const Expression* source = nullptr;
  Site site;
  int element = 0;
  Operator op = Operator::kGreater;
  bool measured = false;  ///< Its difference counts towards the margin.
  std::uint64_t key = 0;  ///< The same each time that the condition is taken apart.

  /// The left side less the right. It is good until the world next settles, unless it is `piecewise`.
  CellGraph cells;
  Term difference;
  double size = 0;         ///< Of the two sides, for their rounding.
  bool piecewise = false;  ///< It has comparisons of its own inside, and is worked out anew for each time.

  bool moves() const { return piecewise || !difference.is_number(); }
};

struct Condition {
  struct Part {
    enum class Kind : std::uint8_t { kComparison, kNot, kAll, kAny };

    Kind kind = Kind::kAll;
    int comparison = 0;
    std::vector<Part> parts;  ///< All of none is true, and any of none is false.
  };

  Part whole;
  std::vector<Comparison> comparisons;
};

/// `positive` tells whether its being true helps the property. What names something that is missing is false.
Condition take_apart(const World& world, const Expression& condition, bool positive);

/// The difference at a time, or NaN. `inner` gets those of the comparisons inside it.
double difference_at(const World& world, const Comparison& comparison, double time,
                     std::vector<double>* inner = nullptr);

/// The types of what a formula measures, wherever the world is.
std::vector<const Type*> measured_types(const Formula& formula);

}  // namespace isqs::monitoring
