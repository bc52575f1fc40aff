#pragma once

#include <optional>
#include <utility>

#include "session/session.hpp"

namespace isqs {

/// Does `work` on the strand, once the world is there, replies with its result, and then sees to whatever follows from
/// it.
template <class T, class Work>
void Session::submit(const std::string& participant, Reply<T> reply, Work work) {
  when_awake([this, participant, reply = std::move(reply), work = std::move(work)] {
    std::optional<Result<T>> result;
    const Result<void> admitted = admit(participant, [&] { result.emplace(work()); });
    reply(admitted ? std::move(*result) : Result<T>(admitted.error()));
    turn();
  });
}

}  // namespace isqs
