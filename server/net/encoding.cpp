#include "net/encoding.hpp"

#include <fmt/format.h>
#include <google/protobuf/util/json_util.h>

#include <tuple>

namespace isqs {

namespace protobuf = google::protobuf;

std::string encode(const protobuf::Message& message, Encoding encoding) {
  if (encoding == Encoding::kBinary) return message.SerializeAsString();
  std::string json;
  // It fails only for a `Duration` or `Timestamp` out of range, and the server makes none.
  std::ignore = protobuf::util::MessageToJsonString(message, &json);
  return json;
}

Result<void> decode(std::string_view bytes, Encoding encoding, protobuf::Message& message) {
  const auto refusal = [&](std::string_view detail) {
    return Error{Reason::kInvalidArgument, fmt::format("this is no {}{}", message.GetTypeName(), detail)};
  };
  if (encoding == Encoding::kBinary || bytes.empty()) {
    return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ? Result<void>{} : refusal("");
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  const auto status = protobuf::util::JsonStringToMessage({bytes.data(), bytes.size()}, &message);
  if (status.ok()) return {};
  // Further lines quote the text, cut at any byte.
  const std::string detail = status.message().ToString();
  return refusal(" in JSON: " + detail.substr(0, detail.find('\n')));
}

}  // namespace isqs
