#pragma once

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace isqs::testing {

inline std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

inline bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// A folder that lasts for one test, in which `isqs` is the binary under test.
class Workspace {
 public:
  Workspace() {
    std::string pattern = std::filesystem::temp_directory_path() / "isqs-test-XXXXXX";
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    folder_ = pattern;
    std::filesystem::create_directory(folder_ / ".bin");
    std::filesystem::create_symlink(ISQS_BINARY, folder_ / ".bin/isqs");
  }
  ~Workspace() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  std::string path(const std::string& name) const { return folder_ / name; }
  std::string read(const std::string& name) const { return read_file(path(name)); }
  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::ofstream(path(name), std::ios::binary) << text;
  }

  /// Runs shell commands in the folder, with nothing on their standard input.
  Outcome run(const std::string& commands) const {
    write(".commands", commands + '\n');
    const pid_t child = start("exec timeout 120 sh .commands </dev/null >.out 2>.err", STDOUT_FILENO);
    int status = 0;
    waitpid(child, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".out"), read(".err")};
  }

  pid_t start(const std::string& command, int output) const {
    const std::string line = R"(PATH="$PWD/.bin:$PATH"; export XDG_STATE_HOME="$PWD/.state"; )" + command;
    const pid_t child = fork();
    if (child == 0) {
      std::signal(SIGINT, SIG_DFL);
      if (chdir(folder_.c_str()) == 0 && dup2(output, STDOUT_FILENO) >= 0) {
        execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
      }
      _exit(127);
    }
    REQUIRE(child > 0);
    return child;
  }

 private:
  std::filesystem::path folder_;
};

/// `isqs serve` on a free port, with its database in the workspace.
class RunningServer {
 public:
  explicit RunningServer(const Workspace& workspace) {
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    process_ = workspace.start("exec isqs serve --port 0 2>.server.log", ends[1]);
    close(ends[1]);
    output_ = ends[0];
    std::string line;
    for (char letter = 0; ::read(output_, &letter, 1) == 1 && letter != '\n';) line += letter;
    REQUIRE_MESSAGE(has(line, "127.0.0.1:"), workspace.read(".server.log"));
    address_ = line.substr(line.find("127.0.0.1:"));
  }
  ~RunningServer() { stop(SIGTERM); }
  RunningServer(const RunningServer&) = delete;
  RunningServer& operator=(const RunningServer&) = delete;

  const std::string& address() const { return address_; }
  void stop(int signal) {
    if (process_ <= 0) return;
    kill(process_, signal);
    waitpid(process_, nullptr, 0);
    close(output_);
    process_ = 0;
  }

 private:
  pid_t process_ = 0;
  int output_ = -1;
  std::string address_;
};

}  // namespace isqs::testing
