#pragma once

#include <google/protobuf/message.h>

#include <cstdint>
#include <functional>
#include <string_view>

#include "language/error.hpp"
#include "session/reply.hpp"
#include "session/thread_pool.hpp"

namespace isqs {

struct Caller;
class Guard;

/// Who may make a call. Each takes in those before it.
enum class Audience : std::uint8_t {
  kOwner,        ///< Those with the server's token, or with none where none is needed.
  kInstructors,  ///< The holders of a join token for a role that does everything.
  kTimekeepers,  ///< The holders of one that keeps time.
  kGuests,       ///< The holders of any.
};

/// The circumstances of a call. They last only until it has begun.
struct CallContext {
  Guard& guard;
  const Caller& caller;
};

/// A call of a service that has one reply, whichever way it comes in. `Guard::call` makes it.
struct Method {
  using Message = google::protobuf::Message;
  /// Is called once, on any thread. The response has then been filled in, unless the call failed.
  using Done = std::function<void(Result<void>)>;

  const Message* request;  ///< An empty one of its type.
  const Message* response;
  /// Gives what to do if the client goes away first, which may be nothing.
  std::function<Job(const CallContext&, const Message& request, Message& response, Done done)> begin;
  Audience audience = Audience::kOwner;
  std::string_view name;  ///< Without its service's.
};

/// `name` is such as `Simulator/Act`. Null if there is none of that name.
const Method* find_method(std::string_view name);

}  // namespace isqs
