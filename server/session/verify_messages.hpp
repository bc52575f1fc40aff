#pragma once

#include "isqs/v1/question.pb.h"
#include "session/answer_messages.hpp"
#include "verify/verify.hpp"

namespace isqs {

/// Of the time that a verification may take. The rest is for the search.
constexpr double kShareOfProver = 0.6;

/// What a question may spend.
struct QuestionLimits {
  double seconds = 30;
  std::uint64_t bytes = 0;  ///< 0 for the usual.
};

v1::Answer to_message(const VerifyAnswer& answer, const Simulation& simulation);

/// Verifies the scenario of `simulation` from its start, with the settings that it had then.
Result<v1::Answer> answer_to(const Simulation& simulation, const v1::CognitiveAction::Verify& question,
                             const Inquiry& inquiry, const QuestionLimits& limits = {});
/// Any question, with `verify` among them.
Result<v1::Answer> answer_to(const Simulation& simulation, const Question& question, const Inquiry& inquiry,
                             const QuestionLimits& limits = {});

}  // namespace isqs
