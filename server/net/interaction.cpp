#include "net/interaction.hpp"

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

void Interaction::receive(v1::InteractRequest request) {
  if (session_) return dispatch(std::move(request));
  open(request);
}

void Interaction::open(const v1::InteractRequest& request) {
  if (!request.has_open()) return finish(Error{Reason::kInvalidArgument, "the first request must be `open`"});
  const auto session = sessions_.find(request.open().session_id());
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
  session_->attend(ticket_, request.open(), std::move(outlet), [self](Result<v1::Participant> participant) {
    if (!participant) return self->finish(participant.error());
    self->participant_ = participant->id();
    self->replying (&v1::InteractResponse::mutable_opened)(std::move(participant));
  });
}

void Interaction::dispatch(v1::InteractRequest request) {
  switch (request.kind_case()) {
    case v1::InteractRequest::kAct:
      request.mutable_act()->set_participant_id(participant_);
      if (request.act().has_cognitive()) {
        question_ = session_->new_ticket();
        return session_->ask(question_, request.act(), replying(&v1::InteractResponse::mutable_acted));
      }
      return session_->act(request.act(), replying(&v1::InteractResponse::mutable_acted));
    case v1::InteractRequest::kCancel:
      request.mutable_cancel()->set_participant_id(participant_);
      return session_->cancel_action(request.cancel(), replying(&v1::InteractResponse::mutable_cancelled));
    case v1::InteractRequest::kWatch:
      return session_->watch_on(ticket_, request.watch(), [self = shared_from_this()](Result<Empty> begun) {
        if (begun) self->watching_ = true;
        self->replying (&v1::InteractResponse::mutable_watching)(std::move(begun));
      });
    default:
      return replying(&v1::InteractResponse::mutable_watching)(
          Error{Reason::kInvalidArgument, "after `open`, a request must be `act`, `cancel` or `watch`"});
  }
}

void Interaction::part() {
  if (!session_) return;
  if (question_ != 0) session_->abandon(question_);
  std::exchange(session_, nullptr)->abandon(ticket_);
}

}  // namespace isqs
