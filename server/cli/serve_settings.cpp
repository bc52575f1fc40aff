#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "cli/serve.hpp"
#include "cli/settings.hpp"
#include "language/check.hpp"

namespace isqs {
namespace {

using Kind = Setting::Kind;
using Read = decltype(Setting::read);

Error must_be(const std::string& what) { return {.message = "must be " + what}; }

/// In all of these, `field` gives the member of the options that is to be filled in.
template <class Field>
Read text(Field field) {
  return [field](const std::string& given, ServeOptions& options) -> Result<void> {
    if (given.empty()) return Error{.message = "is empty"};
    std::invoke(field, options) = given;
    return {};
  };
}

template <class Field>
Read whole(Field field, std::int64_t least, std::int64_t most) {
  return [=](const std::string& given, ServeOptions& options) -> Result<void> {
    std::int64_t value = 0;
    const auto [end, problem] = std::from_chars(given.data(), given.data() + given.size(), value);
    if (problem != std::errc() || end != given.data() + given.size() || value < least || value > most) {
      return must_be(fmt::format("a whole number from {} to {}, not {}", least, most, quote(given)));
    }
    std::invoke(field, options) = value;
    return {};
  };
}

template <class Field>
Read span(Field field) {
  return [field](const std::string& given, ServeOptions& options) -> Result<void> {
    // The language has only `day`.
    const Result<double> seconds = parse_duration(given.ends_with('d')      ? given + "ay"
                                                  : given.ends_with("days") ? given.substr(0, given.size() - 1)
                                                                            : given);
    if (!seconds || *seconds <= 0) return must_be("a time above 0, such as 90s, 12h or 30d, not " + quote(given));
    std::invoke(field, options) = *seconds;
    return {};
  };
}

template <class Field>
Read one_of(Field field, const std::vector<std::string>& choices) {
  return [=](const std::string& given, ServeOptions& options) -> Result<void> {
    if (std::ranges::count(choices, given) == 0) {
      return must_be(fmt::format("{} or {}, not {}", fmt::join(choices.begin(), choices.end() - 1, ", "),
                                 choices.back(), quote(given)));
    }
    std::invoke(field, options) = given;
    return {};
  };
}

template <class Field>
Read yes_or_no(Field field) {
  return [field](const std::string& given, ServeOptions& options) -> Result<void> {
    const bool yes = given == "true" || given == "yes" || given == "on" || given == "1";
    const bool no = given == "false" || given == "no" || given == "off" || given == "0";
    if (!yes && !no) return must_be("true or false, not " + quote(given));
    std::invoke(field, options) = yes;
    return {};
  };
}

template <class Field>
Read items(Field field) {
  return [field](const std::string& given, ServeOptions& options) -> Result<void> {
    std::invoke(field, options).push_back(given);
    return {};
  };
}

Read count(int ServerLimits::* limit) {
  constexpr int kMost = 1'000'000'000;
  return whole([limit](ServeOptions& options) -> int& { return options.limits.*limit; }, 1, kMost);
}

Read size(std::int64_t ServerLimits::* limit, std::int64_t most_gibibytes) {
  return [=](const std::string& given, ServeOptions& options) -> Result<void> {
    static const std::map<std::string_view, double> kUnits = {
        {"", 1},    {"B", 1},   {"kB", 1e3},      {"KB", 1e3},      {"MB", 1e6},      {"GB", 1e9},
        {"K", 1e3}, {"M", 1e6}, {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}, {"G", 1e9}};
    double number = 0;
    const char* end = std::from_chars(given.data(), given.data() + given.size(), number).ptr;
    const auto unit = kUnits.find(*end == ' ' ? end + 1 : end);
    const double bytes = unit != kUnits.end() ? number * unit->second : 0;
    if (!(bytes >= 1000 && bytes <= static_cast<double>(most_gibibytes << 30))) {
      return must_be(fmt::format("a size from 1kB to {}GiB, such as 64MiB, not {}", most_gibibytes, quote(given)));
    }
    options.limits.*limit = static_cast<std::int64_t>(bytes);
    return {};
  };
}

Read span(double ServerLimits::* limit) {
  return [limit](const std::string& given, ServeOptions& options) -> Result<void> {
    constexpr double kDay = 24 * 60 * 60;
    const Result<double> seconds = parse_duration(given);
    if (!seconds || !(*seconds >= 0.1 && *seconds <= kDay)) {
      return must_be("a time from 0.1 s to a day, such as 90 or 10min, not " + quote(given));
    }
    options.limits.*limit = *seconds;
    return {};
  };
}

/// It goes into sessions' ids, and so into headers and addresses.
Result<void> check_node_name(const std::string& name) {
  constexpr std::size_t kLongest = 63;
  const bool plain = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
  if (plain && !name.empty() && name.size() <= kLongest && name.front() != '-') return {};
  return must_be(
      fmt::format("a name of up to {} small letters, digits and inner hyphens, not {}", kLongest, quote(name)));
}

Result<void> read_node(const std::string& given, ServeOptions& options) {
  options.sessions.node = given;
  return check_node_name(given);
}

Result<void> read_peer(const std::string& given, ServeOptions& options) {
  const std::size_t sign = given.find('=');
  const std::size_t colon = given.find_last_not_of("0123456789");
  if (sign == std::string::npos || colon <= sign + 1 || given[colon] != ':' || colon + 1 == given.size() ||
      given.find_first_of(" /") != std::string::npos || !check_node_name(given.substr(0, sign))) {
    return must_be("NODE=HOST:PORT, such as b=10.0.0.2:50051, not " + quote(given));
  }
  if (options.node.peers.emplace(given.substr(0, sign), given.substr(sign + 1)).second) return {};
  return Error{.message = fmt::format("has the node `{}` twice", given.substr(0, sign))};
}

}  // namespace

const std::vector<Setting>& serve_settings() {
  constexpr int kLastPort = 65535;
  static const std::vector<Setting> kSettings = {
      {kConfigSetting, "FILE", "Settings, as lines of NAME = VALUE", text(&ServeOptions::config), Kind::kPath},
      {"host", "ADDRESS", "The address to listen on (127.0.0.1)", text(&ServeOptions::host)},
      {"port", "N", "The port for gRPC; 0 takes any free one (50051)", whole(&ServeOptions::port, 0, kLastPort)},
      {"http-port", "N", "The port for browsers (8080)", whole(&ServeOptions::http_port, 0, kLastPort)},
      {"db", "FILE", "The database of sessions (isqs.db)", text(&ServeOptions::database), Kind::kPath},
      {"retention", "TIME", "Delete sessions this long after they have ended, such as 90d (never)",
       span([](ServeOptions& options) -> auto& { return options.sessions.retention; })},
      {"recovery-limit", "TIME", "Set aside a session whose recovery takes a core longer (10min)",
       span([](ServeOptions& options) -> auto& { return options.sessions.recovery_limit; })},
      {"recover-set-aside", "", "Try again to recover the sessions that were set aside",
       yes_or_no([](ServeOptions& options) -> auto& { return options.sessions.recover_set_aside; }), Kind::kSwitch},

      {"token", "TOKEN", "The token that clients need. Others can see a flag, so prefer the variable or a file",
       text(&ServeOptions::token)},
      {"token-file", "FILE", "Holds that token, and is made if need be (beyond loopback, the database's name + .token)",
       text(&ServeOptions::token_file), Kind::kPath},
      {"require-token", "", "Need a token on loopback too, as behind a proxy", yes_or_no(&ServeOptions::require_token),
       Kind::kSwitch},
      {"tls-cert", "FILE", "The certificate chain for both ports, in PEM", text(&ServeOptions::tls_cert), Kind::kPath},
      {"tls-key", "FILE", "Its private key, in PEM", text(&ServeOptions::tls_key), Kind::kPath},
      {"allowed-hosts", "NAME,...", "Further names by which browsers may reach the server",
       items(&ServeOptions::allowed_hosts), Kind::kList},
      {"allowed-origins", "URL,...", "Other sites whose pages may call the server",
       items(&ServeOptions::allowed_origins), Kind::kList},

      {"max-message-size", "SIZE", "Of a request (64MiB)", size(&ServerLimits::message_bytes, 1)},
      {"max-sessions", "N", "Running sessions, and worlds of environments (10000)", count(&ServerLimits::sessions)},
      {"max-participants", "N", "In a session (1000)", count(&ServerLimits::participants)},
      {"max-watchers", "N", "Of a session (1000)", count(&ServerLimits::watchers)},
      {"max-conditions", "N", "That a watch registers (1000)", count(&ServerLimits::conditions)},
      {"max-questions", "N", "That a session has open (64)", count(&ServerLimits::questions)},
      {"max-question-time", "TIME", "Of a question (1h)", span(&ServerLimits::question_seconds)},
      {"max-question-memory", "SIZE", "Of a question (1GiB)", size(&ServerLimits::question_bytes, 1024)},
      {"max-connections", "N", "To each port (4096)", count(&ServerLimits::connections)},
      {"max-open-calls", "N", "Calls and streams of a client (20000)", count(&ServerLimits::open_calls)},
      {"max-request-rate", "N", "Each second, from one address (100000)", count(&ServerLimits::request_rate)},
      {"max-join-request-rate", "N", "Each second, with one join token (5000)",
       count(&ServerLimits::join_request_rate)},
      {"client-timeout", "TIME", "For a handshake, a request's headers, or the next request (30s)",
       span(&ServerLimits::client_seconds)},

      {"node", "NAME", "This server's name in a cluster, with which its sessions' ids begin", read_node},
      {"peers", "NODE=HOST:PORT,...", "The nodes of the cluster, with their gRPC ports", read_peer, Kind::kList},
      {"tls-ca", "FILE", "The authorities of the peers' certificates, in PEM (the system's)",
       text(&ServeOptions::tls_ca), Kind::kPath},

      {"public-metrics", "", "Give /metrics to those with no token",
       yes_or_no([](ServeOptions& options) -> auto& { return options.node.public_metrics; }), Kind::kSwitch},
      {"log-level", "LEVEL", "debug, info, warn, error or off (info)",
       one_of(&ServeOptions::log_level, {"debug", "info", "warn", "error", "off"})},
      {"log-format", "FORMAT", "text or json (text)", one_of(&ServeOptions::log_format, {"text", "json"})},
      {"attached", "", "Stop when standard input ends, as it does when the starter dies",
       yes_or_no(&ServeOptions::attached), Kind::kSwitch},
  };
  return kSettings;
}

}  // namespace isqs
