#pragma once

#include <string>

#include "language/error.hpp"

namespace isqs {

/// Gives it without the space around it. It fails for one that could be guessed, or that no header can carry. No error
/// shows the token.
Result<std::string> check_server_token(std::string_view given);

/// The token in a file. If there is no such file, it makes one that only its owner can read.
Result<std::string> server_token_in(const std::string& path);

}  // namespace isqs
