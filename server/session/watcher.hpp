#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "isqs/v1/simulator.pb.h"
#include "session/conditions.hpp"
#include "session/journalled_world.hpp"
#include "session/wall_time.hpp"

namespace isqs {

/// What one client watches, and how far it has got.
class Watcher {
 public:
  static Result<Watcher> create(const v1::WatchRequest& request, JournalledWorld& world, const Role* role);

  /// Looks for its conditions from now to `until`.
  void scan(const Simulation& simulation, double until);

  /// When it should have its next frame, as things stand. If time is `passing`, that alone will call for one.
  WallTime due(JournalledWorld& world, bool passing) const;
  /// Whether its last frame is out. If not, none is due until it is.
  bool ready();
  /// There is none if all that has changed is out of its sight.
  std::optional<v1::Frame> next_frame(JournalledWorld& world, WallTime now);
  /// What any thread is to call when that frame is out. It returns whether another has been kept waiting.
  auto on_sent() const {
    return [outbox = outbox_] { return outbox->exchange(Outbox::kEmpty) == Outbox::kAwaited; };
  }

  /// Whether it has yet to hear of the latest of so many comings and goings. From now on it has heard.
  bool catch_up(std::uint64_t comings_and_goings) {
    return std::exchange(comings_and_goings_, comings_and_goings) != comings_and_goings;
  }

 private:
  enum class Outbox : std::uint8_t { kEmpty, kFull, kAwaited };

  Watcher() = default;

  const Role* role_ = nullptr;
  v1::Selection selection_;
  WallSpan period_{};
  std::vector<std::pair<std::string, RegisteredCondition>> conditions_;
  std::deque<v1::Notice> notices_;
  std::uint64_t last_frame_ = 0;
  std::uint64_t comings_and_goings_ = 0;
  double last_time_ = 0;
  std::optional<WallTime> next_beat_;  ///< Once it has had a frame.
  std::shared_ptr<std::atomic<Outbox>> outbox_ = std::make_shared<std::atomic<Outbox>>(Outbox::kEmpty);
};

}  // namespace isqs
