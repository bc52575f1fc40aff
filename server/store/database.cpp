#include "store/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <filesystem>

#include "store/file_claim.hpp"
#include "store/periodic.hpp"
#include "store/schema.hpp"

namespace isqs {
namespace {

constexpr int kBusyMilliseconds = 5000;
constexpr int kReaders = 4;
/// A larger file is not read through at each start, which would no longer be quick.
constexpr std::uintmax_t kMostBytesChecked = 256U << 20U;
/// A checkpoint is also what takes commits from the system's cache to the disk.
constexpr std::chrono::milliseconds kCheckpointPeriod{1000};
/// At 4 kB each.
constexpr int kLongLogPages = 16384;

Error damaged(const std::string& path, std::string_view detail) {
  return {Reason::kStorage, fmt::format("the database {} is damaged ({}), and nothing more is written to it. Put a "
                                        "backup in its place, or try `.recover` in the sqlite3 program",
                                        path, detail)};
}

Error nameless() { return {Reason::kStorage, "the database's name is empty"}; }

Error not_ours(const std::string& path) {
  return {Reason::kStorage, fmt::format("{} is not an isqs database, and was left as it is", path)};
}

Error explain(const std::string& path, int status, std::string_view message) {
  switch (status & 0xFF) {
    case SQLITE_NOTADB:
      return not_ours(path);
    case SQLITE_CORRUPT:
      return damaged(path, message);
    case SQLITE_BUSY:
      return {Reason::kStorage, fmt::format("the database {} is locked by another program", path)};
    case SQLITE_FULL:
      return {Reason::kStorage, fmt::format("the database {} cannot be written: the disk is full", path)};
    case SQLITE_IOERR:
      if (status != SQLITE_IOERR && status != SQLITE_IOERR_WRITE && status != SQLITE_IOERR_SHMSIZE &&
          status != SQLITE_IOERR_TRUNCATE) {
        break;
      }
      // SQLite does not keep the system's reason for a failed write.
      return {Reason::kStorage, fmt::format("the database {} cannot be written: the disk is full or failing, or a "
                                            "limit on the size of files has been reached",
                                            path)};
    default:
      break;
  }
  return {Reason::kStorage, fmt::format("database {}: {}", path, message)};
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

Database::Database(std::string path) : path_(std::move(path)) {}

Result<std::shared_ptr<Database>> Database::open(const std::string& path, Access access) {
  std::error_code ignored;
  if (access == Access::kRead && !std::filesystem::exists(path, ignored)) {
    return Error{Reason::kStorage,
                 fmt::format("there is no database {}; `isqs serve` makes one, and --db names another", path)};
  }
  if (path.empty()) return nameless();
  auto database = std::make_shared<Database>(path);
  if (auto connected = database->connect(path, access); !connected) return connected.error();
  if (auto adopted = database->adopt(access, false); !adopted) return adopted.error();
  return database;
}

Result<std::shared_ptr<Database>> Database::claim(const std::string& path) {
  if (path.empty()) return nameless();
  auto claim = FileClaim::make(path);
  if (!claim) return claim.error();
  auto database = std::make_shared<Database>(path);
  database->claim_ = std::move(*claim);
  if (auto connected = database->connect(path, Access::kWrite); !connected) return connected.error();
  std::error_code ignored;
  const bool checks = std::filesystem::file_size(path, ignored) <= kMostBytesChecked;
  if (auto adopted = database->adopt(Access::kWrite, checks); !adopted) return adopted.error();
  if (auto added = database->add_connections(); !added) return added.error();
  return database;
}

Result<void> Database::connect(const std::string& file, Access access) {
  // To SQLite a relative name can be a URI or mean memory. A reader opens for writing too, where it may, since
  // only then can it clear the log's files away when it is the last to leave.
  std::error_code ignored;
  const std::string whole = std::filesystem::absolute(file, ignored).string();
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (access == Access::kWrite ? SQLITE_OPEN_CREATE : 0);
  if (sqlite3_open_v2(whole.c_str(), &connection_, flags, nullptr) != SQLITE_OK) return last_error();
  sqlite3_busy_timeout(connection_, kBusyMilliseconds);
  // Closing would otherwise fold the log of a file that we refuse into it.
  sqlite3_db_config(connection_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  return {};
}

Result<void> Database::adopt(Access access, bool checks) {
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
  if (auto sound = checks ? check() : Result<void>{}; !sound) return sound;
  if (version < kSchemaVersion) {
    if (auto renewed = access == Access::kRead ? execute(disguise(*version).c_str()) : migrate(); !renewed) {
      return renewed;
    }
  }
  sqlite3_db_config(connection_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
  return execute(access == Access::kRead ? "PRAGMA query_only = ON"
                                         : "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; "
                                           "PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 134217728");
}

Result<void> Database::check() {
  SqlTransaction transaction(*this, Access::kRead);
  std::string finding;
  if (Rows row = transaction.query("PRAGMA quick_check(1)"); row.next()) finding = row.bytes(0);
  if (auto committed = transaction.commit(); !committed || finding == "ok") return committed;
  return damaged(path_, finding.substr(finding.rfind('\n') + 1));
}

Result<void> Database::add_connections() {
  const auto another = [this](const char* settings) -> Result<std::unique_ptr<Database>> {
    auto other = std::make_unique<Database>(path_);
    other->damaged_ = damaged_;
    if (auto connected = other->connect(path_, Access::kRead); !connected) return connected.error();
    // A connection opens the log only when it first reads.
    if (auto set = other->execute(settings); !set) return set.error();
    if (auto read = other->execute("PRAGMA user_version"); !read) return read.error();
    return other;
  };
  for (int count = 0; count < kReaders; ++count) {
    auto reader = another("PRAGMA query_only = ON");
    if (!reader) return reader.error();
    readers_.push_back(std::move(*reader));
  }
  auto through = another("PRAGMA synchronous = NORMAL");
  if (!through) return through.error();

  // The hook takes the place of SQLite's own, by which some commit would wait for the disk with all others behind it.
  const auto note_size = [](void* self, sqlite3*, const char*, int pages) {
    static_cast<Database*>(self)->log_pages_ = pages;
    return SQLITE_OK;
  };
  sqlite3_wal_hook(connection_, note_size, this);
  checkpointer_ =
      periodically(kCheckpointPeriod,
                   [this, own = std::shared_ptr(std::move(*through))](const std::stop_token&) { checkpoint(*own); });
  return {};
}

void Database::checkpoint(Database& through) {
  const int pages = log_pages_.exchange(0);
  if (pages == 0 || *damaged_) return;
  const auto catch_up = [&] {
    int written = 0;
    int copied = 0;
    const int status =
        sqlite3_wal_checkpoint_v2(through.connection_, nullptr, SQLITE_CHECKPOINT_PASSIVE, &written, &copied);
    return status == SQLITE_OK && copied == written;
  };
  if (int none = 0; !catch_up()) return static_cast<void>(log_pages_.compare_exchange_strong(none, pages));
  // The log starts afresh only if nothing was written during a checkpoint, which on a busy server is never. Each pass
  // is shorter than the one before, so writers wait only for the shortest.
  if (pages < kLongLogPages || !catch_up() || !catch_up()) return;
  const std::scoped_lock no_writes(mutex_);
  catch_up();
}

Result<void> Database::copy_to(const std::string& file, const std::string& name) {
  Database copy(name);
  if (auto connected = copy.connect(file, Access::kWrite); !connected) return connected;
  sqlite3_db_config(copy.connection_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
  const std::scoped_lock lock(mutex_);
  sqlite3_backup* backup = sqlite3_backup_init(copy.connection_, "main", connection_, "main");
  if (backup == nullptr) return copy.last_error();
  // In one step, since any write between two would make it begin again.
  const int status = sqlite3_backup_step(backup, -1);
  if (sqlite3_backup_finish(backup) != SQLITE_OK || status != SQLITE_DONE) {
    return explain(status == SQLITE_CORRUPT || status == SQLITE_BUSY ? path_ : name, status, sqlite3_errstr(status));
  }
  // The copy is page for page, so any damage is the original's.
  copy.path_ = path_;
  return copy.check();
}

Database& Database::for_access(Access access) {
  if (access == Access::kWrite || readers_.empty()) return *this;
  const std::thread::id me = std::this_thread::get_id();
  if (user_ == me) return *this;
  for (const std::thread::id wanted : {me, std::thread::id()}) {
    for (const auto& reader : readers_) {
      if (reader->user_ == wanted) return *reader;
    }
  }
  return *readers_[std::hash<std::thread::id>{}(me) % readers_.size()];
}

Result<void> Database::migrate() {
  SqlTransaction transaction(*this, Access::kWrite);
  // Another program may have got there first.
  for (auto version = transaction.execute("PRAGMA user_version").value_or(kSchemaVersion); version < kSchemaVersion;) {
    transaction.execute_all(kMigrations.at(version - 1).change);
    transaction.execute_all(fmt::format("PRAGMA user_version = {}", ++version).c_str());
  }
  return transaction.commit();
}

Database::~Database() {
  checkpointer_ = {};
  readers_.clear();
  if (*damaged_ && connection_ != nullptr) sqlite3_db_config(connection_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  for (const auto& [sql, statement] : prepared_) sqlite3_finalize(statement);
  sqlite3_close(connection_);
}

Result<void> Database::execute(const char* sql) {
  if (sqlite3_exec(connection_, sql, nullptr, nullptr, nullptr) != SQLITE_OK) return last_error();
  return {};
}

Error Database::last_error() {
  const int status = sqlite3_extended_errcode(connection_);
  if ((status & 0xFF) == SQLITE_CORRUPT) *damaged_ = true;
  return explain(path_, status, sqlite3_errmsg(connection_));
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
    : database_(database.for_access(access)),
      lock_(database_.mutex_),
      earlier_user_(database_.user_.exchange(std::this_thread::get_id())),
      writes_(access == Database::Access::kWrite) {
  if (writes_ && *database_.damaged_) fail(damaged(database_.path_, "as a read has found"));
  execute(writes_ ? "BEGIN IMMEDIATE" : "SAVEPOINT reading");
  open_ = !error_;
  if (!writes_) return;
  // One writer waits for another program's lock. If all that stand behind it did too, the last would wait for hours.
  const bool locked_out = error_ && sqlite3_errcode(database_.connection_) == SQLITE_BUSY;
  if (std::exchange(database_.locked_out_, locked_out) != locked_out) {
    sqlite3_busy_timeout(database_.connection_, locked_out ? 0 : kBusyMilliseconds);
  }
}

SqlTransaction::~SqlTransaction() {
  // It fails only if SQLite has rolled back already.
  if (open_) sqlite3_exec(database_.connection_, writes_ ? "ROLLBACK" : "RELEASE reading", nullptr, nullptr, nullptr);
  database_.user_ = earlier_user_;
}

std::int64_t SqlTransaction::changes() const { return error_ ? 0 : sqlite3_changes(database_.connection_); }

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
