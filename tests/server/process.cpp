#include "process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <utility>

namespace isqs::test {

Process::Process(std::vector<std::string> command, const std::string& input) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);

  std::array<int, 2> in{};
  std::array<int, 2> out{};
  if (pipe2(in.data(), O_CLOEXEC) != 0 || pipe2(out.data(), O_CLOEXEC) != 0 ||
      ::write(in[1], input.data(), input.size()) != std::ssize(input)) {
    throw std::runtime_error("cannot make a pipe");
  }
  id_ = fork();
  if (id_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(in[0], STDIN_FILENO);
    dup2(out[1], STDOUT_FILENO);
    dup2(out[1], STDERR_FILENO);
    execv(arguments.front(), arguments.data());
    _exit(127);
  }
  for (const int end : {in[0], in[1], out[1]}) close(end);
  output_ = out[0];
  if (id_ < 0) throw std::runtime_error("cannot start " + command.front());
}

Process::~Process() {
  if (id_ > 0) stop(SIGKILL);
  close(output_);
}

std::string Process::read_line() {
  std::string line;
  for (char c = 0; read(output_, &c, 1) == 1 && c != '\n';) line += c;
  return line;
}

Process::Outcome Process::wait() {
  Outcome outcome;
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = read(output_, buffer.data(), buffer.size())) > 0;) {
    outcome.output.append(buffer.data(), size);
  }
  int status = 0;
  if (id_ > 0) waitpid(std::exchange(id_, 0), &status, 0);
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return outcome;
}

Process::Outcome Process::stop(int signal) {
  if (id_ > 0) kill(id_, signal);
  return wait();
}

TestServer::TestServer() {
  std::string pattern = std::filesystem::temp_directory_path() / "isqs-server-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  folder_ = pattern;
  start();
}

TestServer::~TestServer() {
  process_.reset();
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string TestServer::write(const std::string& name, const std::string& text) const {
  std::filesystem::create_directories((folder_ / name).parent_path());
  std::ofstream(folder_ / name) << text;
  return folder_ / name;
}

void TestServer::start(const std::string& port) {
  // Nobody reads the log until the end, so it must not fill the pipe.
  process_ = std::make_unique<Process>(std::vector<std::string>{ISQS_BINARY, "serve", "--port", port, "--http-port",
                                                                "0", "--db", database(), "--log-level", "error"});
  constexpr std::string_view kGreeting = "Listening on ";
  const std::string line = process_->read_line();
  if (!line.starts_with(kGreeting)) throw std::runtime_error("the server did not start: " + line);
  address_ = line.substr(kGreeting.size());
  const std::string viewer = process_->read_line();
  http_port_ = std::stoi(viewer.substr(viewer.rfind(':') + 1));
}

Process::Outcome TestServer::stop(int signal) { return process_->stop(signal); }

Process::Outcome TestServer::on_database(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), ISQS_BINARY);
  arguments.insert(arguments.end(), {"--db", database()});
  return Process(std::move(arguments)).wait();
}

}  // namespace isqs::test
