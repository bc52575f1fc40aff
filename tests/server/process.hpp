#pragma once

#include <sys/types.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace isqs::test {

/// A program whose standard input is a given text, and whose output and errors come through one pipe. It does not
/// outlive this object, or the test program.
class Process {
 public:
  explicit Process(std::vector<std::string> command, const std::string& input = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  struct Outcome {
    int status = 0;  ///< 128 and the signal, if one ended it.
    std::string output;
  };

  std::string read_line();
  Outcome wait();
  Outcome stop(int signal);

 private:
  pid_t id_ = 0;
  int output_ = -1;
};

/// The real `isqs serve`, on a free port, with a database in a folder of its own.
class TestServer {
 public:
  TestServer();
  TestServer(const TestServer&) = delete;
  TestServer& operator=(const TestServer&) = delete;
  ~TestServer();

  const std::string& address() const { return address_; }
  int http_port() const { return http_port_; }
  std::string database() const { return folder_ / "sessions.db"; }
  /// Makes a file in its folder, and gives the path.
  std::string write(const std::string& name, const std::string& text) const;

  void start(const std::string& port = "0");
  /// At the address that it had.
  void start_again() { start(address_.substr(address_.rfind(':') + 1)); }
  Process::Outcome stop(int signal);
  /// Runs another command of `isqs` on its database.
  Process::Outcome on_database(std::vector<std::string> arguments) const;

 private:
  std::filesystem::path folder_;
  std::unique_ptr<Process> process_;
  std::string address_;
  int http_port_ = 0;
};

}  // namespace isqs::test
