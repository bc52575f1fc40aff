#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <variant>

#include "isqs/v1/simulator.pb.h"
#include "language/error.hpp"
#include "store/records.hpp"

namespace isqs {

/// Of a `request_id`; 0 for none. It fails for one that is too long.
Result<Digest> request_digest(const std::string& id);

/// The answers to recent requests, so that a retry does nothing twice.
class FirstAnswers {
 public:
  using Act = std::function<Result<v1::ActResponse>(const RequestMark& mark)>;

  /// The first answer to a request with this `request_id`, or else what `act` gives. It goes only to the same role.
  Result<v1::ActResponse> once(const v1::ActRequest& request, std::string_view role, const Act& act);
  void keep(const RequestMark& mark, const Result<v1::ActResponse>& response);

 private:
  struct Answer {
    Digest fingerprint = 0;
    /// Serialised, it takes a fifth of the room.
    std::variant<std::string, std::shared_ptr<const Error>> response;
  };

  // Side by side, oldest first.
  std::deque<Digest> ids_;
  std::deque<Answer> answers_;
};

}  // namespace isqs
