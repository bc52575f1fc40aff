#include "session/reviews.hpp"

#include <algorithm>
#include <limits>

#include "debrief/page.hpp"
#include "debrief/xapi.hpp"
#include "schematic/schematic.hpp"
#include "session/frame_log.hpp"
#include "session/inspection.hpp"
#include "session/messages.hpp"
#include "session/schematic_messages.hpp"
#include "store/past.hpp"

namespace isqs {
namespace {

constexpr std::size_t kMostKept = 4;

Result<v1::Frame> frame_of(Simulation& simulation, const Role* role, const v1::Selection& selection) {
  FrameLog log(role, simulation.program());
  if (auto known = log.check(simulation, selection); !known) return known.error();
  if (selection.qualitative()) simulation.horizon();
  v1::Frame frame = log.frame(simulation, selection, 0);
  frame.clear_number();
  frame.clear_actions();
  for (const ActionInfo& action : simulation.running_actions()) {
    if (!action.name.empty() && sees_action(role, action.name, action.runner)) {
      *frame.add_actions() = to_message(as_seen_by(role, action), nullptr);
    }
  }
  return frame;
}

}  // namespace

struct Reviews::Kept {
  std::string id;
  std::mutex mutex;
  std::optional<Past> past;
  std::shared_ptr<const schematic::Arrangement> arrangement;

  schematic::Drawing draw(const Simulation& then, const Role* role) {
    if (!arrangement) arrangement = schematic::lay_out(then);
    return schematic::draw(*arrangement, then, role);
  }
};

std::shared_ptr<Reviews::Kept> Reviews::kept_for(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(recent_, [&](const auto& kept) { return kept->id == id; });
  auto kept = found != recent_.end() ? *found : std::make_shared<Kept>(id);
  std::erase(recent_, kept);
  recent_.push_front(kept);
  if (recent_.size() > kMostKept) recent_.pop_back();
  return kept;
}

template <class T, class Look>
Result<T> Reviews::look_into(const std::string& id, const std::string& role, const Look& look) {
  const std::shared_ptr<Kept> kept = kept_for(id);
  const std::scoped_lock lock(kept->mutex);
  if (!kept->past) {
    Result<Past> opened = Past::open(store_, id);
    if (!opened) return opened.error();
    kept->past = std::move(*opened);
  } else if (auto read = kept->past->catch_up(); !read) {
    return read.error();
  }
  const auto seer = find_role(*kept->past->model().program, role.empty() ? kept->past->session().setup.role : role);
  if (!seer) return seer.error();
  return look(*kept, *seer);
}

Result<v1::ReviewResponse> Reviews::review(const v1::ReviewRequest& request) {
  if (!(request.time() >= 0)) return Error{Reason::kOutOfRange, "a review needs a time of 0 or more"};
  const auto look = [&](Kept& kept, const Role* role) -> Result<v1::ReviewResponse> {
    Result<Simulation> then = kept.past->at(request.time(), [this] { return stopped_.load(); });
    if (!then) return as_seen_by(role, then.error());
    Result<v1::Frame> frame = frame_of(*then, role, request.selection());
    if (!frame) return frame.error();
    v1::ReviewResponse response;
    *response.mutable_frame() = std::move(*frame);
    response.set_end_time(kept.past->session().time);
    if (!request.in_full()) return response;
    *response.mutable_description() = describe(*then, role, request.brief());
    *response.mutable_schematic() = to_message(kept.draw(*then, role));
    return response;
  };
  return look_into<v1::ReviewResponse>(request.session_id(), request.role(), look);
}

Result<std::string> Reviews::picture(const std::string& id, const std::string& role) {
  return look_into<std::string>(id, role, [&](Kept& kept, const Role* seer) -> Result<std::string> {
    const Result<Simulation> last = kept.past->at(kept.past->session().time, [this] { return stopped_.load(); });
    if (!last) return as_seen_by(seer, last.error());
    return schematic::to_svg(kept.draw(*last, seer), *last, seer);
  });
}

Result<v1::Debrief> Reviews::debrief(const v1::GetDebriefRequest& request) {
  const auto look = [&](Kept& kept, const Role* role) -> Result<v1::Debrief> {
    const auto account = debrief::account_of(store_, *kept.past, role, [this] { return stopped_.load(); });
    if (!account) return account.error();
    v1::Debrief message;
    message.set_html(debrief::to_html(*account));
    message.set_xapi(debrief::as_array(debrief::to_xapi(*account, {})));
    return message;
  };
  return look_into<v1::Debrief>(request.session_id(), request.role(), look);
}

}  // namespace isqs
