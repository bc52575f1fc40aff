#include "store/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <filesystem>

#include "store/schema.hpp"

namespace isqs {
namespace {

constexpr int kBusyMilliseconds = 5000;

Error not_ours(const std::string& path) {
  return {Reason::kStorage, fmt::format("{} is not an isqs database, and was left as it is", path)};
}

/// What makes an earlier version look like this one to a reader.
std::string disguise(std::int64_t version) {
  std::string tables;
  std::string sessions;
  std::string events;
  std::string journal;
  for (const Migration& migration : std::span(kMigrations).subspan(version - 1)) {
    tables += migration.empty_tables;
    sessions += migration.session_columns;
    events += migration.event_columns;
    journal += migration.journal_columns;
  }
  return fmt::format(
      "{} CREATE TEMP VIEW sessions AS SELECT *{} FROM main.sessions; "
      "CREATE TEMP VIEW events AS SELECT *{} FROM main.events; "
      "CREATE TEMP VIEW journal AS SELECT *{} FROM main.journal",
      tables, sessions, events, journal);
}

}  // namespace

Result<std::shared_ptr<Database>> Database::open(const std::string& path, Access access) {
  std::error_code ignored;
  if (access == Access::kRead && !std::filesystem::exists(path, ignored)) {
    return Error{Reason::kStorage,
                 fmt::format("there is no database {}; `isqs serve` makes one, and --db names another", path)};
  }
  if (path.empty()) return Error{Reason::kStorage, "the database's name is empty"};

  // To SQLite a relative name can be a URI or mean memory. A reader opens for writing too, where it may, since
  // only then can it clear the log's files away when it is the last to leave.
  const std::string file = std::filesystem::absolute(path, ignored).string();
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (access == Access::kWrite ? SQLITE_OPEN_CREATE : 0);
  auto database = std::make_shared<Database>(path);
  if (sqlite3_open_v2(file.c_str(), &database->connection_, flags, nullptr) != SQLITE_OK) return database->last_error();
  sqlite3_busy_timeout(database->connection_, kBusyMilliseconds);

  // Closing would otherwise fold the log of a file that we refuse into it.
  sqlite3_db_config(database->connection_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  if (auto adopted = database->adopt(access); !adopted) return adopted.error();
  sqlite3_db_config(database->connection_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);

  const auto configured = database->execute(
      access == Access::kRead ? "PRAGMA query_only = ON"
                              : "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON");
  if (!configured) return configured.error();
  return database;
}

Result<void> Database::adopt(Access access) {
  std::error_code ignored;
  const bool makes_schema = access == Access::kWrite && std::filesystem::file_size(path_, ignored) == 0;
  SqlTransaction transaction(*this, makes_schema ? Access::kWrite : Access::kRead);
  if (makes_schema && transaction.execute("SELECT count(*) FROM sqlite_schema") == 0) {
    transaction.execute_all(kSchema);
    transaction.execute_all(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = 1", kApplicationId).c_str());
  }
  const auto application = transaction.execute("PRAGMA application_id");
  const auto version = transaction.execute("PRAGMA user_version");
  if (auto committed = transaction.commit(); !committed) return committed;

  if (application != kApplicationId || version < 1) return not_ours(path_);
  if (version > kSchemaVersion) {
    return Error{Reason::kStorage,
                 fmt::format("{} was written by a newer isqs (its schema is version {}, and this release knows {}), "
                             "and was left as it is",
                             path_, *version, kSchemaVersion)};
  }
  if (version == kSchemaVersion) return {};
  return access == Access::kRead ? execute(disguise(*version).c_str()) : migrate();
}

Result<void> Database::migrate() {
  SqlTransaction transaction(*this, Access::kWrite);
  // Another server may have got there first.
  for (auto version = transaction.execute("PRAGMA user_version").value_or(kSchemaVersion); version < kSchemaVersion;) {
    transaction.execute_all(kMigrations.at(version - 1).change);
    transaction.execute_all(fmt::format("PRAGMA user_version = {}", ++version).c_str());
  }
  return transaction.commit();
}

Database::~Database() {
  for (const auto& [sql, statement] : prepared_) sqlite3_finalize(statement);
  sqlite3_close(connection_);
}

Result<void> Database::execute(const char* sql) {
  if (sqlite3_exec(connection_, sql, nullptr, nullptr, nullptr) != SQLITE_OK) return last_error();
  return {};
}

Error Database::last_error() const {
  if (sqlite3_errcode(connection_) == SQLITE_NOTADB) return not_ours(path_);
  return {Reason::kStorage, fmt::format("database {}: {}", path_, sqlite3_errmsg(connection_))};
}

Rows::~Rows() { sqlite3_reset(statement_); }

bool Rows::next() {
  if (transaction_.error_) return false;
  const int status = sqlite3_step(statement_);
  if (status != SQLITE_ROW && status != SQLITE_DONE) transaction_.check(status);
  return status == SQLITE_ROW;
}

std::int64_t Rows::integer(int column) const { return sqlite3_column_int64(statement_, column); }

double Rows::real(int column) const { return sqlite3_column_double(statement_, column); }

std::string Rows::bytes(int column) const {
  const auto* first = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  if (first == nullptr) return {};
  return {first, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

SqlTransaction::SqlTransaction(Database& database, Database::Access access)
    : database_(database), lock_(database.mutex_), writes_(access == Database::Access::kWrite) {
  execute(writes_ ? "BEGIN IMMEDIATE" : "SAVEPOINT reading");
  open_ = !error_;
}

SqlTransaction::~SqlTransaction() {
  // It fails only if SQLite has rolled back already.
  if (open_) sqlite3_exec(database_.connection_, writes_ ? "ROLLBACK" : "RELEASE reading", nullptr, nullptr, nullptr);
}

void SqlTransaction::execute_all(const char* sql) {
  if (error_) return;
  if (auto done = database_.execute(sql); !done) fail(done.error());
}

void SqlTransaction::fail(Error error) {
  if (!error_) error_ = std::move(error);
}

Result<void> SqlTransaction::commit() {
  execute(writes_ ? "COMMIT" : "RELEASE reading");
  if (error_) return *error_;
  open_ = false;
  return {};
}

void SqlTransaction::bind(sqlite3_stmt* statement, int parameter, std::int64_t value) {
  check(sqlite3_bind_int64(statement, parameter, value));
}

void SqlTransaction::bind(sqlite3_stmt* statement, int parameter, double value) {
  check(sqlite3_bind_double(statement, parameter, value));
}

void SqlTransaction::bind(sqlite3_stmt* statement, int parameter, std::string_view text) {
  // A null pointer would be stored as null.
  const char* first = text.empty() ? "" : text.data();
  check(sqlite3_bind_text64(statement, parameter, first, text.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void SqlTransaction::bind(sqlite3_stmt* statement, int parameter, std::span<const std::byte> blob) {
  check(sqlite3_bind_blob64(statement, parameter, blob.data(), blob.size(), SQLITE_TRANSIENT));
}

sqlite3_stmt* SqlTransaction::prepare(const char* sql) {
  if (error_) return nullptr;
  sqlite3_stmt*& statement = database_.prepared_[sql];
  if (statement == nullptr) check(sqlite3_prepare_v2(database_.connection_, sql, -1, &statement, nullptr));
  return statement;
}

void SqlTransaction::check(int status) {
  if (status != SQLITE_OK) fail(database_.last_error());
}

}  // namespace isqs
