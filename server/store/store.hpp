#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "formats/model.hpp"
#include "store/records.hpp"

namespace isqs {

class Database;

/// The file that `--db` names unless told otherwise.
inline constexpr const char* kDefaultDatabase = "isqs.db";

/// The database of sessions. A `Recorder` writes to it.
///
/// Copies share their connections, and any thread may use any of them. Other processes can read the file meanwhile.
/// A call fails with `kStorage`, or with `kSessionNotFound`.
class Store {
 public:
  /// Makes the file if there is none. One that is not ours, or is of a later release, is refused and left as it is.
  static Result<Store> open(const std::string& path);
  /// Likewise, for a server. It also refuses a file that is damaged or that another server has. No read then holds up a
  /// write, and the waiting for the disk is done in the background.
  static Result<Store> claim(const std::string& path);
  static Result<Store> open_for_reading(const std::string& path);

  const std::string& path() const;

  /// Oldest first.
  Result<std::vector<StoredSession>> sessions() const;
  /// Those that a server is to take up, or has set aside: resumable, and not closed. Oldest first.
  Result<std::vector<StoredSession>> resumable() const;
  Result<StoredSession> session(std::string_view id) const;
  Result<ModelSources> sources(std::string_view id) const;
  /// All of it, or else the first `limit` entries.
  Result<std::vector<JournalEntry>> journal(std::string_view id, std::int64_t limit = -1) const;
  /// At most `limit` events, after the first `skip`.
  Result<std::vector<Event>> events(std::string_view id, std::int64_t skip, std::int64_t limit) const;
  /// Those sampled at any time, in order of first appearance. A vector is its elements: `pos[1]`, `pos[2]`.
  Result<std::vector<std::string>> variables(std::string_view id) const;
  /// Gives each row from time `from` to `to` to `visit`, until that returns false. A row may lack the variables
  /// that appeared after it, and so be shorter than `variables`.
  Result<void> values(std::string_view id, double from, double to,
                      const std::function<bool(const ValueRow&)>& visit) const;
  Result<TraceEnd> trace_end(std::string_view id) const;

  /// It becomes an attendee too, which it stays.
  Result<void> add_participant(std::string_view id, const StoredParticipant& participant) const;
  Result<void> remove_participant(std::string_view id, std::string_view participant) const;
  Result<std::vector<StoredParticipant>> participants(std::string_view id) const;

  Result<void> note_recovering(std::string_view id, bool recovering) const;
  Result<void> set_aside(std::string_view id, std::string_view reason) const;
  /// Makes all that are set aside, and not closed, resumable again.
  Result<void> take_back_set_aside() const;
  Result<void> close_set_aside(std::string_view id) const;

  Result<void> add_attendee(std::string_view id, const Attendee& attendee) const;
  /// By name.
  Result<std::vector<Attendee>> attendees(std::string_view id) const;

  /// Fails with `kNameTaken` too.
  Result<void> add_snapshot(std::string_view id, const std::string& name, const Moment& moment) const;
  /// Fails with `kUnknownName` too.
  Result<void> remove_snapshot(std::string_view id, const std::string& name) const;
  /// Oldest first.
  Result<std::vector<Snapshot>> snapshots(std::string_view id) const;
  /// Those that a session has abandoned, oldest first.
  Result<std::vector<StoredSession>> branches(std::string_view id) const;
  /// Swaps the ids of a session and of a branch that has followed `source` up to that moment. The session's old record
  /// is then closed, and the branch's goes on as the session.
  Result<void> switch_to(std::string_view id, std::string_view branch, const Moment& source) const;

  /// Puts a session and its branches out of reach for good. Its forks stay whole.
  Result<void> erase(std::string_view id) const;
  /// Frees the room that erased sessions take. It may take long, but holds up no other call.
  Result<void> clear_erased(const std::stop_token& stop = {}) const;
  /// Both of those.
  Result<void> remove(std::string_view id) const;
  /// The ids of the sessions that ended more than so long ago. Branches go with their sessions, and are not listed.
  Result<std::vector<std::string>> expired(double seconds) const;

  /// Copies the database as it is at one moment to a new file, and checks the copy. If it fails, there is none.
  Result<void> back_up(const std::string& path) const;

  /// Until the result is dropped, this thread's reads see one state of the file. It must not write meanwhile.
  [[nodiscard]] std::shared_ptr<void> snapshot() const;

 private:
  friend class Recorder;
  friend class TokenTable;
  explicit Store(std::shared_ptr<Database> database);
  Result<std::vector<JournalEntry>> journal_of(std::int64_t record, std::int64_t limit) const;

  std::shared_ptr<Database> database_;
  std::int64_t newest_when_claimed_ = 0;
};

}  // namespace isqs
