#include "isqs/server.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <vector>

namespace isqs::client {
namespace {

constexpr int kUnavailable = 14;
constexpr std::string_view kGreeting = "Listening on ";

Error cannot_start(const std::string& why) {
  v1::Error error;
  error.set_code(kUnavailable);
  error.set_message("cannot start a server: " + why);
  return Error(std::move(error));
}

std::string explain(int code) { return std::generic_category().message(code); }

/// The settings in this program's environment are meant for other servers, unless they are limits.
std::vector<char*> environment() {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!text.starts_with("ISQS_") || text.starts_with("ISQS_MAX_")) {
      kept.push_back(*entry);
    }
  }
  kept.push_back(nullptr);
  return kept;
}

/// `socket` becomes its standard input and output.
pid_t spawn(std::vector<std::string> command, int socket) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) posix_spawn_file_actions_adddup2(&actions, socket, stream);
  pid_t process = 0;
  const int problem =
      posix_spawnp(&process, arguments.front(), &actions, nullptr, arguments.data(), environment().data());
  posix_spawn_file_actions_destroy(&actions);
  close(socket);
  if (problem == 0) return process;
  throw cannot_start(command.front() + ": " + explain(problem) + ". Put isqs on the PATH, or name it in ISQS_BINARY.");
}

std::string read_line(int socket) {
  std::string line;
  for (char letter = 0;;) {
    const ssize_t count = read(socket, &letter, 1);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0 || letter == '\n') return line;
    line += letter;
  }
}

}  // namespace

Server::Server(const ServerOptions& options) {
  try {
    start(options);
  } catch (...) {
    stop();
    throw;
  }
}

Server::~Server() { stop(); }

void Server::start(const ServerOptions& options) {
  if (options.database.empty()) {
    std::string pattern = std::filesystem::temp_directory_path() / "isqs-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw cannot_start(pattern + ": " + explain(errno));
    folder_ = pattern;
  }
  const char* named = std::getenv("ISQS_BINARY");
  const std::string usual = named != nullptr && *named != '\0' ? named : "isqs";
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw cannot_start(explain(errno));
  socket_ = ends[0];
  process_ = spawn({options.binary.empty() ? usual : options.binary.string(), "serve", "--attached", "--port", "0",
                    "--log-level", "error", "--db", folder_.empty() ? options.database : folder_ / "isqs.db"},
                   ends[1]);
  const std::string line = read_line(socket_);
  if (!line.starts_with(kGreeting)) throw cannot_start("it ended at once, and has said why on standard error");
  address_ = line.substr(kGreeting.size());
}

void Server::stop() {
  if (process_ > 0) {
    kill(process_, SIGTERM);
    while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) continue;
  }
  if (socket_ >= 0) close(socket_);
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
}

}  // namespace isqs::client
