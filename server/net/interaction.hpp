#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "isqs/v1/simulator.pb.h"
#include "session/clock.hpp"
#include "session/reply.hpp"
#include "session/thread_pool.hpp"

namespace isqs {

class Session;
class Sessions;

/// The server's side of `Interact`, for a gRPC stream or a WebSocket to extend.
///
/// It asks for a request only when the reply to the last is out, so a client that does not read cannot pile up work.
/// That also puts every use of its members in one order, though on several threads.
class Interaction : public std::enable_shared_from_this<Interaction> {
 public:
  virtual ~Interaction() = default;

 protected:
  explicit Interaction(Sessions& sessions) : sessions_(sessions) {}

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
  void open(const v1::InteractRequest& request);
  void dispatch(v1::InteractRequest request);
  template <class T>
  Reply<T> replying(T* (v1::InteractResponse::*field)());

  Sessions& sessions_;
  std::shared_ptr<Session> session_;
  Ticket ticket_ = 0;
  Ticket question_ = 0;  ///< The latest.
  std::string participant_;
  std::atomic<bool> watching_ = false;
};

}  // namespace isqs
