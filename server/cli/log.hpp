#pragma once

#include <string>

namespace isqs {

/// Sends the server's log, and its libraries', to standard error: as text, or as a JSON object to a line.
void start_log(const std::string& level, bool json);

/// What a JSON log would hold for a message at the level `info`, without the end of the line.
std::string json_log_line(const std::string& message);

}  // namespace isqs
