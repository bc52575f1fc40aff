#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "world/event.hpp"

namespace isqs {

using Digest = std::uint64_t;

inline constexpr double kShortestInterval = 1e-9;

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
  bool resumable = false;           ///< Until it is closed, the next server takes it up.
};

struct StoredSession {
  std::string id;
  std::string scenario;
  std::string created;   ///< In UTC: `2030-01-31T12:00:00Z`.
  std::string closed;    ///< Empty until it has been ended.
  std::string version;   ///< Of the isqs that ran it.
  double time = 0;       ///< The simulated time up to which it is stored.
  bool stopped = false;  ///< Its world had stopped at that time.
  Digest digest = 0;     ///< Of its journal.
  SessionSetup setup;

  bool parted = false;      ///< Its server has stopped, and left a row of that time.
  bool recovering = false;  ///< A server began to run it again, and was not seen to finish.
  std::string set_aside;    ///< Why a server could not go on with it, if so.

  // A fork has its own copy of the journal that led to it. Its events and values begin where it does.
  std::string parent;
  double forked_at = 0;
  std::int64_t inherited = 0;      ///< How many journal entries are its parent's.
  std::int64_t events_before = 0;  ///< How many events led up to it.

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

/// Somebody who is in a session now.
struct StoredParticipant {
  std::string id;
  Attendee attendee;
  bool stepper = false;
  std::chrono::nanoseconds idle_timeout{};
};

/// What tells a retry from a new request.
struct RequestMark {
  Digest id = 0;           ///< Of its `request_id`; 0 if it has none.
  Digest fingerprint = 0;  ///< Of all that it asks for.
};

/// The time that an `Advance` with a `request_id` was to reach.
struct AdvanceMark {
  std::int64_t number = 0;
  Digest request = 0;
  double until = 0;
};

/// So many of them are kept for a session.
inline constexpr std::int64_t kMostAdvanceMarks = 64;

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

  // Whose it is, so that a server which takes the session up can treat it as the first one did.
  std::string role;
  std::string body;
  std::string sent;  ///< The statements as they came, if `text` has put the sender's body around them.
  RequestMark request;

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

/// Where the writing of a session left off.
struct TraceEnd {
  std::int64_t events = 0;
  std::int64_t chunks = 0;
  std::optional<ValueRow> last_row;
  std::vector<std::string> variables;
  std::vector<AdvanceMark> advances;  ///< Oldest first.
};

}  // namespace isqs
