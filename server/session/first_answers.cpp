#include "session/first_answers.hpp"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>

#include "language/check.hpp"
#include "store/digest.hpp"

namespace isqs {
namespace {

constexpr std::size_t kMaxAnswers = 1024;
constexpr std::size_t kMaxIdBytes = 128;

/// Of the action and the role alone, since a client may have had to join again before it retries.
Digest fingerprint(v1::ActRequest request, std::string_view role) {
  request.clear_session_id();
  request.set_participant_id(std::string(role));
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream output(&bytes);
    google::protobuf::io::CodedOutputStream coded(&output);
    coded.SetSerializationDeterministic(true);
    request.SerializeToCodedStream(&coded);
  }
  return digest_of(bytes);
}

}  // namespace

Result<Digest> request_digest(const std::string& id) {
  if (id.size() > kMaxIdBytes) return Error{Reason::kInvalidArgument, "a request_id is at most 128 bytes"};
  return id.empty() ? 0 : digest_of(id);
}

Result<v1::ActResponse> FirstAnswers::once(const v1::ActRequest& request, std::string_view role, const Act& act) {
  const Result<Digest> id = request_digest(request.request_id());
  if (!id) return id.error();
  if (*id == 0) return act({});
  const RequestMark mark{*id, fingerprint(request, role)};
  const auto known = std::find(ids_.rbegin(), ids_.rend(), mark.id);
  if (known == ids_.rend()) {
    Result<v1::ActResponse> response = act(mark);
    // After that error the action was never tried, and the disk may have room by the time of the retry.
    if (response || response.error().reason != Reason::kStorage) keep(mark, response);
    return response;
  }

  const Answer& answer = answers_.rbegin()[known - ids_.rbegin()];
  if (answer.fingerprint != mark.fingerprint) {
    return Error{Reason::kInvalidArgument,
                 "the request_id " + quote(request.request_id()) + " was used for a different request"};
  }
  if (const auto* error = std::get_if<1>(&answer.response)) return **error;
  v1::ActResponse response;
  response.ParseFromString(std::get<0>(answer.response));
  return response;
}

void FirstAnswers::keep(const RequestMark& mark, const Result<v1::ActResponse>& response) {
  if (ids_.size() == kMaxAnswers) {
    ids_.pop_front();
    answers_.pop_front();
  }
  ids_.push_back(mark.id);
  if (response) return answers_.push_back({mark.fingerprint, response->SerializeAsString()});
  answers_.push_back({mark.fingerprint, std::make_shared<const Error>(response.error())});
}

}  // namespace isqs
