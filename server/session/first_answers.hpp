#pragma once

#include <deque>
#include <functional>
#include <string>
#include <unordered_map>

#include "isqs/v1/simulator.pb.h"
#include "language/error.hpp"

namespace isqs {

/// The answers to recent requests, so that a retry does nothing twice.
class FirstAnswers {
 public:
  /// The first answer to a request with this `request_id`, or else what `act` gives. It goes only to the same role.
  Result<v1::ActResponse> once(const v1::ActRequest& request, std::string_view role,
                               const std::function<Result<v1::ActResponse>()>& act);

 private:
  struct Answer {
    std::size_t fingerprint = 0;
    Result<v1::ActResponse> response;
  };

  std::unordered_map<std::string, Answer> answers_;
  std::deque<std::string> order_;
};

}  // namespace isqs
