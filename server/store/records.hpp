#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "world/event.hpp"

namespace isqs {

/// Which values a session keeps. Inputs, faults, sensors and states always are.
struct Sampling {
  double interval = 1;                 ///< Seconds of simulated time between rows.
  bool everything = false;             ///< Every variable but the parameters.
  std::vector<std::string> variables;  ///< The paths of further ones, such as `pipe.a.p`.
};

/// What decides a session's course, besides its scenario and its journal.
struct SessionSetup {
  double tolerance = 1e-6;
  std::uint64_t seed = 0;
  std::vector<std::pair<std::string, std::string>> settings;
  Sampling sampling;
  std::string role = "instructor";  ///< Of the clients that name none.
};

struct StoredSession {
  std::string id;
  std::string scenario;
  std::string created;  ///< In UTC: `2030-01-31T12:00:00Z`.
  std::string closed;   ///< Empty while it runs, and if its server died.
  std::string version;  ///< Of the isqs that ran it.
  double time = 0;      ///< The simulated time up to which it is stored.
  SessionSetup setup;

  // A fork has its own copy of the journal that led to it. Its events and values begin where it does.
  std::string parent;
  double forked_at = 0;
  std::int64_t inherited = 0;  ///< How many journal entries are its parent's.

  // A rewind leaves what the session had been as a branch, under a new id.
  std::string branch_of;
  double rewound_to = 0;
  std::int64_t record = 0;  ///< It changes when the session is rewound.
};

/// A place in the course of a stored session.
struct Moment {
  std::string session;
  double time = 0;
  std::int64_t journal = 0;  ///< How many entries had been made.
};

struct Snapshot {
  std::string name;
  Moment moment;
};

/// Somebody who has joined a session.
struct Attendee {
  std::string name;
  std::string role;
  std::string body;
};

/// Ends the runner of what is to outlast its participant, whose actions are released by name.
inline constexpr const char* kDetached = " (detached)";

/// One call that changed a simulation.
struct JournalEntry {
  enum class Kind : std::uint8_t { kStatements, kDemonstration, kCancel };

  Kind kind = Kind::kStatements;
  std::string runner;
  std::string source;   ///< The name under which the statements were checked, which messages show.
  std::string text;     ///< The statements.
  ActionId action = 0;  ///< The one to cancel.

  // The recorder fills these in.
  double time = 0;
  bool stopped = false;  ///< The world had stopped.
  std::string created;   ///< In UTC. It is now, unless given.
};

/// The sampled variables at one moment.
struct ValueRow {
  double time = 0;
  std::int64_t journal = 0;    ///< How many journal entries had been made.
  bool before = false;         ///< The values are those just before the events at `time`.
  std::vector<double> values;  ///< In SI, in the order of the session's variables; NaN for what does not exist.
};

}  // namespace isqs
