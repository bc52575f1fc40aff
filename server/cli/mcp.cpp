#include "cli/mcp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <deque>
#include <iostream>
#include <mutex>
#include <optional>
#include <thread>

#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "cli/tool_use.hpp"
#include "cli/vocabulary.hpp"

namespace isqs {
namespace {

/// Newest first. They differ in nothing that a server of tools alone needs to heed.
constexpr std::array<std::string_view, 4> kRevisions = {"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};
/// Copying and printing a value recurse.
constexpr int kDeepestValue = 64;

// JSON-RPC's codes.
constexpr int kParseError = -32700;
constexpr int kInvalidRequest = -32600;
constexpr int kMethodNotFound = -32601;
constexpr int kInvalidParams = -32602;
constexpr int kInternalError = -32603;

constexpr std::string_view kAdvice =
    "You are at a simulated plant. Begin with `describe` and `look`. A tool that acts returns when the action has "
    "ended, and tells what has happened meanwhile. What is done cannot be taken back.\n\n";

/// Null if there is none.
Json member(const Json& object, const char* name) { return object.contains(name) ? object[name] : Json(); }

Json success(const Json& id, Json result) { return {{"jsonrpc", "2.0"}, {"id", id}, {"result", std::move(result)}}; }

Json failure(const Json& id, int code, const std::string& message) {
  return {{"jsonrpc", "2.0"}, {"id", id}, {"error", {{"code", code}, {"message", message}}}};
}

/// Reads on while a call runs, so that the call can be cancelled and a ping is answered.
class Transport {
 public:
  struct Incoming {
    Json message;
    std::stop_source cancelled;
  };

  /// Returns when standard input ends.
  void listen() {
    const auto is_shallow = [](int depth, Json::parse_event_t, const Json&) { return depth <= kDeepestValue; };
    for (std::string line; std::getline(std::cin, line);) {
      if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
      Json message = Json::parse(line, is_shallow, false);
      if (message.is_discarded()) {
        send(failure(nullptr, kParseError, "a line is not JSON"));
      } else if (member(message, "method") == "ping" && message.contains("id")) {
        send(success(message["id"], Json::object()));
      } else {
        take(std::move(message));
      }
    }
    const std::scoped_lock lock(mutex_);
    ended_ = true;
    arrived_.notify_one();
  }

  /// Waits for a message, which can be cancelled until the next call.
  std::optional<Incoming> next() {
    std::unique_lock lock(mutex_);
    if (std::exchange(busy_, true)) inbox_.pop_front();
    arrived_.wait(lock, [this] { return ended_ || !inbox_.empty(); });
    return inbox_.empty() ? std::nullopt : std::optional(inbox_.front());
  }

  void send(const Json& message) {
    const std::scoped_lock lock(mutex_);
    output_.write(message.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
    written_ = output_.flush();
  }

  const Result<void>& written() const { return written_; }

 private:
  void take(Json message) {
    const std::scoped_lock lock(mutex_);
    if (member(message, "method") != "notifications/cancelled") {
      inbox_.push_back({std::move(message)});
      return arrived_.notify_one();
    }
    for (const Incoming& waiting : inbox_) {
      if (member(waiting.message, "id") == member(member(message, "params"), "requestId"))
        waiting.cancelled.request_stop();
    }
  }

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Incoming> inbox_;
  bool busy_ = false;  ///< With the front of the inbox.
  bool ended_ = false;
  Output output_;
  Result<void> written_;
};

class ToolServer {
 public:
  ToolServer(ShellBackend& world, Transport& transport, std::string version, const v1::Description& description)
      : world_(world),
        transport_(transport),
        version_(std::move(version)),
        instructions_(std::string(kAdvice) + briefing(description)),
        tools_(tools_for(description)) {}

  /// Null if none is due.
  Json reply_to(const Json& message, const std::stop_token& cancelled) {
    if (!message.is_array() || message.empty()) return reply_to_one(message, cancelled);
    Json replies;
    for (const Json& one : message) {
      if (Json reply = reply_to_one(one, cancelled); !reply.is_null()) replies.push_back(std::move(reply));
    }
    return replies;
  }

 private:
  Json reply_to_one(const Json& message, const std::stop_token& cancelled) {
    const Json id = member(message, "id");
    const Json method = member(message, "method");
    if (message.contains("result") || message.contains("error") || (method.is_string() && !message.contains("id")))
      return {};
    const bool has_id = id.is_string() || id.is_number();
    if (member(message, "jsonrpc") != "2.0" || !method.is_string() || !has_id) {
      return failure(has_id ? id : Json(), kInvalidRequest, "a request needs `jsonrpc`, `id` and `method`");
    }
    try {
      const Json parameters = member(message, "params");
      if (method == "initialize") return success(id, greeting(member(parameters, "protocolVersion")));
      if (method == "ping") return success(id, Json::object());
      if (method == "tools/call") return call(id, parameters, cancelled);
      if (method != "tools/list")
        return failure(id, kMethodNotFound, "there is no method " + method.get<std::string>());
      refresh_tools();
      return success(id, {{"tools", listing(tools_)}});
    } catch (const std::exception& fault) {
      return failure(id, kInternalError, fmt::format("internal error: {}", fault.what()));
    }
  }

  Json greeting(const Json& wanted) const {
    const auto known = std::ranges::find(kRevisions, wanted.is_string() ? wanted.get<std::string>() : "");
    return {{"protocolVersion", known != kRevisions.end() ? *known : kRevisions.front()},
            {"capabilities", {{"tools", {{"listChanged", true}}}}},
            {"serverInfo", {{"name", "isqs"}, {"title", "isqs: " + world_.title()}, {"version", version_}}},
            {"instructions", instructions_}};
  }

  Json call(const Json& id, const Json& parameters, const std::stop_token& cancelled) {
    const Json name = member(parameters, "name");
    const auto tool = std::ranges::find_if(tools_, [&](const Tool& one) { return name == one.name; });
    if (tool == tools_.end()) return failure(id, kInvalidParams, "this role has no tool " + name.dump());
    const Json arguments = member(parameters, "arguments");
    if (!arguments.is_object() && !arguments.is_null())
      return failure(id, kInvalidParams, "`arguments` must be an object");
    const Json result = use_tool(world_, *tool, arguments, cancelled);
    if (refresh_tools()) transport_.send({{"jsonrpc", "2.0"}, {"method", "notifications/tools/list_changed"}});
    return success(id, result);
  }

  /// Parts come and go, and with them the choices that tools offer. It tells whether anything has changed.
  bool refresh_tools() {
    const Result<v1::Description> description = world_.describe();
    if (!description) return false;
    const std::vector<Tool> before = std::exchange(tools_, tools_for(*description));
    return listing(before) != listing(tools_);
  }

  ShellBackend& world_;
  Transport& transport_;
  std::string version_;
  std::string instructions_;
  std::vector<Tool> tools_;
};

}  // namespace

int serve_mcp(ShellBackend& world, const std::string& version) {
  const Result<v1::Description> description = world.describe();
  if (!description) return refuse(description.error());
  Transport transport;
  ToolServer server(world, transport, version, *description);
  // Reading would otherwise flush a stream that another thread writes.
  std::cin.tie(nullptr);
  std::jthread listener([&] { transport.listen(); });
  while (const std::optional<Transport::Incoming> incoming = transport.next()) {
    const std::stop_token cancelled = incoming->cancelled.get_token();
    const Json reply = cancelled.stop_requested() ? Json() : server.reply_to(incoming->message, cancelled);
    if (!reply.is_null() && !cancelled.stop_requested()) transport.send(reply);
  }
  listener.join();
  return transport.written() ? kExitDone : report(transport.written().error(), kExitFailed);
}

}  // namespace isqs
