#include "session/session.hpp"

#include <spdlog/spdlog.h>

#include <cmath>

#include "session/inspection.hpp"
#include "session/messages.hpp"
#include "session/schematic_messages.hpp"
#include "session/statement_text.hpp"
#include "session/submit.hpp"

namespace isqs {
namespace {

/// For a call that replies later, unless it is refused now.
template <class T>
Reply<Empty> refusals_to(const Reply<T>& reply) {
  return [reply](const Result<Empty>& begun) {
    if (!begun) reply(begun.error());
  };
}

}  // namespace

std::shared_ptr<Session> Session::start(const Surroundings& surroundings, v1::Session identity, JournalledWorld world,
                                        const v1::Clock& clock) {
  std::shared_ptr<Session> session(new Session(surroundings, std::move(identity), clock));
  session->take_world(std::move(world));
  session->report();
  session->strand_.post([session] { session->turn(); });
  return session;
}

Session::Session(const Surroundings& surroundings, v1::Session identity, const v1::Clock& clock)
    : identity_(std::move(identity)),
      store_(surroundings.store),
      tally_(surroundings.tally),
      strand_(surroundings.pool),
      clock_(clock, 0, wall_time()) {}

void Session::take_world(JournalledWorld world) {
  world_ = std::move(world);
  clock_.restart(world_->time(), wall_time());
  roster_ = Roster(*find_role(*world_->simulation().program(), identity_.role()));
  finished_ = world_->simulation().verdict().has_value();
}

Result<void> Session::admit(const std::string& participant, const Job& work) {
  if (!world_) return ended_;
  if (auto there = roster_.greet(participant, wall_time()); !there) return there;
  try {
    work();
    return {};
  } catch (const std::exception& fault) {
    crash(fault);
    return ended_;
  }
}

void Session::get(const std::string& participant, Reply<v1::Session> reply) {
  when_awake([this, participant, reply = std::move(reply)] {
    if (!world_ && ended_.reason == Reason::kShuttingDown) return reply(ended_);
    const Result<void> there = world_ ? roster_.greet(participant, wall_time()) : Result<void>{};
    reply(there ? Result<v1::Session>(summary(participant)) : there.error());
    if (world_ && !participant.empty()) turn();
  });
}

void Session::glance(Reply<v1::Session> reply) {
  strand_.post([self = shared_from_this(), reply = std::move(reply)] { reply(self->summary("")); });
}

void Session::fork(const std::string& participant, std::string id, Reply<Fork> reply) {
  submit(participant, std::move(reply), [this, participant, id = std::move(id)]() -> Result<Fork> {
    const Role* role = roster_.role(participant);
    Result<JournalledWorld> copy = world_->fork(id, role);
    if (!copy) return copy.error();
    return Fork{std::move(*copy), role};
  });
}

void Session::end(Error why, Reply<v1::Session> reply) {
  when_awake([this, why = std::move(why), reply = std::move(reply)] {
    const Result<void> closed = finish(why);
    reply(closed ? Result<v1::Session>(summary("")) : closed.error());
  });
}

void Session::join(const v1::JoinSessionRequest& request, const Admission& admission, Reply<v1::Participant> reply) {
  submit("", std::move(reply), [this, request, admission] { return enrol(request, admission); });
}

Result<v1::Participant> Session::enrol(const v1::JoinSessionRequest& request, const Admission& admission) {
  Result<v1::Participant> participant = roster_.join(request, admission, world_->simulation(), wall_time());
  if (!participant) return participant;
  if (participant->stepper()) clock_.seat(participant->id());
  ++comings_and_goings_;
  world_->add_news();
  spdlog::info("session {}: {} joined", identity_.id(), quote(participant->name()));
  if (!world_->stored()) return participant;
  // One who only wants to look can do so while the disk is full.
  const StoredParticipant stored{participant->id(),
                                 {participant->name(), participant->role(), participant->body()},
                                 participant->stepper(),
                                 span_of(participant->idle_timeout())};
  if (auto kept = store_.add_participant(identity_.id(), stored); !kept) {
    spdlog::error("session {}: {}", identity_.id(), kept.error().message);
  }
  return participant;
}

void Session::leave(const v1::LeaveSessionRequest& request, Reply<Empty> reply) {
  submit(request.participant_id(), std::move(reply), [this, request]() -> Result<Empty> {
    const v1::Participant* participant = roster_.find(request.participant_id());
    if (participant == nullptr) return Error{Reason::kInvalidArgument, "participant_id is missing"};
    if (auto left = dismiss(v1::Participant(*participant), request.keep_actions()); !left) return left.error();
    // A program that reads the database as soon as this client has left should find all that it did. The leaving
    // stands even if this fails, and a later turn tries again.
    static_cast<void>(save_now());
    return Empty{};
  });
}

void Session::act(const v1::ActRequest& request, Reply<v1::ActResponse> reply) {
  submit(request.participant_id(), std::move(reply), [this, request] {
    return first_answers_.once(request, name_of(roster_.role(request.participant_id())),
                               [&](const RequestMark& mark) { return perform(request, mark); });
  });
}

Result<v1::ActResponse> Session::perform(const v1::ActRequest& request, const RequestMark& mark) {
  if (clock_.real_time()) pass_time();
  const Role* role = roster_.role(request.participant_id());
  if (request.has_sensory()) return sense(world_->simulation(), request.sensory(), role);

  const Result<ActionId> id = start_action(request, mark);
  if (!id) return id.error();
  notice_instant();
  // All that came before has gone with its entry.
  save_due_ = kNever;
  return world_->answer(*id, role);
}

Result<ActionId> Session::start_action(const v1::ActRequest& request, const RequestMark& mark) {
  const std::string runner = roster_.runner(request.participant_id()) + (request.detached() ? kDetached : "");
  const Role* role = roster_.role(request.participant_id());
  if (request.operational().has_demonstrate()) return world_->start_demonstration({runner, role, mark});
  Result<std::string> text = Error{Reason::kInvalidArgument, "the request holds no action"};
  if (request.has_statements()) text = request.statements();
  if (request.has_instruction()) {
    text =
        english::understand(request.instruction(), world_->simulation(), role, discourses_[request.participant_id()]);
  }
  if (request.has_operational()) text = statement_text(world_->simulation(), request.operational(), role);
  if (request.has_structural()) text = statement_text(world_->simulation(), request.structural(), role);
  if (!text) return text.error();
  spdlog::debug("session {}: {} at {} s: {}", identity_.id(), quote(runner), world_->time(), quote(*text));
  return world_->start(*text, {runner, role, mark});
}

void Session::get_action(const v1::GetActionRequest& request, Reply<v1::Action> reply) {
  submit(request.participant_id(), std::move(reply),
         [this, request] { return world_->action(request.action_id(), roster_.role(request.participant_id())); });
}

void Session::cancel_action(const v1::CancelActionRequest& request, Reply<v1::Action> reply) {
  submit(request.participant_id(), std::move(reply), [this, request] { return cancel(request); });
}

Result<v1::Action> Session::cancel(const v1::CancelActionRequest& request) {
  if (clock_.real_time()) pass_time();
  const Role* role = roster_.role(request.participant_id());
  Result<v1::Action> action = world_->action(request.action_id(), role);
  if (!action || action->state() != v1::Action::RUNNING) return action;
  const std::string runner = roster_.runner(request.participant_id());
  // An order runs under its body's name, which anybody can join as.
  const std::optional<ActionInfo> info = world_->simulation().action(request.action_id());
  const bool for_another = info && info->ordered && action->runner() != body_of(role);
  const bool own =
      (!for_another && (action->runner() == runner || action->runner() == runner + kDetached)) ||
      (action->has_order() && (may_do(role, Statement::Kind::kOrder) || action->runner() == body_of(role)));
  if (!does_everything(role) && (!does_anything(role) || !own))
    return not_allowed(role, "cancel what somebody else runs");
  if (auto cancelled = world_->cancel(request.action_id()); !cancelled) return cancelled.error();
  notice_instant();
  return world_->action(request.action_id(), role);
}

void Session::set_clock(const v1::SetClockRequest& request, Reply<v1::Session> reply) {
  submit(request.participant_id(), std::move(reply), [this, request]() -> Result<v1::Session> {
    const Result<v1::Clock> clock = check_clock(request.clock(), false);
    if (!clock) return clock.error();
    if (clock_.real_time()) pass_time();
    clock_.set(*clock, world_->time(), wall_time());
    // A pause stands even if this fails.
    static_cast<void>(save_now());
    world_->add_news();
    return summary(request.participant_id());
  });
}

void Session::describe(const v1::DescribeRequest& request, Reply<v1::Description> reply) {
  submit(request.participant_id(), std::move(reply), [this, request] {
    return isqs::describe(world_->simulation(), roster_.role(request.participant_id()), request.brief());
  });
}

void Session::get_schematic(const v1::GetSchematicRequest& request, Reply<v1::Schematic> reply) {
  submit(request.participant_id(), std::move(reply), [this, request] {
    const Simulation& simulation = world_->simulation();
    if (!arrangement_) arrangement_ = schematic::lay_out(simulation);
    return to_message(
        schematic::draw(*arrangement_, simulation, roster_.role(request.participant_id()), request.palette()));
  });
}

void Session::save(Reply<Empty> reply) {
  submit("", std::move(reply), [this]() -> Result<Empty> {
    if (!world_->stored()) return Error{Reason::kInvalidArgument, "this session was made with recording disabled"};
    if (auto saved = save_now(); !saved) return saved.error();
    return Empty{};
  });
}

void Session::ask(Ticket ticket, const v1::ActRequest& request, Reply<v1::ActResponse> reply) {
  const Reply<Empty> on_refusal = refusals_to(reply);
  submit(request.participant_id(), on_refusal, [this, ticket, request, reply = std::move(reply)]() -> Result<Empty> {
    if (auto begun = begin_question(ticket, request, reply); !begun) return begun.error();
    return Empty{};
  });
}

void Session::wait_action(Ticket ticket, const v1::WaitActionRequest& request, Reply<v1::Action> reply) {
  const Reply<Empty> on_refusal = refusals_to(reply);
  submit(request.participant_id(), on_refusal, [this, ticket, request, reply = std::move(reply)]() -> Result<Empty> {
    const Role* role = roster_.role(request.participant_id());
    if (const auto action = world_->action(request.action_id(), role); !action) return action.error();
    waits_[ticket] = {request.action_id(), role, reply};
    open_call(ticket, {request.participant_id(), {.close = reply}});
    return Empty{};
  });
}

void Session::advance(Ticket ticket, const v1::AdvanceRequest& request, Reply<v1::AdvanceResponse> reply) {
  const Reply<Empty> on_refusal = refusals_to(reply);
  submit(request.participant_id(), on_refusal, [this, ticket, request, reply = std::move(reply)]() -> Result<Empty> {
    if (auto begun = begin_advance(ticket, {.request = request, .reply = reply}); !begun) return begun.error();
    return Empty{};
  });
}

void Session::await(Ticket ticket, const v1::AdvanceRequest& request, Reply<v1::AdvanceResponse> reply) {
  const Reply<Empty> on_refusal = refusals_to(reply);
  submit(request.participant_id(), on_refusal, [this, ticket, request, reply = std::move(reply)]() -> Result<Empty> {
    const Result<void> begun = begin_advance(ticket, {.request = request, .only_waits = true, .reply = reply});
    return begun ? Result<Empty>(Empty{}) : begun.error();
  });
}

Result<void> Session::begin_advance(Ticket ticket, Advance advance) {
  const v1::AdvanceRequest& request = advance.request;
  const double limit = request.has_time() ? request.time() : request.duration();
  advance.until = request.has_time() ? limit : world_->time() + limit;
  if (request.limit_case() == v1::AdvanceRequest::LIMIT_NOT_SET || !std::isfinite(advance.until) || limit < 0) {
    return Error{Reason::kInvalidArgument, "an advance needs a duration or a time, which is finite and not negative"};
  }
  advance.role = roster_.role(request.participant_id());
  advance.after_finish = world_->simulation().verdict().has_value();
  if (auto known = world_->log(advance.role).check(world_->simulation(), request.selection()); !known) return known;
  if (request.until_action_id() != 0) {
    if (const auto action = world_->action(request.until_action_id(), advance.role); !action) return action.error();
  }
  if (!request.until_condition().empty()) {
    const auto condition = check_condition(world_->simulation(), request.until_condition(), advance.role);
    if (!condition) return condition.error();
    advance.condition = *condition;
    advance.holds_at = world_->simulation().first_time(**condition, world_->time(), world_->time());
  }

  const Result<Digest> id = request_digest(request.request_id());
  if (!id) return id.error();
  if (*id != 0 && request.has_duration()) advance.until = world_->first_target(*id, advance.until);

  const v1::Participant* participant = roster_.find(request.participant_id());
  if (advance.only_waits) {
    clock_.await(ticket, advance.until);
  } else {
    clock_.ask(ticket, advance.until, participant != nullptr && participant->stepper() ? participant->id() : "");
  }
  open_call(ticket, {request.participant_id(), {.close = advance.reply}});
  advances_.emplace(ticket, std::move(advance));
  return {};
}

void Session::watch(Ticket ticket, const v1::WatchRequest& request, Outlet outlet, Reply<Empty> reply) {
  submit(request.participant_id(), std::move(reply), [this, ticket, request, outlet = std::move(outlet)] {
    Result<Empty> begun = begin_watch(ticket, request, roster_.role(request.participant_id()));
    if (begun) open_call(ticket, {request.participant_id(), outlet});
    return begun;
  });
}

void Session::attend(Ticket ticket, const v1::InteractRequest::Open& request, const Admission& admission, Outlet outlet,
                     Reply<v1::Participant> reply) {
  submit(request.participant_id(), std::move(reply), [this, ticket, request, admission, outlet = std::move(outlet)] {
    const v1::Participant* known = roster_.find(request.participant_id());
    v1::JoinSessionRequest join;
    join.set_name(request.name());
    join.set_role(request.role());
    join.set_body(request.body());
    auto participant = known != nullptr ? *known : enrol(join, admission);
    if (participant) open_call(ticket, {participant->id(), outlet, known == nullptr});
    return participant;
  });
}

void Session::watch_on(Ticket ticket, const v1::WatchRequest& request, Reply<Empty> reply) {
  submit("", std::move(reply), [this, ticket, request]() -> Result<Empty> {
    if (!calls_.contains(ticket)) return Error{Reason::kCancelled, "the stream has ended"};
    return begin_watch(ticket, request, roster_.role(calls_.at(ticket).participant));
  });
}

Result<Empty> Session::begin_watch(Ticket ticket, const v1::WatchRequest& request, const Role* role) {
  Result<Watcher> watcher = Watcher::create(request, *world_, role);
  if (!watcher) return watcher.error();
  watchers_.insert_or_assign(ticket, std::move(*watcher));
  return Empty{};
}

void Session::abandon(Ticket ticket) {
  const Reply<Empty> nobody = [](const Result<Empty>&) {};
  submit("", nobody, [this, ticket]() -> Result<Empty> {
    if (!calls_.contains(ticket)) return Empty{};
    const OpenCall call = close_call(ticket);
    call.outlet.close({Reason::kCancelled, "the call was cancelled"});
    if (!call.owns_participant) return Empty{};
    // If this fails, the participant's idle timeout brings it up again.
    if (auto left = dismiss(v1::Participant(*roster_.find(call.participant)), false); !left) return left.error();
    return Empty{};
  });
}

void Session::open_call(Ticket ticket, OpenCall call) {
  roster_.open_call(call.participant);
  calls_.emplace(ticket, std::move(call));
}

Session::OpenCall Session::close_call(Ticket ticket) {
  OpenCall call = std::move(calls_.extract(ticket).mapped());
  roster_.close_call(call.participant, wall_time());
  clock_.withdraw(ticket);
  waits_.erase(ticket);
  advances_.erase(ticket);
  watchers_.erase(ticket);
  return call;
}

Result<void> Session::dismiss(const v1::Participant& participant, bool keep_actions) {
  if (!keep_actions) {
    if (auto released = world_->release(participant.name()); !released) return released;
    notice_instant();
  }
  for (auto call = calls_.begin(); call != calls_.end();) {
    const auto& [ticket, open] = *call++;
    if (open.participant != participant.id()) continue;
    close_call(ticket).outlet.close({Reason::kParticipantNotFound, "the participant has left the session"});
  }
  clock_.unseat(participant.id());
  roster_.remove(participant.id());
  // If this fails, the next server waits for it in vain, and then lets it go.
  if (world_->stored()) static_cast<void>(store_.remove_participant(identity_.id(), participant.id()));
  discourses_.erase(participant.id());
  ++comings_and_goings_;
  world_->add_news();
  spdlog::info("session {}: {} has gone", identity_.id(), quote(participant.name()));
  return {};
}

Result<void> Session::finish(const Error& why) {
  if (closed_) return {};
  if (!world_ && set_aside_.empty()) return ended_;
  if (auto closed = world_ ? world_->close() : store_.close_set_aside(identity_.id()); !closed) return closed;
  closed_ = true;
  drop_world(why);
  spdlog::info("session {}: ended at {} s", identity_.id(), time_without_world_);
  return {};
}

/// A world that has thrown cannot be trusted, even to be saved, but the other sessions can.
void Session::crash(const std::exception& fault) {
  const std::string reason = std::string("an internal error: ") + fault.what();
  set_aside(reason, {Reason::kInternal, "the session has ended with " + reason});
}

void Session::drop_world(const Error& why) {
  if (world_) time_without_world_ = world_->time();
  ended_ = why;
  world_.reset();
  while (!calls_.empty()) close_call(calls_.begin()->first).outlet.close(why);
  strand_.set_alarm(kNever, {});
  stop_waiting();
  report();
}

void Session::report() {
  constexpr std::chrono::seconds kBehindFor{5};
  const bool real_time = world_ && clock_.real_time();
  const Census now{.running = world_ || recovery_ ? 1 : 0,
                   .real_time = real_time ? 1 : 0,
                   .behind = real_time && last_turn_ < clock_.last_lag() + kBehindFor ? 1 : 0,
                   .participants = world_ ? roster_.size() : 0,
                   .watchers = static_cast<int>(watchers_.size()),
                   .set_aside = !set_aside_.empty() && !closed_ ? 1 : 0};
  if (now != reported_) tally_->amend(std::exchange(reported_, now), now);
}

v1::Session Session::summary(const std::string& participant) const {
  v1::Session summary = identity_;
  const bool over = closed_ || !set_aside_.empty();
  summary.set_state(over ? v1::Session::ENDED : v1::Session::RUNNING);
  summary.set_time(world_ ? world_->time() : time_without_world_);
  summary.set_set_aside(set_aside_);
  if (over) return summary;
  *summary.mutable_clock() = clock_.settings();
  if (!world_) return summary;
  if (const auto& stopped = world_->simulation().stopped())
    *summary.mutable_stopped() = to_message(as_seen_by(roster_.role(participant), *stopped));
  append(summary.mutable_participants(), roster_.names());
  return summary;
}

}  // namespace isqs
