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

  void add(const Event& event) { events_.push_back(event); }
  void add(ValueRow row);
  bool full() const;
  std::int64_t journal_size() const { return journal_size_; }

  struct Commit {
    double time = 0;                         ///< How far the session has got.
    std::span<const std::string> variables;  ///< All that it has had.
    const JournalEntry* entry = nullptr;
    bool closes = false;
  };
  Result<void> commit(const Commit& commit);

 private:
  SessionWriter(std::shared_ptr<Database> database, std::int64_t session, std::int64_t journal_size)
      : database_(std::move(database)), session_(session), journal_size_(journal_size) {}

  void write_events(SqlTransaction& transaction) const;
  void write_chunks(SqlTransaction& transaction, std::size_t rows_per_chunk, std::size_t variables) const;

  std::shared_ptr<Database> database_;
  std::int64_t session_;
  std::int64_t journal_size_;
  std::int64_t events_written_ = 0;
  std::size_t variables_written_ = 0;
  std::int64_t full_chunks_ = 0;

  std::vector<Event> events_;
  /// Those of the last chunk stay until it is full, and it is written anew each time: short chunks compress badly.
  std::vector<ValueRow> rows_;
  std::size_t new_cells_ = 0;
};

}  // namespace isqs
