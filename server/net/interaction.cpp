#include "net/interaction.hpp"

#include "net/vitals.hpp"
#include "session/messages.hpp"
#include "session/sessions.hpp"

namespace isqs {

template <class T>
Reply<T> Interaction::replying(T* (v1::InteractResponse::*field)()) {
  return [self = shared_from_this(), field](Result<T> result) {
    v1::InteractResponse response;
    if (result) {
      *(response.*field)() = std::move(*result);
    } else {
      *response.mutable_error() = to_message(result.error());
    }
    self->send(std::move(response), [stream = self.get()] { stream->read_next(); });
  };
}

void Interaction::begin(Result<Caller> caller) {
  Result<Lease> opened = caller ? guard_.open_call(*caller, Audience::kGuests) : caller.error();
  if (!opened) return finish(opened.error());
  caller_ = std::move(*caller);
  call_ = std::move(*opened);
  if (caller_.pass) {
    on_withdrawal_.emplace(caller_.pass->withdrawal.get_token(), [weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->finish(token_withdrawn());
    });
  }
  read_next();
}

void Interaction::receive(v1::InteractRequest request) {
  if (auto counted = guard_.count(caller_, request.ByteSizeLong()); !counted) {
    return session_ ? refuse(counted.error()) : finish(counted.error());
  }
  session_ ? dispatch(std::move(request)) : open(std::move(request));
}

void Interaction::open(v1::InteractRequest request) {
  if (!request.has_open()) return finish(Error{Reason::kInvalidArgument, "the first request must be `open`"});
  if (auto within = guard_.confine(caller_, *request.mutable_open()); !within) return finish(within.error());
  const auto session = guard_.sessions().find(request.open().session_id());
  if (!session) return finish(session.error());
  session_ = *session;
  ticket_ = session_->new_ticket();
  const auto self = shared_from_this();
  const auto send_frame = [self](v1::Frame frame, Job sent) {
    v1::InteractResponse response;
    *response.mutable_frame() = std::move(frame);
    self->send(std::move(response), std::move(sent));
  };
  Outlet outlet = {.send = send_frame, .close = [self](const Error& why) { self->finish(why); }};
  const auto attended = [self](Result<v1::Participant> participant) {
    if (!participant) return self->finish(participant.error());
    self->participant_ = participant->id();
    self->replying (&v1::InteractResponse::mutable_opened)(std::move(participant));
  };
  session_->attend(ticket_, request.open(), guard_.admission(caller_), std::move(outlet), attended);
}

void Interaction::dispatch(v1::InteractRequest request) {
  switch (request.kind_case()) {
    case v1::InteractRequest::kAct:
      request.mutable_act()->set_participant_id(participant_);
      if (request.act().has_cognitive()) return ask(std::move(*request.mutable_act()));
      return session_->act(request.act(),
                           guard_.vitals().timing("Act", replying(&v1::InteractResponse::mutable_acted)));
    case v1::InteractRequest::kCancel:
      request.mutable_cancel()->set_participant_id(participant_);
      return session_->cancel_action(request.cancel(), replying(&v1::InteractResponse::mutable_cancelled));
    case v1::InteractRequest::kWatch:
      return watch(request.watch());
    default:
      return refuse({Reason::kInvalidArgument, "after `open`, a request must be `act`, `cancel` or `watch`"});
  }
}

void Interaction::ask(v1::ActRequest request) {
  Result<Lease> room = guard_.take_question(session_->identity().id(), *request.mutable_cognitive());
  if (!room) return refuse(room.error());
  question_ = session_->new_ticket();
  auto reply = guard_.vitals().timing(Vitals::kQuestion, replying(&v1::InteractResponse::mutable_acted));
  session_->ask(question_, request, holding(std::move(*room), std::move(reply)));
}

void Interaction::watch(const v1::WatchRequest& request) {
  if (auto few = guard_.check_conditions(request); !few) return refuse(few.error());
  Result<Lease> room = watcher_ ? watcher_ : guard_.take_watcher(session_->identity().id());
  if (!room) return refuse(room.error());
  watcher_ = std::move(*room);
  session_->watch_on(ticket_, request, [self = shared_from_this()](Result<Empty> begun) {
    if (begun) self->watching_ = true;
    if (!self->watching_) self->watcher_.reset();
    self->replying (&v1::InteractResponse::mutable_watching)(std::move(begun));
  });
}

void Interaction::refuse(const Error& why) { replying (&v1::InteractResponse::mutable_watching)(why); }

void Interaction::part() {
  if (!session_) return;
  if (question_ != 0) session_->abandon(question_);
  std::exchange(session_, nullptr)->abandon(ticket_);
}

}  // namespace isqs
