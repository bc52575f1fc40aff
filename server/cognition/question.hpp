#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "language/error.hpp"

namespace isqs {

/// A question whose form is known. Its names have yet to be checked.
struct Question {
  enum class Kind : std::uint8_t {
    kState,
    kWhy,
    kWhyNot,
    kWhatIf,
    kNext,
    kHowTo,
    kDiagnose,
    kEquations,
    kHint,
    kVerify
  };

  Kind kind = Kind::kState;
  std::string subject;          ///< A path, an expression, a goal, or the readings of `diagnose`.
  std::optional<double> at;     ///< Of `state` and `why`.
  std::optional<double> since;  ///< Of `state`, which then gives episodes.
  bool in_full = false;         ///< Of `why` and `equations`.
  std::vector<std::string> alternatives;
  double duration = 0;
  std::vector<std::string> traced;  ///< Of `what if`.

  // Of `verify`, whose script is its one alternative, if it has one.
  std::vector<std::string> varied;
  bool with_faults = false;
  std::optional<double> until;
};

struct QuestionForm {
  Question::Kind kind;
  std::string_view words;  ///< With which it begins, and by which a role lists it.
  std::string_view usage;
};

inline constexpr std::array<QuestionForm, 10> kQuestionForms = {{
    {Question::Kind::kState, "state", "state [PART] [at TIME | since TIME]"},
    {Question::Kind::kWhy, "why", "why SUBJECT [at TIME] [in full]"},
    {Question::Kind::kWhyNot, "why not", "why not SUBJECT [at TIME] [in full]"},
    {Question::Kind::kWhatIf, "what if", "what if { STATEMENTS } [or { STATEMENTS }]... for TIME"},
    {Question::Kind::kNext, "next", "next"},
    {Question::Kind::kHowTo, "how to", "how to GOAL"},
    {Question::Kind::kDiagnose, "diagnose", "diagnose [{ SENSOR = VALUE; ... }]"},
    {Question::Kind::kEquations, "equations", "equations [PART] [in full]"},
    {Question::Kind::kHint, "hint", "hint"},
    {Question::Kind::kVerify, "verify",
     "verify [PROPERTY] [doing { STATEMENTS }] [varying { NAME = LO..HI; ... }] [with faults] [for TIME]"},
}};

constexpr const QuestionForm& form_of(Question::Kind kind) { return kQuestionForms[static_cast<std::size_t>(kind)]; }

/// Fails with `kInvalidArgument`.
Result<Question> parse_question(std::string_view text);

/// Whether text that is no expression is meant as a question, perhaps a misspelt one. No word is reserved, so
/// `next := 2` and `state is On` are not.
bool is_question(std::string_view text);

/// The kinds of question that a word suggests: its own, one that it is a misspelling of, or one for its meaning.
std::vector<Question::Kind> kinds_suggested_by(std::string_view word);

}  // namespace isqs
