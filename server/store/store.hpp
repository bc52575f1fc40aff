#pragma once

#include <cstdint>
#include <functional>
#include <memory>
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
/// Copies share one connection, and any thread may use any of them. Other processes can read the file meanwhile.
/// A call fails with `kStorage`, or with `kSessionNotFound`.
class Store {
 public:
  /// Makes the file if there is none. One that is not ours, or is of a later release, is refused and left as it is.
  static Result<Store> open(const std::string& path);
  static Result<Store> open_for_reading(const std::string& path);

  /// Oldest first.
  Result<std::vector<StoredSession>> sessions() const;
  Result<StoredSession> session(std::string_view id) const;
  Result<ModelSources> sources(std::string_view id) const;
  Result<std::vector<JournalEntry>> journal(std::string_view id) const;
  /// At most `limit` events, after the first `skip`.
  Result<std::vector<Event>> events(std::string_view id, std::int64_t skip, std::int64_t limit) const;
  /// Those sampled at any time, in order of first appearance. A vector is its elements: `pos[1]`, `pos[2]`.
  Result<std::vector<std::string>> variables(std::string_view id) const;
  /// Gives each row from time `from` to `to` to `visit`, until that returns false. A row may lack the variables
  /// that appeared after it, and so be shorter than `variables`.
  Result<void> values(std::string_view id, double from, double to,
                      const std::function<bool(const ValueRow&)>& visit) const;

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

  /// Deletes a session with its branches and all that was stored of them. Its forks stay whole. Drop its recorder
  /// first.
  Result<void> remove(std::string_view id) const;

  /// Until the result is dropped, all reads see one state of the file. Other threads wait meanwhile.
  [[nodiscard]] std::shared_ptr<void> snapshot() const;

 private:
  friend class Recorder;
  friend class TokenTable;
  explicit Store(std::shared_ptr<Database> database);

  std::shared_ptr<Database> database_;
};

}  // namespace isqs
