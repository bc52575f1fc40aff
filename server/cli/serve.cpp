#include "cli/serve.hpp"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <thread>

#include "net/address.hpp"
#include "net/server.hpp"

namespace isqs {
namespace {

constexpr int kCannotStart = 2;

int refuse(const Error& error) {
  fmt::print(stderr, "isqs: {}\n", error.message);
  return kCannotStart;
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

/// Threads inherit the mask, so this must come before any is made.
sigset_t block_stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void stop_when_input_ends() {
  std::thread([] {
    for (char ignored = 0; read(STDIN_FILENO, &ignored, 1) > 0;) continue;
    kill(getpid(), SIGTERM);
  }).detach();
}

}  // namespace

int serve(const ServeOptions& options) {
  const sigset_t stop_signals = block_stop_signals();
  // Whoever started the server may stop reading its output.
  std::signal(SIGPIPE, SIG_IGN);
  spdlog::set_default_logger(spdlog::stderr_color_mt("isqs"));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %^%l%$ %v");
  spdlog::set_level(spdlog::level::from_str(options.log_level));

  Result<Store> store = Store::open(options.database);
  if (!store) return refuse(store.error());
  Result<std::unique_ptr<Server>> server = Server::start(std::move(*store), options.host, options.port);
  if (!server) return refuse(server.error());
  const Result<int> http_port = open_gateway(**server, options);
  if (!http_port) return refuse(http_port.error());
  if (!is_loopback(options.host)) spdlog::warn("anyone who can reach {} can use this server", (*server)->address());
  spdlog::info("sessions are kept in {}", quote(options.database));
  fmt::print("Listening on {}\nViewer at http://{}/\n", (*server)->address(),
             join_address(reachable(options.host), *http_port));
  std::fflush(stdout);

  if (options.attached) stop_when_input_ends();
  int signal = 0;
  sigwait(&stop_signals, &signal);
  spdlog::info("shutting down");
  // A second signal then ends the process at once.
  pthread_sigmask(SIG_UNBLOCK, &stop_signals, nullptr);
  (*server).reset();
  return 0;
}

}  // namespace isqs
