#include "net/vitals.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <optional>

namespace isqs {
namespace {

namespace fs = std::filesystem;

/// What is left when a server stops asking for new sessions, so that those which it has can go on.
constexpr std::uintmax_t kDiskReserve = 16 << 20;

std::string heading(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP {0} {2}\n# TYPE {0} {1}\n", name, type, help);
}

std::string metric(std::string_view name, double value, std::string_view help) {
  return heading(name, name.ends_with("_total") ? "counter" : "gauge", help) + fmt::format("{} {}\n", name, value);
}

std::optional<std::uintmax_t> free_bytes(const std::string& file) {
  std::error_code problem;
  const fs::space_info space = fs::space(file, problem);
  return problem ? std::nullopt : std::optional(space.available);
}

std::uintmax_t size_of(const std::string& file) {
  std::error_code absent;
  const std::uintmax_t size = fs::file_size(file, absent);
  return absent ? 0 : size;
}

std::string session_metrics(const Census& census) {
  return metric("isqs_sessions_running", census.running, "Sessions that have not ended.") +
         metric("isqs_sessions_real_time", census.real_time, "Sessions whose clocks follow the wall clock.") +
         metric("isqs_sessions_behind", census.behind, "Real-time sessions that are not keeping pace.") +
         metric("isqs_sessions_set_aside", census.set_aside, "Sessions that could not be recovered.") +
         metric("isqs_participants", census.participants, "Participants of all sessions.") +
         metric("isqs_watchers", census.watchers, "Open watches.");
}

std::string process_metrics() {
  double pages = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> pages >> resident;
  std::error_code problem;
  double files = 0;
  for (fs::directory_iterator file("/proc/self/fd", problem), end; !problem && file != end; file.increment(problem)) {
    ++files;
  }
  rlimit most_files{};
  getrlimit(RLIMIT_NOFILE, &most_files);
  return metric("process_cpu_seconds_total", static_cast<double>(std::clock()) / CLOCKS_PER_SEC, "Processor time.") +
         metric("process_resident_memory_bytes", resident * getpagesize(), "Resident memory.") +
         metric("process_open_fds", files, "Open file descriptors.") +
         metric("process_max_fds", most_files.rlim_cur, "The limit on open file descriptors.");
}

}  // namespace

void Vitals::count(std::string_view method, std::string_view outcome, WallSpan taken) {
  const double seconds = std::chrono::duration<double>(taken).count();
  const std::scoped_lock lock(mutex_);
  Calls& calls = calls_[method];
  ++calls.by_outcome[outcome];
  ++calls.by_bucket[std::ranges::lower_bound(kBounds, seconds) - kBounds.begin()];
  calls.seconds += seconds;
}

Result<void> Vitals::readiness() const {
  if (stopping_) return Error{Reason::kShuttingDown, "the server is shutting down"};
  if (free_bytes(database_).value_or(kDiskReserve) < kDiskReserve) {
    return Error{Reason::kStorage, "the database's disk is nearly full"};
  }
  return {};
}

std::string Vitals::call_metrics() const {
  std::string counts = heading("isqs_calls_total", "counter", "Calls that have been answered: OK, or with a reason.");
  std::string times = heading("isqs_call_duration_seconds", "histogram", "The time from a call to its answer.");
  const std::scoped_lock lock(mutex_);
  for (const auto& [method, calls] : calls_) {
    for (const auto& [outcome, number] : calls.by_outcome) {
      counts += fmt::format("isqs_calls_total{{method=\"{}\",outcome=\"{}\"}} {}\n", method, outcome, number);
    }
    std::uint64_t within = 0;
    for (std::size_t bucket = 0; bucket < calls.by_bucket.size(); ++bucket) {
      within += calls.by_bucket[bucket];
      times += fmt::format("isqs_call_duration_seconds_bucket{{method=\"{}\",le=\"{}\"}} {}\n", method,
                           bucket < kBounds.size() ? fmt::to_string(kBounds[bucket]) : "+Inf", within);
    }
    times += fmt::format("isqs_call_duration_seconds_sum{{method=\"{}\"}} {}\n", method, calls.seconds);
    times += fmt::format("isqs_call_duration_seconds_count{{method=\"{}\"}} {}\n", method, within);
  }
  return counts + times;
}

std::string Vitals::metrics(const Census& census) const {
  std::string text = heading("isqs_build_info", "gauge", "Has the version as a label.");
  text += "isqs_build_info{version=\"" ISQS_VERSION "\"} 1\n";
  text += metric("isqs_ready", readiness() ? 1 : 0, "Whether the server wants new sessions.");
  text += session_metrics(census) + call_metrics();
  text += metric("isqs_bad_tokens_total", bad_tokens_, "Requests with a token that is wrong, revoked or expired.");
  text += metric("isqs_database_bytes", size_of(database_) + size_of(database_ + "-wal"), "The database with its log.");
  if (const auto room = free_bytes(database_)) text += metric("isqs_disk_free_bytes", *room, "Room on its disk.");
  text += metric("process_start_time_seconds", std::chrono::system_clock::to_time_t(started_), "In Unix time.");
  return text + process_metrics();
}

}  // namespace isqs
