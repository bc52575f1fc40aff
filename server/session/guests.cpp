// What a session does for the holders of join tokens. It knows a token only by its id, as a guest.

#include <spdlog/spdlog.h>

#include "session/session.hpp"
#include "session/submit.hpp"

namespace isqs {
namespace {

void tell_nobody(const Result<Empty>&) {}

}  // namespace

void Session::vouch(const std::string& role, const std::string& body, Reply<bool> reply) {
  submit("", std::move(reply), [this, role, body]() -> Result<bool> {
    const Result<const Role*> found = find_role(*world_->simulation().program(), role, body);
    if (!found) return found.error();
    return does_everything(*found);
  });
}

void Session::welcome(const std::string& guest, const std::string& role, const std::string& body) {
  when_awake([this, guest, role, body] {
    if (!world_) return;
    if (const auto found = find_role(*world_->simulation().program(), role, body)) roster_.welcome(guest, *found);
  });
}

void Session::expel(const std::string& guest) {
  submit("", Reply<Empty>(tell_nobody), [this, guest]() -> Result<Empty> {
    for (auto call = calls_.begin(); call != calls_.end();) {
      const auto& [ticket, open] = *call++;
      if (belongs_to(open.participant, guest)) close_call(ticket).outlet.close(token_withdrawn());
    }
    Result<void> released = world_->release(Roster::guest_runner(guest));
    // One that cannot be dismissed now is tried again after its idle timeout.
    for (const v1::Participant& participant : roster_.bar(guest)) {
      if (auto left = dismiss(participant, false); !left) released = left;
    }
    if (!released) spdlog::error("session {}: {}", identity_.id(), released.error().message);
    notice_instant();
    return Empty{};
  });
}

}  // namespace isqs
