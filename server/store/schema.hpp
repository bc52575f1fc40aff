#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace isqs {

/// `isqs` in ASCII.
inline constexpr std::int64_t kApplicationId = 0x69737173;
inline constexpr std::int64_t kSchemaVersion = 4;

/// How the journal spells each `JournalEntry::Kind`.
inline constexpr std::array<std::string_view, 3> kJournalKinds = {"statements", "demonstration", "cancel"};

/// Version 1, which every later release must open: change it by a migration, never here. Kinds are stored as words
/// and variables by name, so that nothing in a file depends on the order of an enum or on the engine's layout.
/// SQLite keeps these comments, and shows them to whoever opens the file.
inline constexpr const char* kSchema = R"sql(
CREATE TABLE sources (
  -- Each text is kept once, however many sessions use it.
  number INTEGER PRIMARY KEY,
  name   TEXT NOT NULL,
  text   TEXT NOT NULL
) STRICT;
CREATE INDEX sources_by_name ON sources (name);

CREATE TABLE sessions (
  number            INTEGER PRIMARY KEY AUTOINCREMENT,
  id                TEXT NOT NULL UNIQUE,
  scenario          TEXT NOT NULL,
  source            INTEGER NOT NULL REFERENCES sources,
  version           TEXT NOT NULL,     -- of the isqs that ran it
  created           TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
  closed            TEXT,              -- null while it runs, and if its server died
  time              REAL NOT NULL,     -- the simulated seconds up to which it is stored
  tolerance         REAL NOT NULL,
  seed              INTEGER NOT NULL,  -- 64 bits, to be read as unsigned
  sample_interval   REAL NOT NULL,
  sample_everything INTEGER NOT NULL,
  parent            TEXT,              -- the id of the session that it is a fork of, which may be gone
  forked_at         REAL,
  inherited         INTEGER            -- how many journal entries are the parent's
) STRICT;
CREATE INDEX sessions_by_source ON sessions (source);

CREATE TABLE imports (
  session  INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  number   INTEGER NOT NULL,
  importer TEXT NOT NULL,     -- the name of the source that asked
  name     TEXT NOT NULL,     -- as it asked
  bundled  INTEGER NOT NULL,
  source   INTEGER NOT NULL REFERENCES sources,
  PRIMARY KEY (session, number)
) STRICT, WITHOUT ROWID;
CREATE INDEX imports_by_source ON imports (source);

CREATE TABLE settings (
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  number  INTEGER NOT NULL,
  name    TEXT NOT NULL,
  value   TEXT NOT NULL,
  PRIMARY KEY (session, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE sample_requests (
  -- Variables to sample besides inputs, faults, sensors and states.
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  number  INTEGER NOT NULL,
  path    TEXT NOT NULL,
  PRIMARY KEY (session, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE journal (
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  number  INTEGER NOT NULL,
  created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
  time    REAL NOT NULL,
  kind    TEXT NOT NULL,     -- statements, demonstration or cancel
  runner  TEXT NOT NULL,
  source  TEXT NOT NULL,     -- the name under which the statements were checked
  text    TEXT NOT NULL,
  action  INTEGER NOT NULL,  -- the one cancelled, or 0
  stopped INTEGER NOT NULL,  -- whether the world had stopped
  PRIMARY KEY (session, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE events (
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  number  INTEGER NOT NULL,
  time    REAL NOT NULL,
  kind    TEXT NOT NULL,
  name    TEXT NOT NULL,
  subject TEXT NOT NULL,
  hazard  INTEGER NOT NULL,
  action  INTEGER NOT NULL,  -- the one that starts or ends, or 0
  detail  TEXT NOT NULL,
  PRIMARY KEY (session, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE jumps (
  session      INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  event        INTEGER NOT NULL,
  number       INTEGER NOT NULL,
  variable     TEXT NOT NULL,
  value_before REAL,
  value_after  REAL,
  PRIMARY KEY (session, event, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE variables (
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  number  INTEGER NOT NULL,
  name    TEXT NOT NULL,
  PRIMARY KEY (session, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE chunks (
  session        INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  number         INTEGER NOT NULL,
  first_time     REAL NOT NULL,
  last_time      REAL NOT NULL,
  row_count      INTEGER NOT NULL,
  variable_count INTEGER NOT NULL,  -- it holds the session's first so many
  encoding       TEXT NOT NULL,
  data           BLOB NOT NULL,
  PRIMARY KEY (session, number)
) STRICT;
)sql";

/// The way from one version to the next.
struct Migration {
  const char* change;
  /// Gives one reader the tables that `change` adds, and leaves the file as it is.
  const char* empty_tables;
  // The same for the columns that it adds, as they go on from `SELECT *`.
  std::string_view session_columns;
  std::string_view event_columns;
  std::string_view journal_columns;
};

/// The first leads from version 1.
inline constexpr std::array<Migration, kSchemaVersion - 1> kMigrations = {{
    {R"sql(
ALTER TABLE sessions ADD COLUMN role TEXT NOT NULL DEFAULT 'instructor' /* of the clients that name none */;
ALTER TABLE events ADD COLUMN points REAL NOT NULL DEFAULT 0 /* of a score */;
ALTER TABLE events ADD COLUMN open_detail TEXT NOT NULL DEFAULT '' /* what any role is told of a failure */;
)sql",
     "", ", 'instructor' AS role", ", 0.0 AS points, '' AS open_detail"},

    {R"sql(
ALTER TABLE sessions ADD COLUMN branch_of TEXT /* the id of the session that left this one behind by rewinding */;
ALTER TABLE sessions ADD COLUMN rewound_to REAL /* the time to which that went */;
CREATE INDEX sessions_by_branch ON sessions (branch_of) WHERE branch_of IS NOT NULL;

CREATE TABLE snapshots (
  number  INTEGER PRIMARY KEY,
  owner   TEXT NOT NULL,                                          -- the id of the session that can go back to it
  name    TEXT NOT NULL,
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, -- that session, or the branch in which it lies
  time    REAL NOT NULL,
  journal INTEGER NOT NULL,                                       -- how many entries had been made
  UNIQUE (owner, name)
) STRICT;
CREATE INDEX snapshots_by_session ON snapshots (session);

CREATE TABLE attendees (
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  name    TEXT NOT NULL,
  role    TEXT NOT NULL,
  body    TEXT NOT NULL,
  PRIMARY KEY (session, name, role, body)
) STRICT, WITHOUT ROWID;
)sql",
     "CREATE TEMP TABLE snapshots (number, owner, name, session, time, journal);"
     "CREATE TEMP TABLE attendees (session, name, role, body);",
     ", NULL AS branch_of, NULL AS rewound_to", ""},

    {R"sql(
ALTER TABLE sessions ADD COLUMN resumable INTEGER NOT NULL DEFAULT 0 /* until closed, it outlasts its server */;
ALTER TABLE sessions ADD COLUMN stopped INTEGER NOT NULL DEFAULT 0 /* whether its world had stopped at `time` */;
ALTER TABLE sessions ADD COLUMN digest INTEGER NOT NULL DEFAULT 0 /* of its journal */;
ALTER TABLE sessions ADD COLUMN events_before INTEGER NOT NULL DEFAULT 0 /* how many led up to a fork */;
ALTER TABLE sessions ADD COLUMN parting_chunk INTEGER /* it holds only `time`, and goes when the session goes on */;
ALTER TABLE sessions ADD COLUMN recovering INTEGER NOT NULL DEFAULT 0 /* a server began to run it again */;
ALTER TABLE sessions ADD COLUMN set_aside TEXT /* why a server could not go on with it */;
ALTER TABLE sessions ADD COLUMN erased INTEGER NOT NULL DEFAULT 0 /* deleted, with rows yet to be cleared away */;
CREATE INDEX sessions_erased ON sessions (number) WHERE erased;

ALTER TABLE journal ADD COLUMN role TEXT NOT NULL DEFAULT '' /* of the sender */;
ALTER TABLE journal ADD COLUMN body TEXT NOT NULL DEFAULT '' /* of the sender */;
ALTER TABLE journal ADD COLUMN sent TEXT NOT NULL DEFAULT '' /* the statements as sent, if `text` adds to them */;
ALTER TABLE journal ADD COLUMN request INTEGER NOT NULL DEFAULT 0 /* a digest of the request_id, if there was one */;
ALTER TABLE journal ADD COLUMN fingerprint INTEGER NOT NULL DEFAULT 0 /* a digest of that request */;

CREATE TABLE participants (
  -- Those who are in a session now.
  owner        TEXT NOT NULL,  -- the id of the session
  id           TEXT NOT NULL,
  name         TEXT NOT NULL,
  role         TEXT NOT NULL,
  body         TEXT NOT NULL,
  stepper      INTEGER NOT NULL,
  idle_timeout INTEGER NOT NULL,  -- in nanoseconds
  PRIMARY KEY (owner, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE advances (
  -- The last few that had a request_id.
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  number  INTEGER NOT NULL,
  request INTEGER NOT NULL,  -- a digest of the request_id
  until   REAL NOT NULL,
  PRIMARY KEY (session, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE join_tokens (
  id         TEXT PRIMARY KEY,
  hash       TEXT NOT NULL UNIQUE,  -- SHA-256 of the token, which is kept nowhere
  session    TEXT NOT NULL,         -- its id; it may be one that stores nothing
  role       TEXT NOT NULL,
  body       TEXT NOT NULL,
  label      TEXT NOT NULL,
  keeps_time INTEGER NOT NULL,
  instructs  INTEGER NOT NULL,
  created    INTEGER NOT NULL,      -- in milliseconds since 1970
  expires    INTEGER NOT NULL       -- likewise; 0 is never
) STRICT;
)sql",
     "",
     ", 0 AS resumable, 0 AS stopped, 0 AS digest, 0 AS events_before, 0 AS recovering, NULL AS set_aside, "
     "0 AS erased, NULL AS parting_chunk",
     "", ", '' AS role, '' AS body, '' AS sent, 0 AS request, 0 AS fingerprint"},
}};

}  // namespace isqs
