#include "session/upkeep.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "store/periodic.hpp"

namespace isqs {
namespace {

constexpr double kShortestRest = 0.25;
constexpr double kLongestRest = 60;

Result<void> delete_expired(const Store& store, double retention, const std::stop_token& stop) {
  const auto ids = store.expired(retention);
  if (!ids) return ids.error();
  for (const std::string& id : *ids) {
    if (stop.stop_requested()) break;
    if (auto erased = store.erase(id); !erased && erased.error().reason != Reason::kSessionNotFound) return erased;
    spdlog::info("session {}: deleted, since it ended more than {} s ago", id, retention);
    if (auto cleared = store.clear_erased(stop); !cleared) return cleared;
  }
  return {};
}

}  // namespace

std::jthread start_upkeep(Store store, std::optional<double> retention) {
  const std::chrono::duration<double> rest(retention ? std::clamp(*retention / 10, kShortestRest, kLongestRest)
                                                     : kLongestRest);
  const auto chore = [store = std::move(store), retention](const std::stop_token& stop) {
    Result<void> done = store.clear_erased(stop);
    if (done && retention) done = delete_expired(store, *retention, stop);
    if (!done) spdlog::warn("cannot yet delete old sessions: {}", done.error().message);
  };
  return periodically(std::chrono::ceil<std::chrono::milliseconds>(rest), chore);
}

}  // namespace isqs
