// What an instructor does to a running session as a whole: snapshots and rewinding.

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "session/session.hpp"
#include "session/submit.hpp"

namespace isqs {
namespace {

constexpr std::size_t kMaxNameBytes = 100;

v1::Snapshot to_message(const Snapshot& snapshot, const std::string& session) {
  v1::Snapshot message;
  message.set_name(snapshot.name);
  message.set_time(snapshot.moment.time);
  if (snapshot.moment.session != session) message.set_branch_id(snapshot.moment.session);
  return message;
}

v1::Branch branch_message(const std::string& id, double time, double rewound_to) {
  v1::Branch message;
  message.set_id(id);
  message.set_time(time);
  message.set_rewound_to(rewound_to);
  return message;
}

Result<Moment> snapshot_named(const Store& store, const std::string& id, const std::string& name) {
  const auto snapshots = store.snapshots(id);
  if (!snapshots) return snapshots.error();
  const auto found = std::ranges::find(*snapshots, name, &Snapshot::name);
  if (found == snapshots->end()) return Error{Reason::kUnknownName, "there is no snapshot " + quote(name)};
  return found->moment;
}

Result<Moment> target_of(const Store& store, const std::string& id, const v1::RewindRequest& request) {
  if (request.has_snapshot()) return snapshot_named(store, id, request.snapshot());
  if (!request.has_time()) return Error{Reason::kInvalidArgument, "a rewind needs a time or a snapshot"};
  const std::string& source = request.branch_id().empty() ? id : request.branch_id();
  const auto stored = store.session(source);
  if (!stored && stored.error().reason != Reason::kSessionNotFound) return stored.error();
  if (!stored || (source != id && stored->branch_of != id)) {
    return Error{Reason::kUnknownName, "this session has no branch " + quote(source)};
  }
  if (!(request.time() >= 0 && request.time() <= stored->time)) {
    return Error{Reason::kOutOfRange,
                 fmt::format("a rewind goes to a time from 0 to {} s, not to {} s", stored->time, request.time())};
  }
  const auto journal = store.journal(source);
  if (!journal) return journal.error();
  return Moment{source, request.time(),
                std::ranges::upper_bound(*journal, request.time(), {}, &JournalEntry::time) - journal->begin()};
}

}  // namespace

Result<void> Session::admit_to_station(const std::string& participant) {
  const Role* role = roster_.role(participant);
  if (!does_everything(role)) return not_allowed(role, "use snapshots or rewind");
  if (!world_->stored()) return Error{Reason::kInvalidArgument, "this session was made with recording disabled"};
  if (clock_.real_time()) pass_time();
  return save_now();
}

void Session::create_snapshot(const v1::SnapshotRequest& request, Reply<v1::Snapshot> reply) {
  submit(request.participant_id(), std::move(reply), [this, request]() -> Result<v1::Snapshot> {
    if (auto admitted = admit_to_station(request.participant_id()); !admitted) return admitted.error();
    const std::string& name = request.name();
    if (name.empty() || name.size() > kMaxNameBytes ||
        std::ranges::any_of(name, [](unsigned char letter) { return letter < ' '; })) {
      return Error{Reason::kInvalidArgument, fmt::format("a name is one line of 1 to {} bytes", kMaxNameBytes)};
    }
    const Snapshot snapshot{name, {identity_.id(), world_->time(), world_->journal_size()}};
    if (auto added = store_.add_snapshot(identity_.id(), name, snapshot.moment); !added) return added.error();
    return to_message(snapshot, identity_.id());
  });
}

void Session::delete_snapshot(const v1::SnapshotRequest& request, Reply<Empty> reply) {
  submit(request.participant_id(), std::move(reply), [this, request]() -> Result<Empty> {
    if (auto admitted = admit_to_station(request.participant_id()); !admitted) return admitted.error();
    if (auto removed = store_.remove_snapshot(identity_.id(), request.name()); !removed) return removed.error();
    return Empty{};
  });
}

void Session::list_snapshots(const v1::ListSnapshotsRequest& request, Reply<v1::ListSnapshotsResponse> reply) {
  submit(request.participant_id(), std::move(reply), [this, request]() -> Result<v1::ListSnapshotsResponse> {
    if (auto admitted = admit_to_station(request.participant_id()); !admitted) return admitted.error();
    const auto snapshots = store_.snapshots(identity_.id());
    if (!snapshots) return snapshots.error();
    const auto branches = store_.branches(identity_.id());
    if (!branches) return branches.error();
    v1::ListSnapshotsResponse response;
    for (const Snapshot& snapshot : *snapshots) *response.add_snapshots() = to_message(snapshot, identity_.id());
    for (const StoredSession& branch : *branches) {
      *response.add_branches() = branch_message(branch.id, branch.time, branch.rewound_to);
    }
    return response;
  });
}

void Session::rewind(const v1::RewindRequest& request, std::string branch, Reply<v1::RewindResponse> reply) {
  submit(request.participant_id(), std::move(reply),
         [this, request, branch = std::move(branch)]() -> Result<v1::RewindResponse> {
           if (auto admitted = admit_to_station(request.participant_id()); !admitted) return admitted.error();
           const Result<Moment> target = target_of(store_, identity_.id(), request);
           if (!target) return target.error();
           const double reached = world_->time();
           Result<JournalledWorld> earlier =
               world_->rewound(store_, identity_.id(), branch, *target, [this] { return leaving_.load(); });
           if (!earlier) return earlier.error();
           take_over(std::move(*earlier));
           spdlog::info("session {}: rewound from {} s to {} s, leaving {}", identity_.id(), reached, target->time,
                        branch);
           v1::RewindResponse response;
           response.set_time(world_->time());
           *response.mutable_abandoned() = branch_message(branch, reached, target->time);
           return response;
         });
}

void Session::take_over(JournalledWorld world) {
  const Error overtaken{Reason::kCancelled, "the session was rewound"};
  fail_advances(overtaken);
  while (!waits_.empty()) close_call(waits_.begin()->first).outlet.close(overtaken);
  world_ = std::move(world);
  ++rewinds_;
  finished_ = world_->simulation().verdict().has_value();
  v1::Clock paused = clock_.settings();
  paused.set_mode(v1::Clock::PAUSED);
  clock_.set(paused, world_->time(), wall_time());
  notice_instant();
}

}  // namespace isqs
