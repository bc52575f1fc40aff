#pragma once

#include <cmath>
#include <cstdint>

namespace isqs {

/// What a node of a graph computes. Truth is 1 and falsehood 0.
enum class Op : std::uint8_t {
  // Leaves.
  kConstant,
  kTime,
  kKnown,
  kUnknown,
  // One operand.
  kNegate,
  kSqrt,
  kExp,
  kLog,
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kTanh,
  kAbs,
  kSign,
  kFloor,
  // Two operands.
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kPower,
  kAtan2,
  kMin,
  kMax,
  kLess,
  kLessEqual,
  kEqual,
  kChain,  ///< A product in which zero beats infinity, as the chain rule needs at `q * abs(q)^0.852`.
  kSide,   ///< The side of a watch, `a`; or while that is `kUndecided`, the side that the present values are on, `b`.
  // Three operands.
  kSelect,
};

/// No watch has this side.
constexpr double kUndecided = 0.5;

constexpr int arity(Op op) {
  if (op < Op::kNegate) return 0;
  if (op < Op::kAdd) return 1;
  return op == Op::kSelect ? 3 : 2;
}

/// The one definition of each operation, so that folding, reading and batches give the same bits.
[[gnu::always_inline]] inline double compute(Op op, double a, double b, double c) {
  switch (op) {
    case Op::kNegate:
      return -a;
    case Op::kSqrt:
      return std::sqrt(a);
    case Op::kExp:
      return std::exp(a);
    case Op::kLog:
      return std::log(a);
    case Op::kSin:
      return std::sin(a);
    case Op::kCos:
      return std::cos(a);
    case Op::kTan:
      return std::tan(a);
    case Op::kAsin:
      return std::asin(a);
    case Op::kAcos:
      return std::acos(a);
    case Op::kAtan:
      return std::atan(a);
    case Op::kTanh:
      return std::tanh(a);
    case Op::kAbs:
      return std::fabs(a);
    case Op::kSign:
      return (a > 0 ? 1.0 : 0.0) - (a < 0 ? 1.0 : 0.0);
    case Op::kFloor:
      return std::floor(a);
    case Op::kAdd:
      return a + b;
    case Op::kSubtract:
      return a - b;
    case Op::kMultiply:
      return a * b;
    case Op::kDivide:
      return a / b;
    case Op::kPower:
      return std::pow(a, b);
    case Op::kAtan2:
      return std::atan2(a, b);
    case Op::kMin:
      return b < a || std::isnan(b) ? b : a;
    case Op::kMax:
      return b > a || std::isnan(b) ? b : a;
    case Op::kLess:
      return a < b ? 1.0 : 0.0;
    case Op::kLessEqual:
      return a <= b ? 1.0 : 0.0;
    case Op::kEqual:
      return a == b ? 1.0 : 0.0;
    case Op::kChain:
      return a == 0 || b == 0 ? 0.0 : a * b;
    case Op::kSide:
      return a == kUndecided ? b : a;
    case Op::kSelect:
      return a != 0 ? b : c;
    default:
      return 0;
  }
}

}  // namespace isqs
