#include "session/procedure_messages.hpp"

namespace isqs {
namespace {

using namespace procedure;

void fill(v1::ProcedureAnswer::Finding& message, const Finding& finding, const Outline& outline) {
  message.set_mistake(std::string(kind_name(finding.mistake.kind)));
  for (const StepId id : finding.mistake.steps) message.add_steps(outline.steps[id].number);
  message.set_seconds(finding.mistake.seconds);
  for (const Defect& defect : finding.defects) message.add_faults(defect.setting());
  for (const Harm& harm : finding.harms) {
    v1::ProcedureAnswer::Harm& told = *message.add_harms();
    told.set_kind(std::string(kind_name(harm.kind)));
    told.set_name(harm.name);
    told.set_subject(harm.subject);
    told.set_time(harm.time);
  }
  message.set_script(finding.script);
}

}  // namespace

Request from_message(const v1::ProcedureQuestion& question) {
  Request request{.procedure = question.procedure(), .faults = {question.faults().begin(), question.faults().end()}};
  if (question.delay() != 0) request.delay = question.delay();
  return request;
}

v1::ProcedureAnswer to_message(const Analysis& analysis) {
  v1::ProcedureAnswer answer;
  const Outline& outline = analysis.outline;
  for (const StepId id : outline.numbered) {
    const Step& step = outline.steps[id];
    v1::ProcedureAnswer::Step& told = *answer.add_steps();
    told.set_number(step.number);
    told.set_statement(statement_of(step));
    told.set_instruction(instruction_of(step));
    for (const std::string& harm : analysis.guarded_by(id)) told.add_guards_against(harm);
    told.set_critical(told.guards_against_size() > 0);
    told.set_needed(analysis.lapses.contains(id));
    told.set_reached(analysis.reached[id]);
  }
  for (const Finding& finding : analysis.findings) fill(*answer.add_findings(), finding, outline);
  for (const Finding& weakness : analysis.weaknesses) fill(*answer.add_weaknesses(), weakness, outline);
  answer.set_failure(analysis.failure());
  for (const Defect& defect : analysis.defects) answer.add_faults(defect.setting());
  answer.set_runs(analysis.runs);
  answer.set_undecided_runs(analysis.undecided_runs);
  answer.set_complete(analysis.complete);
  return answer;
}

}  // namespace isqs
