#include "session/watcher.hpp"

#include <algorithm>

namespace isqs {
namespace {

constexpr double kDefaultFrameRate = 30;
constexpr double kMaxFrameRate = 1000;
constexpr double kLongestPeriod = 24 * 60 * 60;
/// A client that reads nothing loses the oldest.
constexpr std::size_t kMaxNotices = 4096;

bool is_bare(const v1::Frame& frame) {
  return !frame.full() && frame.values().empty() && frame.arrays().empty() && frame.parts().empty() &&
         !frame.has_situation() && frame.notices().empty();
}

}  // namespace

Result<Watcher> Watcher::create(const v1::WatchRequest& request, JournalledWorld& world, const Role* role) {
  const double rate = request.has_frame_rate() ? request.frame_rate() : kDefaultFrameRate;
  if (!(rate > 0 && rate <= kMaxFrameRate)) {
    return Error{Reason::kInvalidArgument, "frame_rate must be above 0 and at most 1000"};
  }
  if (auto known = world.log(role).check(world.simulation(), request.selection()); !known) return known.error();

  Watcher watcher;
  watcher.role_ = role;
  watcher.selection_ = request.selection();
  watcher.period_ =
      std::chrono::duration_cast<WallSpan>(std::chrono::duration<double>(std::min(1 / rate, kLongestPeriod)));
  watcher.last_frame_ = request.after_frame();
  for (const v1::Condition& condition : request.conditions()) {
    auto registered = RegisteredCondition::create(world.simulation(), condition.expression(), role);
    if (!registered) return registered.error();
    watcher.conditions_.emplace_back(condition.name().empty() ? condition.expression() : condition.name(),
                                     std::move(*registered));
  }
  watcher.scan(world.simulation(), world.time());
  return watcher;
}

void Watcher::scan(const Simulation& simulation, double until) {
  for (auto& [name, condition] : conditions_) {
    for (const double time : condition.rises(simulation, until)) {
      v1::Notice notice;
      notice.set_name(name);
      notice.set_time(time);
      notices_.insert(std::ranges::upper_bound(notices_, time, {}, &v1::Notice::time), std::move(notice));
      if (notices_.size() > kMaxNotices) notices_.pop_front();
    }
  }
}

WallTime Watcher::due(JournalledWorld& world, bool passing) const {
  const FrameLog& log = world.log(role_);
  if (*outbox_ == Outbox::kAwaited) return kNever;
  if (!next_beat_ || !notices_.empty() || log.last_news() > last_frame_) return WallTime::min();
  return passing || log.revision() > last_frame_ ? *next_beat_ : kNever;
}

bool Watcher::ready() {
  Outbox found = Outbox::kFull;
  return !outbox_->compare_exchange_strong(found, Outbox::kAwaited) && found == Outbox::kEmpty;
}

std::optional<v1::Frame> Watcher::next_frame(JournalledWorld& world, WallTime now) {
  const bool news = !next_beat_ || world.log(role_).last_news() > last_frame_;
  v1::Frame frame = world.frame(role_, selection_, last_frame_);
  for (v1::Notice& notice : notices_) *frame.add_notices() = std::move(notice);
  notices_.clear();
  last_frame_ = frame.number();
  // A frame that is a little late does not put off the rest, or the rate would fall short.
  if (!next_beat_ || now >= *next_beat_ + period_) next_beat_ = now;
  if (now >= *next_beat_) *next_beat_ += period_;
  const bool later = std::exchange(last_time_, frame.time()) != frame.time();
  if (!news && !later && is_bare(frame) && !sees_everything(role_)) return std::nullopt;
  *outbox_ = Outbox::kFull;
  return frame;
}

}  // namespace isqs
