#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actions/simulation.hpp"
#include "cognition/inquiry.hpp"

namespace isqs {

/// One link in a chain of causes.
struct Cause {
  enum class Kind : std::uint8_t {
    kVariable,   ///< A variable, `let` or sensor has a value.
    kSetting,    ///< An input, fault, discrete or parameter has a value.
    kMode,       ///< A part is, or is not, in a mode.
    kProcess,    ///< A process or hazard is, was or is not active.
    kFact,       ///< A fact holds, or does not.
    kStructure,  ///< A part or port is, or is not, joined or present.
    kCondition,  ///< A condition holds, or does not.
    kEvent,      ///< Something was emitted, or a goal was met.
    kAction,     ///< Somebody did something.
    kLoop,       ///< Equations that hold together, so that none is the cause of another.
    kNote,       ///< What the answer leaves out, and how to ask for it.
  };

  Kind kind = Kind::kVariable;
  std::string subject;              ///< A path, a process with its participants, a fact, a condition, or a call.
  std::string text;                 ///< One sentence.
  double time = 0;                  ///< When it was so, or happened.
  Reading value;                    ///< Of a variable or setting; for a mode, its name.
  std::optional<double> influence;  ///< Its share, from -1 to 1, of the measured influences on its effect.
  std::string runner;               ///< Who did an action.
  std::vector<std::string> parts;   ///< Those of a loop; or those that an influence passes through.
  std::vector<Cause> causes;        ///< Strongest first.
};

/// The answer to `why` or `why not`.
struct WhyAnswer {
  double time = 0;
  Cause effect;
  bool complete = true;  ///< False if causes were left out for brevity, or for want of time.
};

struct WhyOptions {
  bool negated = false;      ///< `why not`.
  std::optional<double> at;  ///< A past time.
  bool in_full = false;      ///< More causes, and further back.
};

/// `subject` is an expression, or the name of a process, goal or emitted event.
Result<WhyAnswer> why(const Simulation& simulation, std::string_view subject, const WhyOptions& options,
                      const Inquiry& inquiry);

/// Lines of text, each ended by a line feed.
std::string in_english(const WhyAnswer& answer);

}  // namespace isqs
