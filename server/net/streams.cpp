#include "net/streams.hpp"

#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "net/status.hpp"
#include "session/sessions.hpp"

namespace isqs {
namespace {

/// The sending half of a streaming call. Any thread may use it, also after the call is done.
template <class Reactor, class Message>
class Stream : public Reactor {
 public:
  /// `then` is called once the message is on its way, unless the stream ends first.
  void write(Message message, Job then = {}) {
    const std::scoped_lock lock(mutex_);
    if (closing_) return;
    queue_.push_back({std::move(message), std::move(then)});
    if (queue_.size() == 1) this->StartWrite(&queue_.front().message);
  }

  /// Ends the call when what has been written is out.
  void close(const std::optional<Error>& why) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(closing_, true)) return;
    if (why) status_ = failure(context_, *why);
    if (queue_.empty()) this->Finish(status_);
  }

 protected:
  explicit Stream(grpc::CallbackServerContext& context) : context_(context) {}

  /// Starts something on the call, unless it is ending.
  void while_open(const Job& start) {
    const std::scoped_lock lock(mutex_);
    if (!closing_) start();
  }

 private:
  struct Outgoing {
    Message message;
    Job then;
  };

  void OnWriteDone(bool ok) final {
    std::unique_lock lock(mutex_);
    const Job then = std::move(queue_.front().then);
    queue_.pop_front();
    if (!ok) {
      queue_.clear();
      closing_ = true;
    }
    if (!queue_.empty()) {
      this->StartWrite(&queue_.front().message);
    } else if (closing_) {
      return this->Finish(status_);
    }
    lock.unlock();
    if (then) then();
  }

  void OnCancel() final { close(Error{Reason::kCancelled, "the call was cancelled"}); }

  grpc::CallbackServerContext& context_;
  std::mutex mutex_;
  std::deque<Outgoing> queue_;  ///< The front one is being written.
  bool closing_ = false;
  grpc::Status status_;
};

class WatchStream final : public Stream<grpc::ServerWriteReactor<v1::Frame>, v1::Frame>,
                          public std::enable_shared_from_this<WatchStream> {
 public:
  explicit WatchStream(grpc::CallbackServerContext& context) : Stream(context) {}

  void start(Sessions& sessions, const v1::WatchRequest& request) {
    self_ = shared_from_this();
    const auto session = sessions.find(request.session_id());
    if (!session) return close(session.error());
    session_ = *session;
    ticket_ = session_->new_ticket();
    const auto send = [self = self_](v1::Frame frame, Job sent) { self->write(std::move(frame), std::move(sent)); };
    Outlet outlet = {.send = send, .close = [self = self_](const Error& why) { self->close(why); }};
    session_->watch(ticket_, request, std::move(outlet), [self = self_](const Result<Empty>& begun) {
      if (!begun) self->close(begun.error());
    });
  }

 private:
  void OnDone() override {
    if (session_) std::exchange(session_, nullptr)->abandon(ticket_);
    self_.reset();
  }

  std::shared_ptr<WatchStream> self_;
  std::shared_ptr<Session> session_;
  Ticket ticket_ = 0;
};

/// It reads a request only when the reply to the last is out, so a client that does not read cannot pile up work.
/// That also puts every use of its members in one order, though on several threads.
class InteractStream final
    : public Stream<grpc::ServerBidiReactor<v1::InteractRequest, v1::InteractResponse>, v1::InteractResponse>,
      public std::enable_shared_from_this<InteractStream> {
 public:
  InteractStream(grpc::CallbackServerContext& context, Sessions& sessions) : Stream(context), sessions_(sessions) {}

  void start() {
    self_ = shared_from_this();
    read_next();
  }

 private:
  void read_next() {
    while_open([this] { StartRead(&request_); });
  }

  void OnReadDone(bool ok) override {
    if (ok) return session_ ? dispatch() : open();
    // A client that has nothing more to say may still be watching.
    if (!watching_) close(std::nullopt);
  }

  void open() {
    if (!request_.has_open()) return close(Error{Reason::kInvalidArgument, "the first request must be `open`"});
    const auto session = sessions_.find(request_.open().session_id());
    if (!session) return close(session.error());
    session_ = *session;
    ticket_ = session_->new_ticket();
    const auto send = [self = self_](v1::Frame frame, Job sent) {
      v1::InteractResponse response;
      *response.mutable_frame() = std::move(frame);
      self->write(std::move(response), std::move(sent));
    };
    Outlet outlet = {.send = send, .close = [self = self_](const Error& why) { self->close(why); }};
    session_->attend(ticket_, request_.open(), std::move(outlet), [self = self_](Result<v1::Participant> participant) {
      if (!participant) return self->close(participant.error());
      self->participant_ = participant->id();
      self->replying (&v1::InteractResponse::mutable_opened)(std::move(participant));
    });
  }

  void dispatch() {
    switch (request_.kind_case()) {
      case v1::InteractRequest::kAct:
        request_.mutable_act()->set_participant_id(participant_);
        if (request_.act().has_cognitive()) {
          question_ = session_->new_ticket();
          return session_->ask(question_, request_.act(), replying(&v1::InteractResponse::mutable_acted));
        }
        return session_->act(request_.act(), replying(&v1::InteractResponse::mutable_acted));
      case v1::InteractRequest::kCancel:
        request_.mutable_cancel()->set_participant_id(participant_);
        return session_->cancel_action(request_.cancel(), replying(&v1::InteractResponse::mutable_cancelled));
      case v1::InteractRequest::kWatch:
        return session_->watch_on(ticket_, request_.watch(), [self = self_](Result<Empty> begun) {
          if (begun) self->watching_ = true;
          self->replying (&v1::InteractResponse::mutable_watching)(std::move(begun));
        });
      default:
        return replying(&v1::InteractResponse::mutable_watching)(
            Error{Reason::kInvalidArgument, "after `open`, a request must be `act`, `cancel` or `watch`"});
    }
  }

  template <class T>
  Reply<T> replying(T* (v1::InteractResponse::*field)()) {
    return [self = shared_from_this(), field](Result<T> result) {
      v1::InteractResponse response;
      if (result) {
        *(response.*field)() = std::move(*result);
      } else {
        *response.mutable_error() = to_message(result.error());
      }
      self->write(std::move(response), [stream = self.get()] { stream->read_next(); });
    };
  }

  void OnDone() override {
    if (question_ != 0) session_->abandon(question_);
    if (session_) std::exchange(session_, nullptr)->abandon(ticket_);
    self_.reset();
  }

  Sessions& sessions_;
  std::shared_ptr<InteractStream> self_;
  v1::InteractRequest request_;
  std::shared_ptr<Session> session_;
  Ticket ticket_ = 0;
  Ticket question_ = 0;  ///< The latest.
  std::string participant_;
  bool watching_ = false;
};

}  // namespace

grpc::ServerWriteReactor<v1::Frame>* start_watch(Sessions& sessions, grpc::CallbackServerContext& context,
                                                 const v1::WatchRequest& request) {
  const auto stream = std::make_shared<WatchStream>(context);
  stream->start(sessions, request);
  return stream.get();
}

grpc::ServerBidiReactor<v1::InteractRequest, v1::InteractResponse>* start_interact(
    Sessions& sessions, grpc::CallbackServerContext& context) {
  const auto stream = std::make_shared<InteractStream>(context, sessions);
  stream->start();
  return stream.get();
}

}  // namespace isqs
