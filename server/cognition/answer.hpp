#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "cognition/diagnose.hpp"
#include "cognition/episodes.hpp"
#include "cognition/equations.hpp"
#include "cognition/hint.hpp"
#include "cognition/how_to.hpp"
#include "cognition/next.hpp"
#include "cognition/question.hpp"
#include "cognition/state.hpp"
#include "cognition/what_if.hpp"
#include "cognition/why.hpp"

namespace isqs {

using Answer = std::variant<StateAnswer, EpisodesAnswer, WhyAnswer, WhatIfAnswer, NextAnswer, HowToAnswer,
                            DiagnoseAnswer, EquationsAnswer, HintAnswer>;

/// It refuses what the role may not ask. The error for a question that makes no sense ends with the nearest that do.
Result<Answer> answer(const Simulation& simulation, const Question& question, const Inquiry& inquiry);
Result<Answer> answer(const Simulation& simulation, std::string_view question, const Inquiry& inquiry);

/// The part of `answer` that needs no time to have passed: the form, and the role's right to ask.
Result<Question> admit_question(const Simulation& simulation, std::string_view question, const Role* role);

/// Lines of text, each ended by a line feed.
std::string in_english(const Answer& answer);

}  // namespace isqs
