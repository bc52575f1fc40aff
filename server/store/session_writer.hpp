#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/model.hpp"
#include "store/records.hpp"

namespace isqs {

class Database;
class SqlTransaction;

/// Appends to one session's tables. What it is given waits in memory until a `commit` succeeds.
class SessionWriter {
 public:
  static Result<SessionWriter> create(const std::shared_ptr<Database>& database, const std::string& id,
                                      const Model& model, const SessionSetup& setup);
  /// A new session with this one's scenario, setup and journal, which begins where this one was last committed.
  Result<SessionWriter> fork(const std::string& id, const std::string& role) const;
  /// A new branch of this session, with its scenario and setup and nothing else.
  Result<SessionWriter> branch(const std::string& id) const;
  /// Goes on with a stored one, whose journal has so many entries.
  static SessionWriter resume(std::shared_ptr<Database> database, const StoredSession& session, std::int64_t entries,
                              const TraceEnd& end);

  void add(const AdvanceMark& mark) { advances_.push_back(mark); }
  void add(const Event& event) { events_.push_back(event); }
  void add(ValueRow row);
  bool full() const;
  const std::shared_ptr<Database>& database() const { return database_; }
  std::int64_t record() const { return session_; }
  std::int64_t journal_size() const { return journal_size_; }

  struct Commit {
    double time = 0;                         ///< How far the session has got.
    std::span<const std::string> variables;  ///< All that it has had.
    const JournalEntry* entry = nullptr;
    bool closes = false;
    bool stopped = false;  ///< The world has.
    /// A last row for those who read the file while no server has the session. The next commit takes it away.
    const ValueRow* parting_row = nullptr;
  };
  Result<void> commit(const Commit& commit);

 private:
  SessionWriter(std::shared_ptr<Database> database, std::int64_t session, std::int64_t journal_size)
      : database_(std::move(database)), session_(session), journal_size_(journal_size) {}

  void write_events(SqlTransaction& transaction) const;
  void write_entry(SqlTransaction& transaction, const JournalEntry& entry) const;
  void write_advances(SqlTransaction& transaction) const;

  std::shared_ptr<Database> database_;
  std::int64_t session_;
  std::int64_t journal_size_;
  Digest digest_ = 0;
  std::int64_t events_written_ = 0;
  std::size_t variables_written_ = 0;
  std::int64_t full_chunks_ = 0;
  bool may_have_parted_ = false;

  std::vector<Event> events_;
  std::vector<AdvanceMark> advances_;
  /// Those of the last chunk stay until it has enough, and it is written anew each time: short chunks compress badly.
  std::vector<ValueRow> rows_;
  std::size_t new_cells_ = 0;
};

}  // namespace isqs
