#include "cli/serve.hpp"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <thread>

#include "cli/exit_status.hpp"
#include "cli/log.hpp"
#include "cli/protection.hpp"
#include "cli/settings.hpp"
#include "formats/text_file.hpp"
#include "net/address.hpp"
#include "net/server.hpp"

namespace isqs {
namespace {

/// Docker kills after 10 s.
constexpr std::chrono::seconds kLongestDrain{8};

/// It is told at any level of the log, and in the log's format.
int cannot_start(const Error& error, const ServeOptions& options) {
  if (options.log_format != "json") return refuse({.message = "isqs: " + error.message});
  spdlog::set_level(spdlog::level::err);
  spdlog::error("{}", error.message);
  return kExitRefused;
}

Result<NodeOptions> node_for(const ServeOptions& options) {
  NodeOptions node = options.node;
  node.database = options.database;
  if (node.peers.empty()) return node;
  if (options.sessions.node.empty())
    return Error{.message = "a server with `peers` needs a name of its own, in `node`"};
  if (options.tls_ca.empty()) return node;
  const Result<SourceFile> authorities = read_text_file(options.tls_ca);
  if (!authorities) return authorities.error();
  node.authorities = authorities->text;
  return node;
}

Result<int> open_gateway(Server& server, const ServeOptions& options) {
  if (options.http_port) return server.open_gateway(options.host, *options.http_port);
  if (options.port == 0) return server.open_gateway(options.host, 0);
  Result<int> usual = server.open_gateway(options.host, kUsualHttpPort);
  if (usual) return usual;
  spdlog::warn("{}; taking another port", usual.error().message);
  return server.open_gateway(options.host, 0);
}

/// The name by which others reach a server that listens on every address.
std::string reachable(const std::string& host) {
  if (host != "0.0.0.0" && host != "::" && host != "[::]") return host;
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "localhost";
}

/// For whoever started the server. A container's log holds both streams, so beside a JSON log this is JSON too.
void announce(const std::string& line, const ServeOptions& options) {
  fmt::print("{}\n", options.log_format == "json" ? json_log_line(line) : line);
  std::fflush(stdout);
}

/// Threads inherit the mask, so this must come before any is made.
sigset_t block_stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

/// A world in the middle of endless work cannot be interrupted, and all that was acknowledged of it is stored.
void exit_by(std::chrono::seconds deadline) {
  std::thread([deadline] {
    std::this_thread::sleep_for(deadline);
    spdlog::warn("some work did not end within {} s; its session will go on from its last commit", deadline.count());
    _exit(0);
  }).detach();
}

void stop_when_input_ends() {
  std::thread([] {
    for (char ignored = 0; read(STDIN_FILENO, &ignored, 1) > 0;) continue;
    kill(getpid(), SIGTERM);
  }).detach();
}

}  // namespace

int serve(const Flags& flags) {
  ServeOptions options;
  if (auto read = read_settings(flags, options); !read) return refuse({.message = "isqs: " + read.error().message});
  const sigset_t stop_signals = block_stop_signals();
  // Whoever started the server may stop reading its output.
  std::signal(SIGPIPE, SIG_IGN);
  start_log(options.log_level, options.log_format == "json");

  const Result<NodeOptions> node = node_for(options);
  if (!node) return cannot_start(node.error(), options);
  Result<Store> store = Store::claim(options.database);
  if (!store) return cannot_start(store.error(), options);
  Result<Protection> protection = protection_for(options);
  if (!protection) return cannot_start(protection.error(), options);
  auto server =
      Server::start(std::move(*store), options.host, options.port, options.sessions, std::move(*protection), *node);
  if (!server) return cannot_start(server.error(), options);
  const Result<int> http_port = open_gateway(**server, options);
  if (!http_port) return cannot_start(http_port.error(), options);
  spdlog::info("sessions are kept in {}", quote(options.database));
  announce("Listening on " + (*server)->address(), options);
  announce(fmt::format("Viewer at {}://{}/", options.tls_cert.empty() ? "http" : "https",
                       join_address(reachable(options.host), *http_port)),
           options);

  if (options.attached) stop_when_input_ends();
  int signal = 0;
  sigwait(&stop_signals, &signal);
  spdlog::info("shutting down");
  // A second signal then ends the process at once.
  pthread_sigmask(SIG_UNBLOCK, &stop_signals, nullptr);
  exit_by(kLongestDrain);
  (*server).reset();
  return 0;
}

}  // namespace isqs
