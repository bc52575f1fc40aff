#pragma once

#include <google/protobuf/unknown_field_set.h>
#include <grpcpp/server_context.h>

#include <string>
#include <string_view>

#include "session/messages.hpp"

namespace isqs {

/// Clients drop a call whose trailers pass 8 kB, and a message goes in twice: percent-encoded, and in base 64.
inline std::string within_trailer_limit(const std::string& message) {
  constexpr double kBudget = 7000;
  double size = 0;
  for (std::size_t end = 0; end < message.size(); ++end) {
    const char c = message[end];
    const bool starts_character = (c & 0xC0) != 0x80;
    if (size > kBudget && starts_character) return message.substr(0, end) + "\n[cut short]";
    size += (c >= ' ' && c <= '~' && c != '%' ? 1 : 3) + 4.0 / 3;
  }
  return message;
}

/// A `google.rpc.Status` that holds one `google.rpc.ErrorInfo`. It is written field by field, since a copy of their
/// definitions would clash with the real ones in a program that links both.
inline std::string status_details(const v1::Error& error) {
  const auto bytes = [](const google::protobuf::UnknownFieldSet& fields) {
    std::string text;
    fields.SerializeToString(&text);
    return text;
  };
  google::protobuf::UnknownFieldSet info;
  info.AddLengthDelimited(1, error.reason());
  info.AddLengthDelimited(2, "isqs");
  google::protobuf::UnknownFieldSet any;
  any.AddLengthDelimited(1, "type.googleapis.com/google.rpc.ErrorInfo");
  any.AddLengthDelimited(2, bytes(info));
  google::protobuf::UnknownFieldSet status;
  status.AddVarint(1, error.code());
  status.AddLengthDelimited(2, error.message());
  status.AddLengthDelimited(3, bytes(any));
  return bytes(status);
}

/// The status with which a call fails. It also puts the reason in the call's trailers.
inline grpc::Status failure(grpc::ServerContextBase& context, const Error& error) {
  const v1::Error message = to_message(Error{error.reason, within_trailer_limit(error.message)});
  context.AddTrailingMetadata("isqs-reason", message.reason());
  return {static_cast<grpc::StatusCode>(message.code()), message.message(), status_details(message)};
}

}  // namespace isqs
