#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "language/expression.hpp"

namespace isqs {

struct Action;
struct Placement;
struct Statement;
using Block = std::vector<Statement>;

/// A checked statement. An operand in brackets is null when the text leaves it out, but keeps its place.
struct Statement {
  enum class Kind : std::uint8_t {
    kAssign,         ///< operands: target (a `kMember`, or a `kElement` of one), value.
    kConnect,        ///< operands: two or more ports.
    kDisconnect,     ///< operands: a port or a part.
    kReconnect,      ///< operands: a port or a part.
    kAdd,            ///< A new part `name` of `definition` in the scenario, with `arguments` and label `text`.
    kRestore,        ///< `add pump`. operands: the part.
    kRemove,         ///< operands: the part.
    kTell,           ///< operands: a `kFact`.
    kRetract,        ///< operands: a `kFact`.
    kEmit,           ///< `text` is the event's name.
    kScore,          ///< operands: the points. `text` is the reason.
    kFinish,         ///< operands: whether it is passed. `text` is the reason.
    kWait,           ///< operands: duration.
    kWaitUntil,      ///< operands: condition, [within].
    kRamp,           ///< operands: target, value, duration.
    kHold,           ///< operands: target, value, condition, [within].
    kCall,           ///< `action` on operands, defaults filled in. Its value goes to `local` unless that is -1.
    kStart,          ///< `action` on operands, defaults filled in.
    kBlock,          ///< blocks: the body.
    kTogether,       ///< blocks: one for each branch.
    kRace,           ///< blocks: one for each branch.
    kChoose,         ///< operands: the weights. blocks: one for each.
    kIf,             ///< operands: condition. blocks: then, else (perhaps empty). `prepare` becomes one.
    kWhile,          ///< operands: condition. blocks: the body.
    kFor,            ///< `iteration`. blocks: the body.
    kLet,            ///< operands: the value of `local`.
    kReturn,         ///< operands: [value].
    kTry,            ///< blocks: body, else, finally (perhaps empty). `catches` tells whether `else` is there.
    kFail,           ///< `text` says why.
    kAssert,         ///< operands: condition. `text` says why it failed. `requires` and `ensures` become one.
    kAtomic,         ///< blocks: the body.
    kAs,             ///< operands: the part that acts. blocks: the body.
    kUses,           ///< operands: a resource (a `kMember`).
    kOrder,          ///< operands: the agent, the priority. blocks: the work.
    kStandingOrder,  ///< Likewise. Its work is to watch its condition, and to give the order that `recurs`.
    kEach,           ///< `iteration`. blocks: what runs side by side for each instance, for as long as that is present.
    kDismiss,        ///< operands: the agent.
    kTakeOver,       ///< operands: the agent.
    kAgent,          ///< Fails unless the actor is a `definition`.
    kTeach,          ///< Adds `action` to the vocabulary.
  };

  Kind kind = Kind::kBlock;
  Location location;
  std::vector<ExpressionPtr> operands;
  std::vector<Block> blocks;
  std::string text;
  int local = -1;
  bool catches = false;
  bool explained = false;  ///< `text` is in the author's own words.
  bool recurs = false;     ///< The order is dropped while it is in the queue already, about the same `local`.
  Iteration iteration;
  const Action* action = nullptr;
  Name name;
  const Definition* definition = nullptr;
  std::vector<Argument> arguments;
  std::shared_ptr<const Placement> placement;  ///< Of a `kAdd`, if it has one.
};

}  // namespace isqs
