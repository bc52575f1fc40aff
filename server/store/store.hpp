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

  /// Deletes a session with all that was stored of it. Its forks stay whole. Drop its recorder first.
  Result<void> remove(std::string_view id) const;

  /// Until the result is dropped, all reads see one state of the file. For a store that is open for reading.
  [[nodiscard]] std::shared_ptr<void> snapshot() const;

 private:
  friend class Recorder;
  explicit Store(std::shared_ptr<Database> database);

  std::shared_ptr<Database> database_;
};

}  // namespace isqs
