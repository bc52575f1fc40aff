#pragma once

#include <arpa/inet.h>
#include <fmt/format.h>

#include <string>

namespace isqs {

inline bool is_loopback(const std::string& host) {
  if (in_addr address{}; inet_pton(AF_INET, host.c_str(), &address) == 1) return host.starts_with("127.");
  return host == "localhost" || host.ends_with(".localhost") || host == "::1" || host == "[::1]";
}

inline std::string join_address(const std::string& host, int port) {
  const bool bare_ipv6 = host.find(':') != std::string::npos && !host.starts_with('[');
  return bare_ipv6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

}  // namespace isqs
