#include "session/first_answers.hpp"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "language/check.hpp"

namespace isqs {
namespace {

constexpr std::size_t kMaxAnswers = 1024;
constexpr std::size_t kMaxIdBytes = 128;

/// Of the action and the role alone, since a client may have had to join again before it retries.
std::size_t fingerprint(v1::ActRequest request, std::string_view role) {
  request.clear_session_id();
  request.set_participant_id(std::string(role));
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream output(&bytes);
    google::protobuf::io::CodedOutputStream coded(&output);
    coded.SetSerializationDeterministic(true);
    request.SerializeToCodedStream(&coded);
  }
  return std::hash<std::string>{}(bytes);
}

}  // namespace

Result<v1::ActResponse> FirstAnswers::once(const v1::ActRequest& request, std::string_view role,
                                           const std::function<Result<v1::ActResponse>()>& act) {
  const std::string& id = request.request_id();
  if (id.empty()) return act();
  if (id.size() > kMaxIdBytes) return Error{Reason::kInvalidArgument, "a request_id is at most 128 bytes"};
  if (const auto known = answers_.find(id); known != answers_.end()) {
    if (known->second.fingerprint == fingerprint(request, role)) return known->second.response;
    return Error{Reason::kInvalidArgument, "the request_id " + quote(id) + " was used for a different request"};
  }

  Result<v1::ActResponse> response = act();
  // The action was never tried, and the disk may have room by the time of the retry.
  if (!response && response.error().reason == Reason::kStorage) return response;
  if (order_.size() == kMaxAnswers) {
    answers_.erase(order_.front());
    order_.pop_front();
  }
  order_.push_back(id);
  answers_.emplace(id, Answer{fingerprint(request, role), response});
  return response;
}

}  // namespace isqs
