#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "isqs/v1/simulator.pb.h"
#include "net/guard.hpp"
#include "session/clock.hpp"
#include "session/reply.hpp"
#include "session/thread_pool.hpp"

namespace isqs {

class Session;

/// The server's side of `Interact`, for a gRPC stream or a WebSocket to extend.
///
/// It asks for a request only when the reply to the last is out, so a client that does not read cannot pile up work.
/// That also puts every use of its members in one order, though on several threads.
class Interaction : public std::enable_shared_from_this<Interaction> {
 public:
  virtual ~Interaction() = default;

 protected:
  explicit Interaction(Guard& guard) : guard_(guard) {}

  /// Asks for the first request, unless the caller is refused.
  void begin(Result<Caller> caller);
  void receive(v1::InteractRequest request);
  /// Call it once the stream is over.
  void part();
  bool watching() const { return watching_; }

  // Any thread may call these, also after the stream is over.
  virtual void read_next() = 0;
  /// `then` is called once the message is on its way, unless the stream ends first.
  virtual void send(v1::InteractResponse response, Job then) = 0;
  /// Ends the stream when what has been sent is out.
  virtual void finish(const std::optional<Error>& why) = 0;

 private:
  void open(v1::InteractRequest request);
  void dispatch(v1::InteractRequest request);
  void ask(v1::ActRequest request);
  void watch(const v1::WatchRequest& request);
  void refuse(const Error& why);
  template <class T>
  Reply<T> replying(T* (v1::InteractResponse::*field)());

  Guard& guard_;
  Caller caller_;
  Lease call_;
  Lease watcher_;
  std::optional<std::stop_callback<Job>> on_withdrawal_;
  std::shared_ptr<Session> session_;
  Ticket ticket_ = 0;
  Ticket question_ = 0;  ///< The latest.
  std::string participant_;
  std::atomic<bool> watching_ = false;
};

}  // namespace isqs
