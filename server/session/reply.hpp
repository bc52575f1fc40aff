#pragma once

#include <functional>

#include "isqs/v1/world.pb.h"
#include "language/error.hpp"

namespace isqs {

/// Is called exactly once, on any thread, and must not block.
template <class T>
using Reply = std::function<void(Result<T>)>;

/// The way to a client's stream. Neither function may block.
struct Outlet {
  /// A watch sends no more until `sent` has been called, which is how a slow client comes to get merged frames.
  std::function<void(v1::Frame frame, std::function<void()> sent)> send;
  /// The session has ended, or the participant has left it.
  std::function<void(const Error& why)> close;
};

}  // namespace isqs
