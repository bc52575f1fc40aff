#include "store/replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "solver/system.hpp"
#include "store/past.hpp"
#include "store/sampler.hpp"

namespace isqs {
namespace {

bool same(const Event& a, const Event& b) {
  // The detail is prose, which a release may improve.
  const auto facts = [](const Event& e) {
    return std::tie(e.time, e.kind, e.name, e.subject, e.hazard, e.action, e.points);
  };
  const auto jump = [](const Jump& j) { return std::tie(j.variable, j.before, j.after); };
  return facts(a) == facts(b) && std::ranges::equal(a.jumps, b.jumps, {}, jump, jump);
}

std::string describe(const Event* event) {
  if (event == nullptr) return "no more events";
  return fmt::format("`{} {}{}{}` at {} s", kind_name(event->kind), event->name, event->subject.empty() ? "" : " of ",
                     event->subject, event->time);
}

/// Follows the stored rows, each of which says where it lies in the journal, so it does not depend on how the release
/// that wrote them chose their times. Each stage returns false once a difference or an error has been found.
class Replay {
 public:
  Replay(const Store& store, StoredSession session, std::vector<JournalEntry> journal,
         const std::vector<std::string>& variables, Simulation simulation)
      : store_(store),
        session_(std::move(session)),
        journal_(std::move(journal)),
        sampler_({}, variables),
        simulation_(std::move(simulation)) {}

  Result<ReplayReport> run() {
    if (reach_start()) {
      const auto read = store_.values(session_.id, 0, kInfinity, [&](const ValueRow& row) { return compare(row); });
      if (!read) return read.error();
      if (!error_ && report_.difference.empty()) reach_end();
    }
    if (error_) return *error_;
    report_.time = simulation_.time();
    return report_;
  }

 private:
  bool reach_start() {
    // What led up to a fork is in its parent's record.
    if (!session_.parent.empty() && !(apply_entries(session_.inherited) && move_to(session_.forked_at))) return false;
    comparing_ = true;
    return compare_events();
  }

  void reach_end() {
    if (!apply_entries(std::ssize(journal_)) || !move_to(session_.time)) return;
    if (next_event() != nullptr && !try_to_go_on()) return;
    if (const Event* missing = next_event())
      differ(fmt::format("stored {}, replayed no more events", describe(missing)));
  }

  bool compare(const ValueRow& row) {
    if (!apply_entries(row.journal) || !(row.before ? move_towards(row.time) : move_to(row.time))) return false;
    std::string difference = difference_from(row);
    // The row may be from a later round of the same instant.
    while (!difference.empty() && !simulation_.stopped() && simulation_.horizon() == simulation_.time()) {
      if (!advance(simulation_.time(), simulation_.time())) return false;
      difference = difference_from(row);
    }
    if (!difference.empty()) return differ(std::move(difference));
    ++report_.rows;
    return true;
  }

  std::string difference_from(const ValueRow& row) {
    const std::vector<double> values = sampler_.read(simulation_, std::max(row.time, simulation_.time()));
    for (std::size_t column = 0; column < std::min(row.values.size(), values.size()); ++column) {
      if (std::isnan(row.values[column]) || row.values[column] == values[column]) continue;
      return fmt::format("{} at {} s: stored {}, replayed {}", sampler_.columns()[column], row.time, row.values[column],
                         values[column]);
    }
    return {};
  }

  bool apply_entries(std::int64_t count) {
    for (; report_.entries < std::min(count, std::ssize(journal_)); ++report_.entries) {
      const JournalEntry& entry = journal_[report_.entries];
      if (!move_to(entry.time) || (entry.stopped && !try_to_go_on()) || !apply(entry)) return false;
    }
    return true;
  }

  bool apply(const JournalEntry& entry) {
    if (const Result<void> obeyed = obey(simulation_, entry); !obeyed) {
      return differ(fmt::format("journal entry {} is refused:\n{}", report_.entries + 1, obeyed.error().message));
    }
    return compare_events();
  }

  /// Until `time` can be read, without settling what is due there.
  bool move_towards(double time) {
    while (simulation_.horizon() < time) {
      if (!advance(simulation_.horizon(), time)) return false;
    }
    return true;
  }

  bool move_to(double time) {
    while (simulation_.time() < time) {
      if (!advance(time, time)) return false;
    }
    return true;
  }

  bool advance(double until, double goal) {
    const auto advanced = simulation_.advance(until);
    if (!compare_events()) return false;
    if (advanced || simulation_.time() >= goal) return true;
    return differ(fmt::format("the world stopped at {} s, and had gone on to {} s:\n{}", simulation_.time(), goal,
                              advanced.error().message));
  }

  /// A world may stop only when asked to leave the time that it has reached.
  bool try_to_go_on() {
    if (!simulation_.stopped()) std::ignore = simulation_.advance(std::nextafter(simulation_.time(), kInfinity));
    return compare_events();
  }

  bool compare_events() {
    const std::vector<Event> events = simulation_.take_events();
    if (!comparing_) return true;
    for (const Event& event : events) {
      const Event* stored = next_event();
      if (error_) return false;
      // A statement is committed before it runs, so an open session may lack the events of its last one.
      if (stored == nullptr && session_.closed.empty() && event.time >= session_.time) return true;
      if (stored == nullptr || !same(*stored, event)) {
        return differ(fmt::format("stored {}, replayed {}", describe(stored), describe(&event)));
      }
      ++report_.events;
    }
    return true;
  }

  const Event* next_event() {
    if (report_.events == page_start_ + std::ssize(page_)) {
      auto page = store_.events(session_.id, report_.events, 4096);
      if (!page) error_ = page.error();
      page_start_ = report_.events;
      page_ = page ? std::move(*page) : std::vector<Event>();
    }
    return page_.empty() ? nullptr : &page_[report_.events - page_start_];
  }

  bool differ(std::string difference) {
    report_.difference = std::move(difference);
    return false;
  }

  const Store& store_;
  StoredSession session_;
  std::vector<JournalEntry> journal_;
  Sampler sampler_;
  Simulation simulation_;

  bool comparing_ = false;
  std::vector<Event> page_;
  std::int64_t page_start_ = 0;
  ReplayReport report_;
  std::optional<Error> error_;
};

}  // namespace

Result<ReplayReport> replay(const Store& store, std::string_view id) {
  const auto past = Past::open(store, std::string(id));
  if (!past) return past.error();
  const auto variables = store.variables(id);
  if (!variables) return variables.error();
  return Replay(store, past->session(), past->journal(), *variables, past->start()).run();
}

}  // namespace isqs
