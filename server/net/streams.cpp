#include "net/streams.hpp"

#include <array>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "net/grpc_guard.hpp"
#include "net/interaction.hpp"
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

  void start(Guard& guard, const Result<Caller>& caller, v1::WatchRequest request) {
    self_ = shared_from_this();
    if (auto admitted = caller ? admit(guard, *caller, request) : caller.error(); !admitted) {
      return close(admitted.error());
    }
    const auto session = guard.sessions().find(request.session_id());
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
  Result<void> admit(Guard& guard, const Caller& caller, v1::WatchRequest& request) {
    if (auto counted = guard.count(caller, request.ByteSizeLong()); !counted) return counted;
    if (auto within = guard.confine(caller, request); !within) return within;
    if (auto few = guard.check_conditions(request); !few) return few;
    const Result<Lease> opened = guard.open_call(caller, Audience::kGuests);
    const Result<Lease> room = opened ? guard.take_watcher(request.session_id()) : opened;
    if (!room) return room.error();
    leases_ = {*opened, *room};
    return {};
  }

  void OnDone() override {
    leases_ = {};
    if (session_) std::exchange(session_, nullptr)->abandon(ticket_);
    self_.reset();
  }

  std::shared_ptr<WatchStream> self_;
  std::array<Lease, 2> leases_;
  std::shared_ptr<Session> session_;
  Ticket ticket_ = 0;
};

class InteractStream final
    : public Stream<grpc::ServerBidiReactor<v1::InteractRequest, v1::InteractResponse>, v1::InteractResponse>,
      public Interaction {
 public:
  InteractStream(grpc::CallbackServerContext& context, Guard& guard) : Stream(context), Interaction(guard) {}

  void start(Result<Caller> caller) {
    self_ = shared_from_this();
    begin(std::move(caller));
  }

 private:
  void read_next() override {
    while_open([this] { StartRead(&request_); });
  }
  void send(v1::InteractResponse response, Job then) override { write(std::move(response), std::move(then)); }
  void finish(const std::optional<Error>& why) override { close(why); }

  void OnReadDone(bool ok) override {
    if (ok) return receive(std::move(request_));
    // A client that has nothing more to say may still be watching.
    if (!watching()) close(std::nullopt);
  }

  void OnDone() override {
    part();
    self_.reset();
  }

  std::shared_ptr<Interaction> self_;
  v1::InteractRequest request_;
};

}  // namespace

grpc::ServerWriteReactor<v1::Frame>* start_watch(Guard& guard, grpc::CallbackServerContext& context,
                                                 const v1::WatchRequest& request) {
  const auto stream = std::make_shared<WatchStream>(context);
  stream->start(guard, caller_of(guard, context), request);
  return stream.get();
}

grpc::ServerBidiReactor<v1::InteractRequest, v1::InteractResponse>* start_interact(
    Guard& guard, grpc::CallbackServerContext& context) {
  const auto stream = std::make_shared<InteractStream>(context, guard);
  stream->start(caller_of(guard, context));
  return stream.get();
}

}  // namespace isqs
