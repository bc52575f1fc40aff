#include "store/retrace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "store/digest.hpp"

namespace isqs {
namespace {

constexpr std::int64_t kEventsAtOnce = 1024;
/// How far an event may move, in tolerances of the time so far.
constexpr double kLeeway = 100;

Error damaged(std::string_view what) { return {Reason::kStorage, fmt::format("its record is damaged: {}", what)}; }

Result<void> check(const StoredSession& session, const std::vector<JournalEntry>& journal, const TraceEnd& end) {
  Digest digest = 0;
  for (const JournalEntry& entry : journal) digest = digest_of(entry, digest);
  if (digest != session.digest) return damaged("its journal is not the one that was written");
  if (session.inherited < 0 || session.inherited > std::ssize(journal)) return damaged("it forks from nowhere");

  const double interval = session.setup.sampling.interval;
  if (!(interval >= kShortestInterval && std::isfinite(interval))) return damaged("it has no sampling interval");
  const double last_row = end.last_row ? end.last_row->time : session.forked_at;
  const double last_entry = journal.empty() ? 0 : journal.back().time;
  if (!(session.time >= std::max({0.0, last_row, last_entry}) && session.time <= last_row + 2 * interval)) {
    return damaged("its time does not agree with its journal and its values");
  }
  return {};
}

}  // namespace

Retrace::Retrace(Store store, StoredSession session, std::vector<JournalEntry> journal, TraceEnd end)
    : store_(std::move(store)), session_(std::move(session)), journal_(std::move(journal)), end_(std::move(end)) {}

Result<Retrace> Retrace::open(const Store& store, const std::string& id) {
  const std::shared_ptr<void> one_state = store.snapshot();
  auto session = store.session(id);
  if (!session) return session.error();
  auto journal = store.journal(id);
  if (!journal) return journal.error();
  auto end = store.trace_end(id);
  if (!end) return end.error();
  if (auto sound = check(*session, *journal, *end); !sound) return sound.error();
  return Retrace(store, std::move(*session), std::move(*journal), std::move(*end));
}

void Retrace::observe(std::span<const Event> events) {
  for (const Event& event : events) {
    // Those that led up to a fork are in its parent's record.
    const std::int64_t index = seen_++ - session_.events_before;
    if (agreement_ && index >= 0) agreement_ = compare(event, index);
  }
}

Result<void> Retrace::compare(const Event& event, std::int64_t index) {
  const double leeway = kLeeway * session_.setup.tolerance * std::max(1.0, event.time);
  const auto differs = [&] {
    return Error{Reason::kStorage, fmt::format("run again, it does not do what it did at {:.6g} s", event.time)};
  };
  if (index >= end_.events) {
    if (event.time < session_.time - leeway) return differs();
    unstored_.push_back(event);
    return {};
  }
  if (index == page_start_ + std::ssize(page_)) {
    auto page = store_.events(session_.id, index, kEventsAtOnce);
    if (!page) return page.error();
    if (page->empty()) return damaged("some of its events are missing");
    page_ = std::move(*page);
    page_start_ = index;
  }
  const Event& stored = page_[index - page_start_];
  const auto facts = [](const Event& one) { return std::tie(one.kind, one.name, one.subject, one.action); };
  if (facts(stored) != facts(event) || !(std::abs(stored.time - event.time) <= leeway)) return differs();
  return {};
}

}  // namespace isqs
