#include "session/verify_messages.hpp"

#include "actions/commands.hpp"
#include "procedure/report.hpp"
#include "session/messages.hpp"
#include "session/procedure_messages.hpp"
#include "verify/report.hpp"

namespace isqs {
namespace {

static_assert(static_cast<int>(PropertyReport::Result::kUndecided) + 1 == v1::VerifyAnswer::UNDECIDED);
static_assert(static_cast<int>(Mishap::Kind::kTooLong) + 1 == v1::VerifyAnswer::Mishap::TOO_LONG);

void write_counterexample(const Counterexample& example, const Simulation& simulation, v1::Counterexample& message) {
  for (const Settings* settings : {&example.given, &example.found}) {
    for (const auto& [name, value] : *settings) (*message.mutable_settings())[name] = value;
  }
  for (const auto& [name, value] : example.found) message.add_found(name);
  message.set_seed(example.seed);
  message.set_tolerance(example.tolerance);
  message.set_script(example.script);
  message.set_until(example.until);
  for (const WhyAnswer& why : example.why) *message.add_why() = to_message(Answer(why), simulation).why().effect();
}

void write_report(const PropertyReport& report, const Simulation& simulation, v1::VerifyAnswer::Report& message) {
  *message.mutable_property() = to_message(report.status);
  const bool was_run =
      report.result == PropertyReport::Result::kViolated || report.result == PropertyReport::Result::kHeld;
  if (!was_run) message.mutable_property()->clear_state();
  message.set_result(static_cast<v1::VerifyAnswer::Result>(static_cast<int>(report.result) + 1));
  message.set_closest(report.closest);
  message.set_open_runs(report.open_runs);
  message.set_no_proof(report.no_proof);
  message.set_safe_before(report.safe_before);
  if (!report.counterexample) return;
  write_counterexample(*report.counterexample, simulation, *message.mutable_counterexample());
  message.mutable_counterexample()->set_file(script_file(report));
}

Result<v1::Answer> analyse_from_now(const Simulation& simulation, const v1::ProcedureQuestion& question,
                                    const Inquiry& inquiry) {
  // The answer tells of faults, hazards and steps, whoever may see them.
  if (!sees_everything(inquiry.role)) return not_allowed(inquiry.role, "analyse a procedure");
  const Result<procedure::Analysis> analysis = procedure::analyse(simulation, from_message(question), inquiry);
  if (!analysis) return analysis.error();
  v1::Answer whole;
  whole.set_text(in_english(*analysis));
  whole.set_time(simulation.time());
  *whole.mutable_procedure() = to_message(*analysis);
  return whole;
}

}  // namespace

v1::Answer to_message(const VerifyAnswer& answer, const Simulation& simulation) {
  v1::Answer whole;
  whole.set_text(in_english(answer));
  whole.set_time(simulation.time());
  v1::VerifyAnswer& message = *whole.mutable_verify();
  for (const PropertyReport& report : answer.reports) write_report(report, simulation, *message.add_reports());
  if (answer.until) message.set_until(*answer.until);
  message.set_runs(answer.runs);
  for (const Mishap& mishap : answer.mishaps) {
    v1::VerifyAnswer::Mishap& added = *message.add_mishaps();
    added.set_kind(static_cast<v1::VerifyAnswer::Mishap::Kind>(static_cast<int>(mishap.kind) + 1));
    added.set_runs(mishap.runs);
    added.set_example(mishap.example);
    added.set_time(mishap.time);
    added.set_message(mishap.message);
  }
  message.set_needs_end(answer.needs_end);
  message.set_complete(answer.complete);
  return whole;
}

Result<v1::Answer> answer_to(const Simulation& simulation, const v1::CognitiveAction::Verify& question,
                             const Inquiry& inquiry, const QuestionLimits& limits) {
  if (const Result<void> allowed = may_ask(inquiry.role, "verify"); !allowed) return allowed.error();
  if (question.has_procedure()) return analyse_from_now(simulation, question.procedure(), inquiry);
  Verification task{.program = simulation.program(),
                    .options = *simulation.commands().options,
                    .until = question.has_until() ? std::optional(question.until()) : std::nullopt,
                    .properties = {question.properties().begin(), question.properties().end()},
                    .varied = {question.vary().begin(), question.vary().end()},
                    .timing = question.timing(),
                    .faults = {question.faults().begin(), question.faults().end()},
                    .most_faults = question.most_faults() == 0 ? 1 : question.most_faults(),
                    .runs = question.runs(),
                    .proof_seconds = question.search_only() ? 0 : kShareOfProver * limits.seconds};
  if (limits.bytes > 0) task.megabytes = std::max<std::size_t>(limits.bytes >> 20U, 1);
  if (question.has_script()) {
    const auto script = check_statements(task.program, {"script", question.script()}, {}, inquiry.role);
    if (!script) return script.error();
    task.script = *script;
  }
  const Result<VerifyAnswer> answer = verify(task, inquiry);
  if (!answer) return answer.error();
  return to_message(*answer, simulation);
}

Result<v1::Answer> answer_to(const Simulation& simulation, const Question& question, const Inquiry& inquiry,
                             const QuestionLimits& limits) {
  if (question.kind != Question::Kind::kVerify) {
    const Result<Answer> answered = answer(simulation, question, inquiry);
    if (!answered) return answered.error();
    return to_message(*answered, simulation);
  }
  v1::CognitiveAction::Verify typed;
  if (!question.subject.empty()) typed.add_properties(question.subject);
  append(typed.mutable_vary(), question.varied);
  if (question.until) typed.set_until(*question.until);
  if (question.with_faults) typed.add_faults("all");
  if (!question.alternatives.empty()) typed.set_script(question.alternatives.front());
  return answer_to(simulation, typed, inquiry, limits);
}

}  // namespace isqs
