#pragma once

#include <google/protobuf/message.h>

#include <functional>
#include <string_view>

#include "language/error.hpp"
#include "session/thread_pool.hpp"

namespace isqs {

class Sessions;

/// A call of the service that has one reply, whichever way it comes in.
struct Method {
  using Message = google::protobuf::Message;
  /// Is called once, on any thread. The response has then been filled in, unless the call failed.
  using Done = std::function<void(Result<void>)>;

  const Message* request;  ///< An empty one of its type.
  const Message* response;
  /// Gives what to do if the client goes away first, which may be nothing.
  std::function<Job(Sessions&, const Message& request, Message& response, Done done)> begin;
};

/// Null if there is none of that name.
const Method* find_method(std::string_view name);

}  // namespace isqs
