#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "net/guard.hpp"

namespace isqs {

struct HttpRequest {
  std::string method;
  std::string target;
  std::string content_type;
  std::string body;
  Result<Caller> caller = Error{Reason::kUnauthenticated};

  std::string_view path() const { return std::string_view(target).substr(0, target.find('?')); }
};

struct HttpResponse {
  unsigned status = 200;
  std::vector<std::pair<std::string_view, std::string>> headers;
  std::string body;
};

/// Where a WebSocket is opened.
inline constexpr std::string_view kInteractPath = "/isqs.v1.Simulator/Interact";

/// Whether a target asks only how the server is. That needs no token, and may come by any name.
bool is_probe(std::string_view target);

/// With the status that its reason suggests, unless one is given.
HttpResponse refusal(const Error& error, unsigned status = 0);

/// Calls `respond` once, on any thread. It gives what to do if the client goes away first, which may be nothing.
Job route(Guard& guard, const HttpRequest& request, const std::function<void(HttpResponse)>& respond);

}  // namespace isqs
