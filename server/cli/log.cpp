#include "cli/log.hpp"

#include <fmt/chrono.h>
#include <google/protobuf/stubs/logging.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

namespace isqs {
namespace {

/// A message that begins `session ID: ` gets the id as a field of its own.
std::string as_json(spdlog::log_clock::time_point time, spdlog::level::level_enum level, std::string_view message) {
  constexpr std::string_view kAboutSession = "session ";
  const auto milliseconds = std::chrono::duration_cast<std::chrono::milliseconds>(time.time_since_epoch());
  nlohmann::ordered_json line;
  line["time"] = fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(time), milliseconds.count() % 1000);
  line["level"] = level == spdlog::level::warn ? "warn" : fmt::to_string(spdlog::level::to_string_view(level));
  const std::size_t end = std::min(message.find_first_of(": ", kAboutSession.size()), message.size());
  if (message.starts_with(kAboutSession) && message.substr(end).starts_with(": ")) {
    line["session"] = message.substr(kAboutSession.size(), end - kAboutSession.size());
    message.remove_prefix(end + 2);
  }
  line["message"] = message;
  return line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

class JsonLines final : public spdlog::formatter {
 public:
  void format(const spdlog::details::log_msg& record, spdlog::memory_buf_t& out) override {
    const std::string line = as_json(record.time, record.level, {record.payload.data(), record.payload.size()}) + '\n';
    out.append(line.data(), line.data() + line.size());
  }

  std::unique_ptr<formatter> clone() const override { return std::make_unique<JsonLines>(); }
};

/// Its complaints are of clients' malformed messages, which the clients are told of.
void log_for_protobuf(google::protobuf::LogLevel level, const char*, int, const std::string& message) {
  spdlog::log(level == google::protobuf::LOGLEVEL_FATAL ? spdlog::level::err : spdlog::level::debug, "protobuf: {}",
              message);
}

}  // namespace

void start_log(const std::string& level, bool json) {
  spdlog::set_default_logger(
      spdlog::stderr_color_mt("isqs", json ? spdlog::color_mode::never : spdlog::color_mode::automatic));
  if (json) {
    spdlog::set_formatter(std::make_unique<JsonLines>());
  } else {
    spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %^%l%$ %v");
  }
  spdlog::set_level(spdlog::level::from_str(level));
  google::protobuf::SetLogHandler(log_for_protobuf);
}

std::string json_log_line(const std::string& message) {
  return as_json(spdlog::log_clock::now(), spdlog::level::info, message);
}

}  // namespace isqs
