#pragma once

#include <google/protobuf/duration.pb.h>

#include <chrono>
#include <string>
#include <string_view>

#include "language/error.hpp"

namespace isqs {

using WallTime = std::chrono::steady_clock::time_point;
using WallSpan = std::chrono::steady_clock::duration;

inline constexpr WallTime kNever = WallTime::max();

inline WallTime wall_time() { return std::chrono::steady_clock::now(); }

inline WallSpan span_of(const google::protobuf::Duration& duration) {
  return std::chrono::seconds(duration.seconds()) + std::chrono::nanoseconds(duration.nanos());
}

/// A timeout that a client may have given, or else the default.
inline Result<google::protobuf::Duration> timeout_from(std::string_view field, bool given,
                                                       google::protobuf::Duration duration) {
  constexpr int kDefaultSeconds = 10;
  constexpr int kMaxSeconds = 24 * 60 * 60;
  if (!given) duration.set_seconds(kDefaultSeconds);
  if (duration.seconds() < 0 || duration.seconds() > kMaxSeconds || duration.nanos() < 0 ||
      span_of(duration) == WallSpan::zero()) {
    return Error{Reason::kInvalidArgument, std::string(field) + " must be above 0 and at most a day"};
  }
  return duration;
}

}  // namespace isqs
