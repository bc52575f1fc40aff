#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/store.hpp"

namespace isqs {

/// Holds a session that is being run again against its stored events, and keeps those that were never stored.
///
/// It allows for the numerics of another release or machine, as long as the same things happen in the same order. Its
/// messages tell nothing of the world, since any role may read them.
class Retrace {
 public:
  /// It fails if what is stored of the session does not hang together.
  static Result<Retrace> open(const Store& store, const std::string& id);

  const StoredSession& session() const { return session_; }
  const std::vector<JournalEntry>& journal() const { return journal_; }
  const TraceEnd& end() const { return end_; }

  /// Give it every event from time 0 on.
  void observe(std::span<const Event> events);
  /// How many it has been given, and how many it must be.
  std::int64_t seen() const { return seen_; }
  std::int64_t expected() const { return session_.events_before + end_.events; }
  /// Fails once one has differed.
  const Result<void>& agreement() const { return agreement_; }
  /// A statement is committed before it runs, so the events of the last may not have been.
  const std::vector<Event>& unstored() const { return unstored_; }

 private:
  Retrace(Store store, StoredSession session, std::vector<JournalEntry> journal, TraceEnd end);
  Result<void> compare(const Event& event, std::int64_t index);

  Store store_;
  StoredSession session_;
  std::vector<JournalEntry> journal_;
  TraceEnd end_;

  std::int64_t seen_ = 0;
  std::vector<Event> page_;
  std::int64_t page_start_ = 0;
  std::vector<Event> unstored_;
  Result<void> agreement_;
};

}  // namespace isqs
