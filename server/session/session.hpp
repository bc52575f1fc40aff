#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "english/understand.hpp"
#include "isqs/v1/simulator.pb.h"
#include "schematic/schematic.hpp"
#include "session/admission.hpp"
#include "session/census.hpp"
#include "session/clock.hpp"
#include "session/first_answers.hpp"
#include "session/journalled_world.hpp"
#include "session/reply.hpp"
#include "session/roster.hpp"
#include "session/thread_pool.hpp"
#include "session/watcher.hpp"

namespace isqs {

using Empty = google::protobuf::Empty;

class Recovery;
struct Recovered;

/// What a server's sessions have in common.
struct Surroundings {
  ThreadPool& pool;
  Store store;
  std::shared_ptr<Tally> tally;
};

/// A copy of a session's world, and the role of whoever made it.
struct Fork {
  JournalledWorld world;
  const Role* role = nullptr;
};

/// One running world, with its clock, participants and watchers.
///
/// Any thread may call it. A call returns at once; its work is done on the session's strand, in the order of the
/// calls. Time passes there too, in turns of a few milliseconds, so that no world holds up a request for long.
class Session : public std::enable_shared_from_this<Session> {
 public:
  /// `identity` has what never changes, with a role that the world has. The clock has been through `check_clock`.
  static std::shared_ptr<Session> start(const Surroundings& surroundings, v1::Session identity, JournalledWorld world,
                                        const v1::Clock& clock);
  /// One that an earlier server left. The first call that needs its world recovers that, and later ones wait.
  static std::shared_ptr<Session> take_up(const Surroundings& surroundings, v1::Session identity,
                                          const StoredSession& stored, double recovery_limit);

  const v1::Session& identity() const { return identity_; }

  /// It also answers once the session has ended.
  void get(const std::string& participant, Reply<v1::Session> reply);
  /// Likewise, without waiting for a recovery.
  void glance(Reply<v1::Session> reply);
  void fork(const std::string& participant, std::string id, Reply<Fork> reply);

  // After one of these, open calls and all later ones fail with `why`.
  /// Closes the trace. If that cannot be stored, the session goes on.
  void end(Error why, Reply<v1::Session> reply);
  /// Leaves it for the next server, with its participants and their actions.
  void suspend(Error why, Job done);
  /// Stores nothing more.
  void discard(Error why, Job done);

  void join(const v1::JoinSessionRequest& request, const Admission& admission, Reply<v1::Participant> reply);
  void leave(const v1::LeaveSessionRequest& request, Reply<Empty> reply);
  /// Any but a cognitive action.
  void act(const v1::ActRequest& request, Reply<v1::ActResponse> reply);
  void get_action(const v1::GetActionRequest& request, Reply<v1::Action> reply);
  void cancel_action(const v1::CancelActionRequest& request, Reply<v1::Action> reply);
  void set_clock(const v1::SetClockRequest& request, Reply<v1::Session> reply);
  void describe(const v1::DescribeRequest& request, Reply<v1::Description> reply);
  void get_schematic(const v1::GetSchematicRequest& request, Reply<v1::Schematic> reply);
  void create_snapshot(const v1::SnapshotRequest& request, Reply<v1::Snapshot> reply);
  void delete_snapshot(const v1::SnapshotRequest& request, Reply<Empty> reply);
  void list_snapshots(const v1::ListSnapshotsRequest& request, Reply<v1::ListSnapshotsResponse> reply);
  /// `branch` is an unused id for what is left behind.
  void rewind(const v1::RewindRequest& request, std::string branch, Reply<v1::RewindResponse> reply);
  /// Brings the stored trace up to now.
  void save(Reply<Empty> reply);

  // For the holders of join tokens.
  /// Tells whether a role does everything. It fails if there is no such role, or it has no such body.
  void vouch(const std::string& role, const std::string& body, Reply<bool> reply);
  /// Lets later calls give `guest` as their participant, and so have that role without joining.
  void welcome(const std::string& guest, const std::string& role, const std::string& body);
  /// Ends a guest's open calls, dismisses its participants, and admits it no more.
  void expel(const std::string& guest);

  // Calls that stay open, each under a new ticket. An outlet is used only after a reply that is no error.
  Ticket new_ticket() { return ++last_ticket_; }
  /// A cognitive action.
  void ask(Ticket ticket, const v1::ActRequest& request, Reply<v1::ActResponse> reply);
  void wait_action(Ticket ticket, const v1::WaitActionRequest& request, Reply<v1::Action> reply);
  void advance(Ticket ticket, const v1::AdvanceRequest& request, Reply<v1::AdvanceResponse> reply);
  /// An advance that only waits for others to make time pass.
  void await(Ticket ticket, const v1::AdvanceRequest& request, Reply<v1::AdvanceResponse> reply);
  void watch(Ticket ticket, const v1::WatchRequest& request, Outlet outlet, Reply<Empty> reply);
  /// Keeps a participant there for as long as a two-way stream lasts.
  void attend(Ticket ticket, const v1::InteractRequest::Open& request, const Admission& admission, Outlet outlet,
              Reply<v1::Participant> reply);
  /// Sends frames to the outlet of an `attend`, in place of its earlier watch unless this one is refused.
  void watch_on(Ticket ticket, const v1::WatchRequest& request, Reply<Empty> reply);
  /// The client has gone. If its call is still open, that fails with `kCancelled`.
  void abandon(Ticket ticket);

 private:
  struct OpenCall {
    std::string participant;
    Outlet outlet;  ///< That of a call with one reply only closes, by replying.
    bool owns_participant = false;
  };

  struct Wait {
    ActionId action = 0;
    const Role* role = nullptr;
    Reply<v1::Action> reply;
  };

  struct Advance {
    v1::AdvanceRequest request;
    const Role* role = nullptr;
    bool after_finish = false;  ///< It was asked for when the exercise had already finished.
    bool only_waits = false;
    double until = 0;
    std::shared_ptr<const Script> condition;
    std::optional<double> holds_at;
    Reply<v1::AdvanceResponse> reply;
  };

  Session(const Surroundings& surroundings, v1::Session identity, const v1::Clock& clock);
  void take_world(JournalledWorld world);

  // Requests, in session.cpp.
  template <class T, class Work>
  void submit(const std::string& participant, Reply<T> reply, Work work);
  Result<void> admit(const std::string& participant, const Job& work);
  Result<v1::Participant> enrol(const v1::JoinSessionRequest& request, const Admission& admission);
  Result<v1::ActResponse> perform(const v1::ActRequest& request, const RequestMark& mark);
  Result<ActionId> start_action(const v1::ActRequest& request, const RequestMark& mark);
  Result<v1::Action> cancel(const v1::CancelActionRequest& request);
  Result<void> begin_advance(Ticket ticket, Advance advance);
  Result<Empty> begin_watch(Ticket ticket, const v1::WatchRequest& request, const Role* role);
  void open_call(Ticket ticket, OpenCall call);
  OpenCall close_call(Ticket ticket);
  Result<void> dismiss(const v1::Participant& participant, bool keep_actions);
  Result<void> finish(const Error& why);
  void crash(const std::exception& fault);
  void drop_world(const Error& why);
  v1::Session summary(const std::string& participant) const;
  void report();

  // In waking.cpp.
  void when_awake(Job job);
  void wake();
  void watch_recovery();
  void come_back(Recovered recovered);
  void stop_waiting();
  void set_aside(const std::string& reason, const Error& why);

  // In questions.cpp.
  Result<void> begin_question(Ticket ticket, const v1::ActRequest& request, const Reply<v1::ActResponse>& reply);

  // In station.cpp.
  Result<void> admit_to_station(const std::string& participant);
  void take_over(JournalledWorld world);

  // Time, in turn.cpp.
  void turn();
  void drop_the_gone();
  bool pass_time();
  void step(double limit);
  void notice_instant();
  void pause_at_finish();
  void answer_waits();
  void answer_advances();
  void fail_advances(const Error& why);
  std::optional<v1::AdvanceResponse::Outcome> outcome_of(const Advance& advance) const;
  v1::Frame with_clock(v1::Frame frame) const;
  void publish();
  void save_what_happened();
  Result<void> save_now();
  void set_alarm();

  const v1::Session identity_;
  const Store store_;
  const std::shared_ptr<Tally> tally_;
  Strand strand_;
  std::atomic<bool> leaving_ = false;  ///< It cuts a rewind short.
  std::atomic<Ticket> last_ticket_ = 0;

  // The rest belongs to the strand.
  std::optional<JournalledWorld> world_;  ///< From its start or recovery, until it ends.
  std::shared_ptr<Recovery> recovery_;    ///< Until then.
  std::vector<Job> deferred_;             ///< The calls that wait for the recovery.
  Error ended_;
  std::string set_aside_;
  bool closed_ = false;  ///< It has been ended or deleted.
  double time_without_world_ = 0;
  Census reported_;
  Clock clock_;
  Roster roster_{nullptr};
  FirstAnswers first_answers_;
  std::shared_ptr<const schematic::Arrangement> arrangement_;  ///< Once somebody has asked for a schematic.
  std::map<std::string, english::Discourse> discourses_;       ///< By participant.

  std::map<Ticket, OpenCall> calls_;
  std::map<Ticket, Wait> waits_;
  std::map<Ticket, Advance> advances_;
  std::map<Ticket, Watcher> watchers_;

  int rewinds_ = 0;
  std::uint64_t comings_and_goings_ = 1;
  bool finished_ = false;
  bool turn_posted_ = false;
  WallTime last_turn_;
  WallTime save_due_ = kNever;
  bool save_failed_ = false;
};

}  // namespace isqs
