#pragma once

#include <google/protobuf/message.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "language/error.hpp"

namespace isqs {

/// The two forms in which the gateway takes and gives messages.
enum class Encoding : std::uint8_t { kBinary, kJson };

std::string encode(const google::protobuf::Message& message, Encoding encoding);
/// No bytes at all are an empty message in either form.
Result<void> decode(std::string_view bytes, Encoding encoding, google::protobuf::Message& message);

}  // namespace isqs
