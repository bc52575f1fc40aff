// The program starts itself again to run Z3, so that nothing else has to load the library, and so that neither a
// crash nor a want of memory reaches the caller.

#include "proof/z3.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

namespace isqs::proof {
namespace {

constexpr std::string_view kProgramName = "isqs-z3";
constexpr int kNoLibrary = 99;

bool write_all(int file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(file, text.data(), text.size());
    if (written <= 0) return false;
    text.remove_prefix(written);
  }
  return true;
}

std::string read_all(int file) {
  std::string text;
  std::array<char, 65536> buffer{};
  for (ssize_t got = 0; (got = pread(file, buffer.data(), buffer.size(), std::ssize(text))) > 0;) {
    text.append(buffer.data(), got);
  }
  return text;
}

/// Lets the address space grow by so much from what it is.
void limit_memory(std::size_t megabytes) {
  const int statistics = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  const rlim_t mapped = std::strtoull(read_all(statistics).c_str(), nullptr, 10) * sysconf(_SC_PAGESIZE);
  const rlimit memory{mapped + (megabytes << 20U), mapped + (megabytes << 20U)};
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_AS, &memory);
  setrlimit(RLIMIT_CORE, &no_core);
}

int serve(std::size_t megabytes) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  closefrom(STDERR_FILENO + 1);
  void* library = dlopen("libz3.so.4", RTLD_NOW);
  if (library == nullptr) library = dlopen("libz3.so", RTLD_NOW);
  if (library == nullptr) return kNoLibrary;
  const auto make_config = reinterpret_cast<void* (*)()>(dlsym(library, "Z3_mk_config"));
  const auto make_context = reinterpret_cast<void* (*)(void*)>(dlsym(library, "Z3_mk_context"));
  const auto run = reinterpret_cast<const char* (*)(void*, const char*)>(dlsym(library, "Z3_eval_smtlib2_string"));
  const auto on_error = reinterpret_cast<void (*)(void*, void*)>(dlsym(library, "Z3_set_error_handler"));
  if (make_config == nullptr || make_context == nullptr || run == nullptr || on_error == nullptr) return kNoLibrary;
  limit_memory(megabytes);
  void* context = make_context(make_config());
  if (context == nullptr) return EXIT_FAILURE;
  on_error(context, nullptr);
  return write_all(STDOUT_FILENO, run(context, read_all(STDIN_FILENO).c_str())) ? EXIT_SUCCESS : EXIT_FAILURE;
}

// It comes before `main`, so that any program with a prover in it can stand in for Z3.
[[gnu::constructor(101)]] void serve_if_asked(int count, char** arguments) {
  if (count == 2 && arguments[0] == kProgramName) _exit(serve(std::strtoull(arguments[1], nullptr, 10)));
}

class MemoryFile {
 public:
  MemoryFile() : file_(memfd_create("z3", MFD_CLOEXEC)) {}
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() {
    if (file_ >= 0) close(file_);
  }

  int file() const { return file_; }

 private:
  int file_;
};

/// The process's id, or -1.
pid_t spawn(int input, int output, std::size_t megabytes) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  std::string name(kProgramName);
  std::string memory = std::to_string(megabytes);
  std::array<char*, 3> arguments{name.data(), memory.data(), nullptr};
  pid_t child = -1;
  const int error = posix_spawn(&child, "/proc/self/exe", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? child : -1;
}

}  // namespace

Result<std::string> ask_z3(const std::string& commands, std::size_t megabytes,
                           const std::function<bool()>& should_stop) {
  const MemoryFile input;
  const MemoryFile output;
  const pid_t child =
      output.file() >= 0 && write_all(input.file(), commands) ? spawn(input.file(), output.file(), megabytes) : -1;
  if (child < 0) return Error{Reason::kInternal, "Z3 could not be started"};
  int status = -1;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (should_stop()) {
      kill(child, SIGKILL);
      waitpid(child, &status, 0);
      return Error{Reason::kCancelled, "the time ran out"};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  if (WIFEXITED(status) && WEXITSTATUS(status) == kNoLibrary) {
    return Error{Reason::kInternal, "Z3 is not installed (libz3.so.4, in the package libz3-4)"};
  }
  if (status != 0) return Error{Reason::kInternal, "Z3 ran out of memory or failed"};
  return read_all(output.file());
}

}  // namespace isqs::proof
