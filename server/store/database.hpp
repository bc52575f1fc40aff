#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include "language/error.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace isqs {

class FileClaim;

/// One SQLite connection, which transactions take turns with. A server's has others, for reading and for checkpoints.
class Database {
 public:
  enum class Access : std::uint8_t { kRead, kWrite };

  /// Opens a file of this release's schema, which it makes in an empty one if it may write.
  static Result<std::shared_ptr<Database>> open(const std::string& path, Access access);
  /// As `Store::claim`.
  static Result<std::shared_ptr<Database>> claim(const std::string& path);

  explicit Database(std::string path);
  ~Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  const std::string& path() const { return path_; }
  /// Fills an empty file, which messages call `name`, and checks it.
  Result<void> copy_to(const std::string& file, const std::string& name);

 private:
  friend class SqlTransaction;

  Result<void> connect(const std::string& file, Access access);
  Result<void> execute(const char* sql);
  Result<void> adopt(Access access, bool checks);
  Result<void> check();
  Result<void> migrate();
  Result<void> add_connections();
  void checkpoint(Database& through);
  Database& for_access(Access access);
  Error last_error();

  std::unique_ptr<FileClaim> claim_;
  std::string path_;
  sqlite3* connection_ = nullptr;
  std::recursive_mutex mutex_;
  std::unordered_map<const char*, sqlite3_stmt*> prepared_;  ///< By the address of their text.
  bool locked_out_ = false;                                  ///< The last try to write found another program's lock.
  /// Some connection has met damage, to which writing could add.
  std::shared_ptr<std::atomic<bool>> damaged_ = std::make_shared<std::atomic<bool>>(false);

  std::vector<std::unique_ptr<Database>> readers_;
  std::atomic<std::thread::id> user_;  ///< The thread that has a transaction on it.
  std::atomic<int> log_pages_ = 0;     ///< As of the last commit, or 0 if a checkpoint has begun since.
  std::jthread checkpointer_;
};

class SqlTransaction;

/// The rows of one query.
class Rows {
 public:
  Rows(SqlTransaction& transaction, sqlite3_stmt* statement) : transaction_(transaction), statement_(statement) {}
  ~Rows();
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;

  /// Moves to the next row. There is none after a failure.
  bool next();
  std::int64_t integer(int column) const;
  double real(int column) const;
  /// Of a text or a blob; empty for null.
  std::string bytes(int column) const;

 private:
  SqlTransaction& transaction_;
  sqlite3_stmt* statement_;
};

/// Holds the connection, and is rolled back unless committed. After its first failure it does nothing, and `commit`
/// reports that failure, so that a row of statements needs one check. Those that only read may nest.
class SqlTransaction {
 public:
  SqlTransaction(Database& database, Database::Access access);
  ~SqlTransaction();
  SqlTransaction(const SqlTransaction&) = delete;
  SqlTransaction& operator=(const SqlTransaction&) = delete;

  /// `sql` is a literal, and `values` fill its parameters.
  template <class... Values>
  Rows query(const char* sql, const Values&... values) {
    sqlite3_stmt* statement = prepare(sql);
    [[maybe_unused]] int parameter = 0;
    (bind_any(statement, ++parameter, values), ...);
    return {*this, statement};
  }

  /// Gives the first column of the first row, if there is one.
  template <class... Values>
  std::optional<std::int64_t> execute(const char* sql, const Values&... values) {
    Rows rows = query(sql, values...);
    if (!rows.next()) return {};
    return rows.integer(0);
  }

  /// How many rows the last statement changed.
  std::int64_t changes() const;
  /// Several statements with no parameters.
  void execute_all(const char* sql);
  void fail(Error error);
  Result<void> commit();

  /// Commits, and gives the value if all went well.
  template <class T>
  Result<T> commit(T value) {
    if (auto committed = commit(); !committed) return committed.error();
    return value;
  }

 private:
  friend class Rows;

  template <class T>
  void bind_any(sqlite3_stmt* statement, int parameter, const T& value) {
    if (error_) return;
    if constexpr (std::is_integral_v<T>) {
      bind(statement, parameter, static_cast<std::int64_t>(value));
    } else {
      bind(statement, parameter, value);
    }
  }
  void bind(sqlite3_stmt* statement, int parameter, std::int64_t value);
  void bind(sqlite3_stmt* statement, int parameter, double value);
  void bind(sqlite3_stmt* statement, int parameter, std::string_view text);
  void bind(sqlite3_stmt* statement, int parameter, std::span<const std::byte> blob);
  sqlite3_stmt* prepare(const char* sql);
  void check(int status);

  Database& database_;
  std::unique_lock<std::recursive_mutex> lock_;
  std::thread::id earlier_user_;
  bool writes_;
  bool open_ = false;
  std::optional<Error> error_;
};

}  // namespace isqs
