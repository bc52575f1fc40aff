#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "actions/simulation.hpp"

namespace isqs::procedure {

/// A place in `Outline::steps`.
using StepId = int;
constexpr StepId kNoStep = -1;
using Sequence = std::vector<StepId>;

/// A statement of a procedure, as text that means the same wherever it is put in a script.
struct Step {
  enum class Kind : std::uint8_t {
    kDeed,
    kWait,
    kAside,     ///< What is no work, and is never varied: a `requires`, a `score`.
    kSequence,  ///< An action that has been opened, a block, an `if`, a `try`.
    kLoop,
    kParallel,
  };

  struct Branch {
    std::string opening;  ///< What stands before its brace: `else`.
    std::string words;    ///< Likewise in English.
    Sequence steps;
  };

  Kind kind = Kind::kDeed;
  std::string number;  ///< `2.1`. An aside has none, nor has a block that only holds steps together.
  std::string code;    ///< All of a simple statement; the head of any other.
  std::string words;   ///< An instruction, with no capital or full stop. Empty for what has no number, as a rule.
  std::string note;    ///< From the doc comment of the action that it calls.
  std::string actor;
  std::string actor_words;
  std::string guard;  ///< The condition of an `if` that holds nothing else.
  std::string guard_words;
  std::string wrapper;  ///< `together` or `race`, around all its branches.
  std::vector<Branch> branches;
  bool routine = false;  ///< It has a `return` or a `uses`, and so must be written as an action.
  int position = 0;      ///< Of the step of `Outline::top` that it is, or is in.
};

/// A procedure as numbered steps, with the actions that it calls opened and their arguments filled in.
struct Outline {
  std::string title;
  std::string summary;
  std::vector<std::string> conditions;  ///< Sentences, from `requires`, `purpose` and `agent`.
  std::vector<std::string> results;     ///< Clauses, from `ensures` and `purpose`.
  std::vector<Step> steps;
  Sequence top;
  Sequence numbered;                ///< In the order of their numbers.
  std::vector<Sequence> stretches;  ///< Steps that their author put in one block.
};

/// How far an outline goes into what the procedure calls.
enum class Depth : std::uint8_t {
  kNested,  ///< Into each action that is made of steps, and each turn of a loop that is known beforehand.
  kOwn,     ///< Only into the action that is the procedure.
  kNone,
};

/// `statements` that are one call stand for that action. `actor` is the path of whoever acts, or empty.
Outline outline_of(const Block& statements, const Simulation& start, const std::string& actor, Depth depth);

/// On one line, with its condition and actor.
std::string statement_of(const Step& step);
/// Likewise in English, with no capital or full stop.
std::string instruction_of(const Step& step);

}  // namespace isqs::procedure
