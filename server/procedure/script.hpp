#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "procedure/outline.hpp"

namespace isqs::procedure {

/// One way to get a procedure wrong.
struct Mistake {
  enum class Kind : std::uint8_t { kNone, kLeftOut, kSwapped, kEarly, kLate };

  Kind kind = Kind::kNone;
  Sequence steps;             ///< One; or two that are swapped; or a stretch that is left out.
  StepId previous = kNoStep;  ///< What an early step does not wait for.
  double pause = 0;           ///< Before a late step; or between the start of `previous` and that of an early one.
  double seconds = 0;         ///< How early or late that makes it.
};

/// `left out`, `swapped`, `early` or `late`; empty for none.
std::string_view kind_name(Mistake::Kind kind);

/// What is emitted around each numbered step of a marked script, with the step's id after it.
constexpr std::string_view kBeginMark = "isqs_step_begins_";
constexpr std::string_view kEndMark = "isqs_step_ends_";

struct ScriptOptions {
  int from = 0;  ///< Positions in `Outline::top`.
  int to = std::numeric_limits<int>::max();
  bool marked = false;
  StepId halt_after = kNoStep;  ///< It waits for ever once this step is done.
  bool survives = false;        ///< A failure ends the steps, and not the script.
  double longest = 0;           ///< Unless it is 0, the steps are broken off after this time.
};

/// The statements that carry out an outline, with a mistake in them or none.
std::string script_of(const Outline& outline, const Mistake& mistake, const ScriptOptions& options = {});

}  // namespace isqs::procedure
