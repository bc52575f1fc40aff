// How a session has questions answered: on a fork, by other threads, while it goes on.

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <stop_token>

#include "cognition/answer.hpp"
#include "session/all_cores.hpp"
#include "session/memory_meter.hpp"
#include "session/session.hpp"
#include "session/verify_messages.hpp"

namespace isqs {
namespace {

using Kind = Question::Kind;

google::protobuf::Duration usual_limit() {
  google::protobuf::Duration limit;
  limit.set_seconds(30);
  return limit;
}

Question question_of(const v1::CognitiveAction::State& state) {
  Question question{.kind = Kind::kState, .subject = state.path()};
  if (state.has_at()) question.at = state.at();
  if (state.has_since()) question.since = state.since();
  return question;
}

Question question_of(const v1::CognitiveAction::Why& why) {
  return {.kind = why.negated() ? Kind::kWhyNot : Kind::kWhy,
          .subject = why.subject(),
          .at = why.has_at() ? std::optional(why.at()) : std::nullopt,
          .in_full = why.in_full()};
}

Result<Question> question_of(const v1::CognitiveAction& action, const Simulation& simulation, const Role* role) {
  switch (action.kind_case()) {
    case v1::CognitiveAction::kQuestion:
      return admit_question(simulation, action.question(), role);
    case v1::CognitiveAction::kState:
      return question_of(action.state());
    case v1::CognitiveAction::kWhy:
      return question_of(action.why());
    case v1::CognitiveAction::kWhatIf:
      return Question{.kind = Kind::kWhatIf,
                      .alternatives = {action.what_if().alternatives().begin(), action.what_if().alternatives().end()},
                      .duration = action.what_if().duration(),
                      .traced = {action.what_if().traced().begin(), action.what_if().traced().end()}};
    case v1::CognitiveAction::kNext:
      return Question{.kind = Kind::kNext};
    case v1::CognitiveAction::kHowTo:
      return Question{.kind = Kind::kHowTo, .subject = action.how_to().goal()};
    case v1::CognitiveAction::kDiagnose:
      return Question{.kind = Kind::kDiagnose,
                      .subject = fmt::to_string(fmt::join(action.diagnose().readings(), "; "))};
    case v1::CognitiveAction::kEquations:
      return Question{
          .kind = Kind::kEquations, .subject = action.equations().path(), .in_full = action.equations().in_full()};
    case v1::CognitiveAction::kHint:
      return admit_question(simulation, "hint", role);
    case v1::CognitiveAction::kVerify:
      return Question{.kind = Kind::kVerify};
    case v1::CognitiveAction::KIND_NOT_SET:
      break;
  }
  return Error{Reason::kInvalidArgument, "the cognitive action holds no question"};
}

Result<v1::Answer> work_out(const Simulation& fork, const v1::CognitiveAction& action, const Inquiry& inquiry,
                            const QuestionLimits& limits) {
  const Result<Question> question = question_of(action, fork, inquiry.role);
  if (!question) return question.error();
  return action.has_verify() ? answer_to(fork, action.verify(), inquiry, limits)
                             : answer_to(fork, *question, inquiry, limits);
}

Result<v1::Answer> work_out_in_bounds(const Simulation& fork, const v1::CognitiveAction& action, const Inquiry& inquiry,
                                      const QuestionLimits& limits) {
  MemoryMeter meter(limits.bytes);
  try {
    const MemoryMeter::Scope counted(meter);
    Result<v1::Answer> answered = work_out(fork, action, meter.bound(inquiry), limits);
    if (!meter.exceeded()) return answered;
  } catch (const std::bad_alloc&) {
    if (!meter.exceeded()) throw;
  }
  return Error{Reason::kLimitExceeded,
               fmt::format("the question needs more than its memory_limit of {} bytes (at most the server's "
                           "--max-question-memory)",
                           limits.bytes)};
}

/// The fork is its own, so a fault in the answer need not end the session.
Result<v1::ActResponse> respond(const Simulation& fork, const v1::CognitiveAction& action, const Inquiry& inquiry,
                                const QuestionLimits& limits) {
  try {
    Result<v1::Answer> answered = work_out_in_bounds(fork, action, inquiry, limits);
    if (!answered && answered.error().reason == Reason::kCancelled) {
      return Error{Reason::kTimedOut, "the question's time limit passed before there was any answer"};
    }
    if (!answered) return answered.error();
    v1::ActResponse response;
    response.set_time(fork.time());
    *response.mutable_answer() = std::move(*answered);
    return response;
  } catch (const std::exception& fault) {
    spdlog::error("internal error in an answer: {}", fault.what());
    return Error{Reason::kInternal, "the question met an internal error, which the server has logged"};
  }
}

}  // namespace

Result<void> Session::begin_question(Ticket ticket, const v1::ActRequest& request,
                                     const Reply<v1::ActResponse>& reply) {
  const v1::CognitiveAction& action = request.cognitive();
  const auto limit = timeout_from("time_limit", true, action.has_time_limit() ? action.time_limit() : usual_limit());
  if (!limit) return limit.error();
  if (clock_.real_time()) pass_time();

  const std::stop_source stop;
  const auto close = [stop, reply](const Error& why) {
    stop.request_stop();
    reply(why);
  };
  open_call(ticket, {request.participant_id(), {.close = close}});
  const auto should_stop = [token = stop.get_token(), deadline = wall_time() + span_of(*limit)] {
    return token.stop_requested() || wall_time() >= deadline;
  };
  const Inquiry inquiry{
      .role = roster_.role(request.participant_id()), .should_stop = should_stop, .for_each = on_all_cores};
  const auto fork = std::make_shared<const Simulation>(world_->bare_copy());
  const QuestionLimits limits{std::chrono::duration<double>(span_of(*limit)).count(), action.memory_limit()};
  strand_.post_aside([weak = weak_from_this(), ticket, action, reply, stop, inquiry, fork, limits] {
    if (stop.stop_requested()) return;
    const auto response = std::make_shared<Result<v1::ActResponse>>(respond(*fork, action, inquiry, limits));
    const auto self = weak.lock();
    if (!self) return;
    self->strand_.post([self, ticket, reply, response] {
      if (!self->calls_.contains(ticket)) return;
      self->close_call(ticket);
      reply(std::move(*response));
      self->turn();
    });
  });
  return {};
}

}  // namespace isqs
