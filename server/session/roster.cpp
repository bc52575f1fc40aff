#include "session/roster.hpp"

#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <random>

namespace isqs {
namespace {

constexpr std::size_t kMaxNameBytes = 100;

std::string unguessable_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace

Result<v1::Participant> Roster::join(const v1::JoinSessionRequest& request, const Admission& admission,
                                     const Simulation& simulation, WallTime now) {
  // Its call was on its way when its token was withdrawn.
  if (barred_.contains(admission.guest)) return token_withdrawn();
  if (size() >= admission.most_participants) {
    return Error{Reason::kLimitExceeded,
                 fmt::format("a session may have {} participants (the server's --max-participants)",
                             admission.most_participants)};
  }
  const std::string wanted = request.name().empty() ? "client" : request.name();
  if (wanted.size() > kMaxNameBytes || std::ranges::any_of(wanted, [](unsigned char c) { return c < ' '; })) {
    return Error{Reason::kInvalidArgument, fmt::format("a name is one line of at most {} bytes", kMaxNameBytes)};
  }
  const Result<const Role*> role = role_for(request, *simulation.program());
  if (!role) return role.error();
  const auto timeout = timeout_from("idle_timeout", request.has_idle_timeout(), request.idle_timeout());
  if (!timeout) return timeout.error();

  const std::set<std::string> taken = names_taken(simulation, !admission.guest.empty());
  std::string name = wanted;
  for (int number = 2; taken.contains(name) || name.ends_with(kDetached); ++number)
    name = fmt::format("{} {}", wanted, number);

  v1::Participant participant;
  participant.set_id(admission.guest.empty() ? unguessable_id() : admission.guest + "." + unguessable_id());
  participant.set_name(name);
  participant.set_role(std::string(name_of(*role)));
  participant.set_body(std::string(body_of(*role)));
  participant.set_stepper(request.stepper());
  *participant.mutable_idle_timeout() = *timeout;
  members_[participant.id()] = {.participant = participant, .role = *role, .last_seen = now};
  return participant;
}

std::set<std::string> Roster::names_taken(const Simulation& simulation, bool for_guest) const {
  std::set<std::string> taken = {kAnonymous, "setup"};
  for (const auto& [id, member] : members_) taken.insert(member.participant.name());
  for (const auto& [guest, role] : guests_) taken.insert(guest_runner(guest));
  for (const ActionInfo& action : simulation.running_actions()) {
    if (!action.ordered) taken.insert(action.runner);
    // Whoever has the name under which an action was detached can cancel it.
    if (for_guest && action.runner.ends_with(kDetached)) {
      taken.insert(action.runner.substr(0, action.runner.rfind(kDetached)));
    }
  }
  return taken;
}

void Roster::welcome(const std::string& guest, const Role* role) {
  if (!barred_.contains(guest)) guests_[guest] = role;
}

std::vector<v1::Participant> Roster::bar(const std::string& guest) {
  barred_.insert(guest);
  guests_.erase(guest);
  std::vector<v1::Participant> holders;
  for (const auto& [id, member] : members_) {
    if (belongs_to(id, guest)) holders.push_back(member.participant);
  }
  return holders;
}

bool Roster::restore(const StoredParticipant& stored, const Program& program, WallTime grace) {
  const Result<const Role*> role = find_role(program, stored.attendee.role, stored.attendee.body);
  if (!role) return false;
  v1::Participant participant;
  participant.set_id(stored.id);
  participant.set_name(stored.attendee.name);
  participant.set_role(stored.attendee.role);
  participant.set_body(stored.attendee.body);
  participant.set_stepper(stored.stepper);
  *participant.mutable_idle_timeout() =
      google::protobuf::util::TimeUtil::NanosecondsToDuration(stored.idle_timeout.count());
  members_[stored.id] = {.participant = participant, .role = *role, .last_seen = grace};
  in_grace_ = true;
  return true;
}

void Roster::end_grace(WallTime now) {
  if (!std::exchange(in_grace_, false)) return;
  for (auto& [id, member] : members_) member.last_seen = std::min(member.last_seen, now);
}

// A body that is named can be shared, since a client that has lost its connection joins again before it is missed.
Result<const Role*> Roster::role_for(const v1::JoinSessionRequest& request, const Program& program) const {
  const std::string_view name = request.role().empty() ? name_of(usual_) : request.role();
  Result<const Role*> role = find_role(program, name, request.body());
  if (!role || *role == nullptr || (*role)->bodies.empty() || !request.body().empty()) return role;
  for (const std::string& body : (*role)->bodies) {
    const auto has_it = [&](const auto& entry) { return entry.second.participant.body() == body; };
    if (std::ranges::none_of(members_, has_it)) return find_role(program, name, body);
  }
  return Error{Reason::kNameTaken,
               fmt::format("every body of the role `{}` is taken. Name one to share it, or join in another role. "
                           "It plays: {}.",
                           name, fmt::join((*role)->bodies, ", "))};
}

Result<void> Roster::greet(const std::string& id, WallTime now) {
  if (id.empty() || guests_.contains(id)) return {};
  const auto member = members_.find(id);
  if (member == members_.end()) {
    return Error{Reason::kParticipantNotFound,
                 "this participant never joined the session, has left it, or was silent for too long; join again"};
  }
  member->second.last_seen = now;
  return {};
}

void Roster::open_call(const std::string& id) {
  if (const auto member = members_.find(id); member != members_.end()) ++member->second.open_calls;
}

void Roster::close_call(const std::string& id, WallTime now) {
  if (const auto member = members_.find(id); member != members_.end()) {
    --member->second.open_calls;
    member->second.last_seen = now;
  }
}

const v1::Participant* Roster::find(const std::string& id) const {
  const auto member = members_.find(id);
  return member != members_.end() ? &member->second.participant : nullptr;
}

std::string Roster::runner(const std::string& id) const {
  if (guests_.contains(id)) return guest_runner(id);
  const v1::Participant* participant = find(id);
  return participant != nullptr ? participant->name() : kAnonymous;
}

const Role* Roster::role(const std::string& id) const {
  if (const auto guest = guests_.find(id); guest != guests_.end()) return guest->second;
  const auto member = members_.find(id);
  return member != members_.end() ? member->second.role : usual_;
}

std::vector<std::string> Roster::names() const {
  std::vector<std::string> names;
  names.reserve(members_.size());
  for (const auto& [id, member] : members_) names.push_back(member.participant.name());
  std::ranges::sort(names);
  return names;
}

v1::Attendance Roster::attendance() const {
  v1::Attendance attendance;
  for (const auto& [id, member] : members_) {
    v1::Attendance::Attendee& attendee = *attendance.add_attendees();
    attendee.set_name(member.participant.name());
    attendee.set_role(member.participant.role());
    attendee.set_body(member.participant.body());
  }
  std::sort(attendance.mutable_attendees()->pointer_begin(), attendance.mutable_attendees()->pointer_end(),
            [](const auto* one, const auto* other) { return one->name() < other->name(); });
  return attendance;
}

std::vector<v1::Participant> Roster::gone(WallTime now) const {
  std::vector<v1::Participant> gone;
  for (const auto& [id, member] : members_) {
    if (member.departure() <= now) gone.push_back(member.participant);
  }
  return gone;
}

WallTime Roster::next_departure() const {
  WallTime next = kNever;
  for (const auto& [id, member] : members_) next = std::min(next, member.departure());
  return next;
}

}  // namespace isqs
