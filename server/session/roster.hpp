#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "actions/sight.hpp"
#include "isqs/v1/simulator.pb.h"
#include "session/admission.hpp"
#include "session/wall_time.hpp"
#include "store/records.hpp"

namespace isqs {

/// The runner of what is done with no participant.
inline constexpr const char* kAnonymous = "anonymous";

/// Who takes part in a session, and who has gone.
///
/// A participant is there while it has a call or stream open, and for its idle timeout after that. An empty id
/// stands for a client that has not joined, which is always there; so does a guest's, in the guest's role.
class Roster {
 public:
  /// `usual` is the role of the clients that name none.
  explicit Roster(const Role* usual) : usual_(usual) {}

  /// The name is one that nobody has and under which nothing runs, since actions are released by name.
  Result<v1::Participant> join(const v1::JoinSessionRequest& request, const Admission& admission,
                               const Simulation& simulation, WallTime now);
  /// Takes back one from before a restart, unless its role is no more. It counts as seen until `grace` or `end_grace`.
  bool restore(const StoredParticipant& stored, const Program& program, WallTime grace);
  void end_grace(WallTime now);
  void remove(const std::string& id) { members_.erase(id); }

  /// It does nothing for one that has been barred.
  void welcome(const std::string& guest, const Role* role);
  /// Keeps a guest out from now on, and gives the participants who joined by its token.
  std::vector<v1::Participant> bar(const std::string& guest);
  /// The runner of what its holders do without joining.
  static std::string guest_runner(const std::string& guest) { return "guest " + guest; }

  /// Notes a sign of life. It fails for one that is not there.
  Result<void> greet(const std::string& id, WallTime now);
  void open_call(const std::string& id);
  void close_call(const std::string& id, WallTime now);

  /// Null for an id that is empty or not there.
  const v1::Participant* find(const std::string& id) const;
  std::string runner(const std::string& id) const;
  /// It has the participant's body.
  const Role* role(const std::string& id) const;
  int size() const { return static_cast<int>(members_.size()); }
  std::vector<std::string> names() const;
  v1::Attendance attendance() const;

  std::vector<v1::Participant> gone(WallTime now) const;
  WallTime next_departure() const;

 private:
  struct Member {
    v1::Participant participant;
    const Role* role = nullptr;
    int open_calls = 0;
    WallTime last_seen;

    WallTime departure() const { return open_calls > 0 ? kNever : last_seen + span_of(participant.idle_timeout()); }
  };

  Result<const Role*> role_for(const v1::JoinSessionRequest& request, const Program& program) const;
  std::set<std::string> names_taken(const Simulation& simulation, bool for_guest) const;

  const Role* usual_;
  std::map<std::string, Member> members_;
  std::map<std::string, const Role*> guests_;
  std::set<std::string> barred_;
  bool in_grace_ = false;
};

}  // namespace isqs
