#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "session/thread_pool.hpp"

namespace isqs {

class Sessions;

struct HttpRequest {
  std::string method;
  std::string target;
  std::string host;
  std::string origin;
  std::string content_type;
  std::string body;
};

struct HttpResponse {
  unsigned status = 200;
  std::vector<std::pair<std::string_view, std::string>> headers;
  std::string body;
};

/// Where a WebSocket is opened.
inline constexpr std::string_view kInteractPath = "/isqs.v1.Simulator/Interact";

/// The refusal of a request that another site's page has had a browser make, if it is one. `loopback` tells whether
/// the server listens only there.
std::optional<HttpResponse> refuse_stranger(const HttpRequest& request, bool loopback);
/// For a request that could not be read.
HttpResponse refusal(unsigned status, std::string message);

/// Calls `respond` once, on any thread. It gives what to do if the client goes away first, which may be nothing.
Job route(Sessions& sessions, const HttpRequest& request, const std::function<void(HttpResponse)>& respond);

}  // namespace isqs
