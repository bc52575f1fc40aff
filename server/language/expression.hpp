#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "language/source.hpp"

namespace isqs {

struct Definition;
struct Enumeration;
struct Function;
struct Member;
struct Relation;

/// Exponents of m, kg, s, A, K, mol and cd.
using Dimension = std::array<double, 7>;

/// The unit in which a value is shown to people: SI = shown * factor + offset.
struct Unit {
  std::string text;  ///< As declared; the SI unit where none was; empty for a pure number.
  double factor = 1;
  double offset = 0;
};

/// The size of `m[]`, a vector that is as long as the value that it is given.
constexpr int kOpenSize = -1;

struct Type {
  enum class Kind : std::uint8_t { kNumber, kInt, kBool, kText, kEnum, kPart, kPort, kProcess };

  Kind kind = Kind::kNumber;
  Dimension dimension{};
  bool any_dimension = false;  ///< `Real`, or the literal 0.
  bool has_real = false;       ///< `Real`, or a sum with a `Real` term. Any product of it fits any dimension.
  Unit unit;
  int size = 0;                              ///< Elements of a vector; 0 for a scalar; or `kOpenSize`.
  const Definition* definition = nullptr;    ///< Of a part, port or process. Null for `none` and `owner()`.
  const Enumeration* enumeration = nullptr;  ///< Of an enum, whose values count from 0.
  /// The types that a part may have, where there are several. `definition` is then their common base, or null.
  std::vector<const Definition*> candidates;
};

/// How freely a value changes. Each includes those before it.
enum class Variability : std::uint8_t {
  kConstant,
  kParameter,  ///< Decided by parameters, loop variables and which part is meant.
  kVarying,    ///< Also by time, inputs, discretes, modes, facts or structure.
  kSolved,     ///< Also by a `var`, a total or a port's value.
};

// clang-format off
enum class Operator : std::uint8_t {
  // On numbers. Add, subtract and negate also take vectors; multiply and divide, a vector and a scalar.
  kNegate, kAdd, kSubtract, kMultiply, kDivide, kPower,
  // Equal and not-equal take two of any type.
  kEqual, kNotEqual, kLess, kLessEqual, kGreater, kGreaterEqual,
  kNot, kAnd, kOr, kImplies,
  kIf,  ///< Condition, then, else.
  // Built-in functions, with their arguments in the language's order. Min and max take two or more.
  kDer, kPre, kNoEvent, kSqrt, kExp, kLog, kSin, kCos, kTan, kAsin, kAcos, kAtan, kTanh, kAbs, kSign,
  kMin, kMax, kFloor, kCeil, kAtan2, kClamp, kMod, kDot, kCross, kNorm, kTable, kRandom,
  kRising, kFalling, kSteady, kConnected, kOwner, kPresent, kLoose, kExposed, kSize,
  // Open choices, each with a `name`: a value from the first operand to the second; a time of any length, or never.
  kOpen, kPause,
  // Only in a property: the formula (two for until), then the two ends of the window, if it has one.
  kAlways, kEventually, kUntil,
};
// clang-format on

enum class Aggregate : std::uint8_t { kSum, kMin, kMax, kAny, kAll, kCount, kArgmin, kArgmax };

struct Expression;
using ExpressionPtr = std::shared_ptr<const Expression>;

/// `within radius of centre`. The test is made of the other three.
struct Vicinity {
  ExpressionPtr position;  ///< Of the loop's variable.
  ExpressionPtr centre;
  ExpressionPtr radius;
  ExpressionPtr test;
};

/// What a `for` runs over: the present instances of a part, connector or process, or whole numbers.
struct Iteration {
  int local = 0;
  const Definition* instances_of = nullptr;
  ExpressionPtr from;
  ExpressionPtr to;
  /// An aggregate's filter is this test, or this test `and` the filter as written, so it may go over all instances.
  std::shared_ptr<const Vicinity> vicinity;
};

/// A checked expression. Members are looked up by name as the world runs, since parts come and go.
///
/// Locals are numbered from 0 within one function, action, rule, script, part or process: first its
/// parameters or participants, then whatever `for`, `let`, `on` and aggregates bind. The statements of a
/// member's block go on from the numbers of the `for` members around it.
struct Expression {
  enum class Kind : std::uint8_t {
    kNumber,     ///< `number`, in SI. Also Bool (0 or 1), enum values and `pi`.
    kText,       ///< `name`.
    kNone,       ///< `none`.
    kTime,       ///< `time`.
    kScore,      ///< `score`.
    kActor,      ///< `actor`.
    kSelf,       ///< The part or process whose member this is; the scenario in scripts and in actions.
    kScenario,   ///< The scenario, as the holder of a part that an `add` statement names.
    kLocal,      ///< Local number `index`.
    kMember,     ///< Member `name` of `operands[0]` (a part, process or port), with indices `operands[1..]`.
    kVector,     ///< Elements `operands`.
    kElement,    ///< Element `operands[1]`, from 1, of the vector `operands[0]`.
    kOperator,   ///< `op` on `operands`.
    kCall,       ///< `function` on `operands`, defaults filled in. A `const` is a function of no arguments.
    kIs,         ///< `operands[0]` is in the mode `name`. `is not` is a `kNot` around it.
    kFact,       ///< `relation` holds of `operands`.
    kActive,     ///< An instance of `process` is active; with `operands`, one with those participants.
    kAggregate,  ///< `aggregate` of `operands[0]` over `iteration`, where `operands[1]`, if there is one, holds.
  };

  Kind kind = Kind::kNumber;
  Type type;
  Location location;
  std::vector<ExpressionPtr> operands;
  double number = 0;
  int index = 0;
  std::string name;
  Operator op = Operator::kAdd;
  Aggregate aggregate = Aggregate::kSum;
  Iteration iteration;
  const Function* function = nullptr;
  const Relation* relation = nullptr;
  const Definition* process = nullptr;
  Variability variability = Variability::kConstant;
  const Member* declaration = nullptr;  ///< Of a `kMember`: one of those that declare the name.
};

/// One step of a path, such as `node[i + 1]`. Indices are whole numbers or text.
struct Name {
  std::string word;
  std::vector<ExpressionPtr> indices;
};

/// `motor.on = true` in `pump: Pump(motor.on = true)`. The value and indices belong to the caller's scope.
struct Argument {
  std::vector<Name> path;
  ExpressionPtr value;
  Location location;
};

}  // namespace isqs
