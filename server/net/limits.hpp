#pragma once

#include <cstdint>

namespace isqs {

/// How much a server takes on. docs/operating.md says what each one counts.
struct ServerLimits {
  std::int64_t message_bytes = 64 << 20;  ///< Room for the text of a large network.
  int sessions = 10'000;                  ///< Running ones, and the worlds of environments.
  int participants = 1000;                ///< In a session.
  int watchers = 1000;                    ///< Of a session.
  int conditions = 1000;                  ///< Of a watch.
  int questions = 64;                     ///< That a session has open.
  int connections = 4096;                 ///< To each port.
  int open_calls = 20'000;                ///< Of a client.
  int request_rate = 100'000;             ///< Each second, of a client.
  int join_request_rate = 5000;           ///< Each second, of all who hold one join token.
  double question_seconds = 3600;
  std::int64_t question_bytes = 1 << 30;
  double client_seconds = 30;  ///< How long a client may take over a handshake or a request's headers.
};

}  // namespace isqs
