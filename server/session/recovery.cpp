#include "session/recovery.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>
#include <spdlog/spdlog.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstring>
#include <thread>
#include <tuple>

#include "session/shared_models.hpp"
#include "store/retrace.hpp"

namespace isqs {
namespace {

constexpr std::chrono::milliseconds kPause{5};

Error given_up() { return {Reason::kShuttingDown, "its recovery was stopped"}; }

double seconds_on(clockid_t clock) {
  timespec time{};
  return clock_gettime(clock, &time) == 0 ? static_cast<double>(time.tv_sec) + 1e-9 * time.tv_nsec : 0;
}

/// Starts `isqs replay`, which ends if this thread does. It gives a negative number if it cannot.
pid_t start_replay(const std::string& database, const std::string& id, double seconds) {
  const std::string option = "--db=" + database;
  const std::array<const char*, 6> arguments = {"isqs", "replay", option.c_str(), "--", id.c_str(), nullptr};
  rlimit time{};
  getrlimit(RLIMIT_CPU, &time);
  time.rlim_cur = std::min(time.rlim_cur, static_cast<rlim_t>(std::ceil(std::min(seconds, 1e9))));
  const rlimit none{};
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child != 0) return child;
  // Other threads may have held locks, so only system calls are safe here.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setrlimit(RLIMIT_CPU, &time);
  setrlimit(RLIMIT_CORE, &none);
  const int nowhere = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
  close_range(STDERR_FILENO + 1, ~0U, 0);
  if (getppid() == parent) execv("/proc/self/exe", const_cast<char* const*>(arguments.data()));
  _exit(1);
}

}  // namespace

Result<Recovered> Recovery::run() {
  if (stopped_) return given_up();
  const Result<StoredSession> session = store_.session(id_);
  if (!session) return session.error();
  if (auto safe = session->recovering ? rehearse() : Result<void>{}; !safe) return safe.error();

  clockid_t clock{};
  pthread_getcpuclockid(pthread_self(), &clock);
  clock_ = clock;
  deadline_ = seconds_on(clock) + limit_;
  // A full disk is no reason to keep a session from those who only want to look at it.
  std::ignore = store_.note_recovering(id_, true);
  Result<Recovered> recovered = [this]() -> Result<Recovered> {
    try {
      return replay();
    } catch (const std::exception& fault) {
      return Error{Reason::kInternal, fmt::format("running it again met an internal error: {}", fault.what())};
    }
  }();
  deadline_ = 0;
  std::ignore = store_.note_recovering(id_, false);
  return recovered;
}

std::optional<Error> Recovery::overdue() const {
  const double deadline = deadline_;
  if (deadline == 0 || seconds_on(clock_) <= deadline) return std::nullopt;
  return too_long();
}

Error Recovery::too_long() const {
  return {Reason::kTimedOut, fmt::format("running it again takes more than the {:g} s of --recovery-limit", limit_)};
}

// The last server may have been killed for some other reason, so its death alone is not held against the session.
Result<void> Recovery::rehearse() const {
  spdlog::info("session {}: the last server died while recovering it, so another process tries it first", id_);
  const pid_t child = start_replay(store_.path(), id_, limit_);
  if (child < 0) return {};
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (stopped_) kill(child, SIGKILL);
    std::this_thread::sleep_for(kPause);
  }
  if (stopped_) return given_up();
  if (!WIFSIGNALED(status)) return {};
  if (WTERMSIG(status) == SIGXCPU) return too_long();
  return Error{Reason::kInternal,
               fmt::format("running it again kills the process that does so, with signal {}", WTERMSIG(status))};
}

Result<Recovered> Recovery::replay() const {
  Result<Retrace> retrace = Retrace::open(store_, id_);
  if (!retrace) return retrace.error();
  const auto sources = store_.sources(id_);
  if (!sources) return sources.error();
  auto participants = store_.participants(id_);
  if (!participants) return participants.error();
  const auto branches = store_.branches(id_);
  if (!branches) return branches.error();

  // The details may quote what some roles are not to see, so only the log has them.
  const auto withholding = [this](const Error& cause, const char* reason) {
    spdlog::error("session {}: {}", id_, quote(cause.message));
    return Error{cause.reason, fmt::format("{}; `isqs replay` says more", reason)};
  };
  const Result<Model> model = reload_shared_model(*sources);
  if (!model) return withholding(model.error(), "its model no longer passes the check");
  const SessionSetup& setup = retrace->session().setup;
  if (const auto role = find_role(*model->program, setup.role); !role) return role.error();
  Result<Simulation> simulation = build_world(model->program, setup);
  if (!simulation) return withholding(simulation.error(), "its world can no longer be made");

  FirstAnswers answers;
  Result<JournalledWorld> world = JournalledWorld::recovered(
      store_, *retrace, std::move(*simulation), [this] { return stopped_.load(); },
      [&](const RequestMark& mark, const Result<v1::ActResponse>& response) { answers.keep(mark, response); });
  if (stopped_) return given_up();
  if (!world && world.error().reason == Reason::kStorage) return world.error();
  if (!world) return withholding(world.error(), "its journal can no longer be followed");
  return Recovered{std::move(*world), std::move(answers), std::move(*participants), static_cast<int>(branches->size())};
}

}  // namespace isqs
