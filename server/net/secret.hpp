#pragma once

#include <string>
#include <string_view>

namespace isqs {

/// In hexadecimal, from the system's source of randomness.
std::string random_digits(int bytes);
/// SHA-256, in hexadecimal. A token is compared by its hash, so the time that this takes tells nothing about it.
std::string hash_of(std::string_view token);

}  // namespace isqs
