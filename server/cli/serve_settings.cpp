#include <fmt/format.h>

#include <algorithm>
#include <charconv>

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

      {"log-level", "LEVEL", "debug, info, warn, error or off (info)",
       one_of(&ServeOptions::log_level, {"debug", "info", "warn", "error", "off"})},
      {"log-format", "FORMAT", "text or json (text)", one_of(&ServeOptions::log_format, {"text", "json"})},
      {"attached", "", "Stop when standard input ends, as it does when the starter dies",
       yes_or_no(&ServeOptions::attached), Kind::kSwitch},
  };
  return kSettings;
}

}  // namespace isqs
