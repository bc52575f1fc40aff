#pragma once

#include <isqs/client.hpp>

#include "cli/remote.hpp"
#include "language/error.hpp"

namespace isqs {

/// It throws `client::Error` for a file that cannot be read.
client::Client client_of(const Remote& remote);

Error from_message(const std::string& reason, const std::string& message);

/// The value of an enum that counts from 0 to `last`, by its name in the protocol.
template <class Enum>
std::optional<Enum> named(std::string_view name, std::string_view (*name_of)(Enum), Enum last) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (name_of(static_cast<Enum>(value)) == name) return static_cast<Enum>(value);
  }
  return std::nullopt;
}

/// Gives what the SDK throws as an error.
template <class T, class Call>
Result<T> attempt(Call call) {
  try {
    return call();
  } catch (const client::Error& error) {
    return from_message(error.reason(), error.what());
  }
}

}  // namespace isqs
