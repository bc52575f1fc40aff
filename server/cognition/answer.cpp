#include "cognition/answer.hpp"

#include <fmt/format.h>

#include "actions/sight.hpp"
#include "cognition/nearest.hpp"

namespace isqs {
namespace {

using Kind = Question::Kind;

template <class T>
Result<Answer> as_answer(Result<T> result) {
  if (!result) return result.error();
  return Answer(std::move(*result));
}

Error with_nearest(Error error, const Simulation& simulation, std::string_view text, const Role* role) {
  std::vector<std::string> nearest = nearest_questions(simulation, text, role);
  std::erase_if(nearest, [&](const std::string& question) {
    return question == text || error.message.find('`' + question + '`') != std::string::npos;
  });
  if (nearest.empty()) return error;
  if (!error.message.ends_with('\n')) error.message += '\n';
  error.message += fmt::format("You can ask:\n  {}", fmt::join(nearest, "\n  "));
  return error;
}

Result<Answer> answer_state(const Simulation& simulation, const Question& question, const Inquiry& inquiry) {
  if (question.at && question.since) {
    return Error{Reason::kInvalidArgument, "`state` is asked at a time or since one, but not both"};
  }
  if (question.since) return as_answer(episodes_of(simulation, question.subject, *question.since, inquiry));
  Result<Simulation> then = question.at ? simulation.rewound(*question.at, inquiry.should_stop) : simulation;
  if (!then) return then.error();
  // Trends need a step, which would otherwise be taken anew for each variable.
  then->horizon();
  return as_answer(state_of(*then, question.subject, inquiry.role));
}

Result<Answer> dispatch(const Simulation& simulation, const Question& question, const Inquiry& inquiry) {
  switch (question.kind) {
    case Kind::kState:
      return answer_state(simulation, question, inquiry);
    case Kind::kWhy:
    case Kind::kWhyNot:
      return as_answer(
          why(simulation, question.subject, {question.kind == Kind::kWhyNot, question.at, question.in_full}, inquiry));
    case Kind::kWhatIf:
      return as_answer(what_if(simulation, question.alternatives, question.duration, inquiry, question.traced));
    case Kind::kNext:
      return as_answer(next_change(simulation, inquiry));
    case Kind::kHowTo:
      return as_answer(how_to(simulation, question.subject, inquiry));
    case Kind::kDiagnose:
      return as_answer(diagnose(simulation, question.subject, inquiry));
    case Kind::kHint:
      return as_answer(hint(simulation, inquiry));
    case Kind::kVerify:
      return Error{Reason::kInternal, "`verify` is answered by the verifier, which builds on the other questions"};
    case Kind::kEquations:
      break;
  }
  return as_answer(equations_of(simulation, question.subject, question.in_full, inquiry.role));
}

}  // namespace

Result<Question> admit_question(const Simulation& simulation, std::string_view question, const Role* role) {
  Result<Question> parsed = parse_question(question);
  if (!parsed) return with_nearest(parsed.error(), simulation, question, role);
  if (const Result<void> allowed = may_ask(role, form_of(parsed->kind).words); !allowed) {
    return with_nearest(allowed.error(), simulation, question, role);
  }
  return parsed;
}

Result<Answer> answer(const Simulation& simulation, std::string_view question, const Inquiry& inquiry) {
  const Result<Question> admitted = admit_question(simulation, question, inquiry.role);
  if (!admitted) return admitted.error();
  return answer(simulation, *admitted, inquiry);
}

Result<Answer> answer(const Simulation& simulation, const Question& question, const Inquiry& inquiry) {
  const std::string_view words = form_of(question.kind).words;
  if (const Result<void> allowed = may_ask(inquiry.role, words); !allowed) return allowed.error();
  Result<Answer> answered = dispatch(simulation, question, inquiry);
  if (answered || question.kind == Kind::kWhatIf || question.kind == Kind::kDiagnose) return answered;
  const Reason reason = answered.error().reason;
  if (reason != Reason::kUnknownName && reason != Reason::kInvalidStatement && reason != Reason::kInvalidArgument) {
    return answered;
  }
  return with_nearest(answered.error(), simulation, fmt::format("{} {}", words, question.subject), inquiry.role);
}

std::string in_english(const Answer& answer) {
  return std::visit([](const auto& kind) { return in_english(kind); }, answer);
}

}  // namespace isqs
