#include "session/sessions.hpp"

#include <google/protobuf/util/time_util.h>
#include <spdlog/spdlog.h>

#include <latch>
#include <random>

#include "session/afresh.hpp"
#include "session/authoring.hpp"
#include "session/blueprint.hpp"
#include "session/messages.hpp"
#include "session/trace_pages.hpp"
#include "session/upkeep.hpp"

namespace isqs {
namespace {

using google::protobuf::util::TimeUtil;

constexpr std::string_view kTokenPrefix = "after/";

Error shutting_down() { return {Reason::kShuttingDown, "the server is shutting down"}; }
Error ended(const std::string& id) {
  return {Reason::kSessionEnded, "the session " + id + " has ended; its events and samples can still be listed"};
}

v1::Session identity_of(const StoredSession& stored) {
  v1::Session message;
  message.set_id(stored.id);
  message.set_scenario(stored.scenario);
  TimeUtil::FromString(stored.created, message.mutable_create_time());
  message.set_parent_id(stored.parent);
  message.set_forked_at(stored.forked_at);
  message.set_role(stored.setup.role);
  message.set_branch_of(stored.branch_of);
  return message;
}

v1::Session to_message(const StoredSession& stored) {
  v1::Session message = identity_of(stored);
  message.set_state(v1::Session::ENDED);
  message.set_time(stored.time);
  message.set_set_aside(stored.set_aside);
  return message;
}

}  // namespace

// It orders sessions by age, and stays a good place in that order when sessions come and go.
std::string page_token_after(const v1::Session& session) {
  return fmt::format("{}{:012}/{}", kTokenPrefix, session.create_time().seconds(), session.id());
}

Sessions::Sessions(Store store, SessionsOptions options)
    : store_(std::move(store)), options_(std::move(options)), reviews_(store_) {}

Sessions::~Sessions() {
  shut_down();
  pool_.join();
}

Result<void> Sessions::take_up_stored() {
  if (auto back = options_.recover_set_aside ? store_.take_back_set_aside() : Result<void>{}; !back) return back;
  const auto left = store_.resumable();
  if (!left) return left.error();
  const auto ids = std::make_shared<std::vector<std::string>>();
  ids->reserve(left->size());
  for (const StoredSession& session : *left) {
    const std::scoped_lock lock(mutex_);
    running_.emplace(session.id,
                     Session::take_up({pool_, store_, tally_}, identity_of(session), session, options_.recovery_limit));
    ids->push_back(session.id);
  }
  if (!left->empty()) spdlog::info("{} sessions to recover, and {} set aside", census().running, census().set_aside);
  recover_in_turn(ids);
  upkeep_ = start_upkeep(store_, options_.retention);
  return {};
}

/// One at a time and the newest first, which leaves the other cores to those that are asked for.
void Sessions::recover_in_turn(std::shared_ptr<std::vector<std::string>> ids) {
  std::shared_ptr<Session> session;
  for (; !session && !ids->empty(); ids->pop_back()) session = running(ids->back());
  if (!session) return;
  session->get("", [this, ids = std::move(ids)](const Result<v1::Session>& recovered) {
    if (recovered) recover_in_turn(ids);
  });
}

template <class T, class Work>
void Sessions::in_background(Reply<T> reply, Work work, Length length) {
  Job job = [reply = std::move(reply), work = std::move(work)] {
    reply([&]() -> Result<T> {
      try {
        return work();
      } catch (const std::exception& fault) {
        spdlog::error("internal error: {}", fault.what());
        return Error{Reason::kInternal, std::string("internal error: ") + fault.what()};
      }
    }());
  };
  if (length == Length::kShort) return pool_.post(std::move(job));
  if (length == Length::kLong) return pool_.post_long(std::move(job));
  pool_.post_aside(std::move(job));
}

/// The time in milliseconds and some chance, in Crockford's base 32: short enough to type, and in order of making.
std::string Sessions::new_id() {
  constexpr std::string_view kDigits = "0123456789abcdefghjkmnpqrstvwxyz";
  constexpr int kLength = 12;
  constexpr int kRandomBits = 15;
  const std::scoped_lock lock(mutex_);
  last_id_time_ = std::max(last_id_time_ + 1, TimeUtil::TimestampToMilliseconds(TimeUtil::GetCurrentTime()));
  std::uint64_t bits = (last_id_time_ << kRandomBits) | (std::random_device{}() % (1U << kRandomBits));
  std::string id(kLength, '0');
  for (auto digit = id.rbegin(); digit != id.rend(); ++digit, bits /= kDigits.size()) {
    *digit = kDigits[bits % kDigits.size()];
  }
  return options_.node.empty() ? id : options_.node + "-" + id;
}

void Sessions::forget(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  running_.erase(id);
}

std::shared_ptr<Session> Sessions::running(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto session = running_.find(id);
  return session != running_.end() ? session->second : nullptr;
}

Result<v1::Session> Sessions::stored(const std::string& id) const {
  if (id.empty()) return Error{Reason::kInvalidArgument, "session_id is missing"};
  const Result<StoredSession> session = store_.session(id);
  if (session) return to_message(*session);
  // The store's own message may name its file, which is no business of a client's.
  if (session.error().reason != Reason::kSessionNotFound) return session.error();
  const std::size_t hyphen = id.rfind('-');
  if (options_.node.empty() || hyphen == std::string::npos || id.substr(0, hyphen) == options_.node) {
    return Error{Reason::kSessionNotFound, "there is no session " + quote(id)};
  }
  return Error{Reason::kSessionNotFound,
               fmt::format("there is no session {} on the node {}. To reach another node, a call must have the "
                           "session's id in the header `isqs-session`",
                           quote(id), options_.node)};
}

Result<std::shared_ptr<Session>> Sessions::find(const std::string& id) {
  if (auto session = running(id)) return session;
  const Result<v1::Session> session = stored(id);
  return session ? ended(id) : session.error();
}

Result<v1::Session> Sessions::open(v1::Session identity, JournalledWorld world, const v1::Clock& clock) {
  const Result<v1::Session> kept = stored(identity.id());
  identity.mutable_create_time()->set_seconds((kept ? kept->create_time() : TimeUtil::GetCurrentTime()).seconds());
  v1::Session summary = identity;
  summary.set_state(v1::Session::RUNNING);
  summary.set_time(world.time());
  *summary.mutable_clock() = clock;
  if (const auto& stopped = world.simulation().stopped()) {
    const Role* role = *find_role(*world.simulation().program(), identity.role());
    *summary.mutable_stopped() = to_message(as_seen_by(role, *stopped));
  }

  std::unique_lock lock(mutex_);
  if (shutting_down_) {
    lock.unlock();
    // Nobody has been told of it, so the next server should not take it up.
    static_cast<void>(store_.erase(summary.id()));
    return shutting_down();
  }
  running_.emplace(summary.id(), Session::start({pool_, store_, tally_}, std::move(identity), std::move(world), clock));
  lock.unlock();
  spdlog::info("session {}: made of {}", summary.id(), quote(summary.scenario()));
  return summary;
}

void Sessions::list_scenarios(const v1::ListScenariosRequest&, Reply<v1::ListScenariosResponse> reply) {
  in_background(std::move(reply), isqs::list_scenarios);
}

void Sessions::check_source(const v1::Source& source, Reply<v1::CheckSourceResponse> reply) {
  in_background(std::move(reply), [source] { return isqs::check_source(source); }, Length::kAside);
}

void Sessions::create(const v1::CreateSessionRequest& request, Reply<v1::Session> reply) {
  const auto make = [this, request]() -> Result<v1::Session> {
    Result<Blueprint> blueprint = Blueprint::check(request);
    if (!blueprint) return blueprint.error();
    Result<Simulation> simulation = blueprint->build();
    if (!simulation) return simulation.error();

    v1::Session identity;
    identity.set_id(new_id());
    identity.set_scenario(blueprint->model.name);
    identity.set_role(blueprint->setup.role);
    std::optional<Recorder> recorder;
    if (!request.recording().disabled()) {
      blueprint->setup.resumable = true;
      Result<Recorder> created = Recorder::create(store_, identity.id(), blueprint->model, blueprint->setup);
      if (!created) return created.error();
      recorder = std::move(*created);
    }
    return open(std::move(identity), {std::move(*simulation), std::move(recorder)}, blueprint->clock);
  };
  in_background(std::move(reply), make, Length::kLong);
}

void Sessions::fork(const v1::ForkSessionRequest& request, Reply<v1::Session> reply) {
  if (request.has_afresh()) {
    const Reply<v1::CreateSessionRequest> make = [this, reply](const Result<v1::CreateSessionRequest>& fresh) {
      fresh ? create(*fresh, reply) : reply(fresh.error());
    };
    return in_background(make, [this, request] { return request_afresh(store_, request); });
  }
  const auto parent = find(request.session_id());
  if (!parent) return reply(parent.error());
  const Result<v1::Clock> clock = check_clock(request.clock(), true);
  if (!clock) return reply(clock.error());

  v1::Session identity;
  identity.set_id(new_id());
  identity.set_scenario((*parent)->identity().scenario());
  identity.set_parent_id(request.session_id());
  const auto open_copy = [this, identity, clock, reply = std::move(reply)](Result<Fork> copy) {
    if (!copy) return reply(copy.error());
    v1::Session forked = identity;
    forked.set_forked_at(copy->world.time());
    forked.set_role(std::string(name_of(copy->role)));
    reply(open(std::move(forked), std::move(copy->world), *clock));
  };
  (*parent)->fork(request.participant_id(), identity.id(), open_copy);
}

void Sessions::get(const v1::GetSessionRequest& request, Reply<v1::Session> reply) {
  if (const auto session = running(request.session_id()))
    return session->get(request.participant_id(), std::move(reply));
  in_background(std::move(reply), [this, id = request.session_id()] { return stored(id); });
}

/// Running sessions are given only by their identity.
Result<v1::ListSessionsResponse> Sessions::page(const v1::ListSessionsRequest& request) {
  const Result<int> size = page_size(request.page_size(), kUsualSessionPage, kLargestSessionPage);
  if (!size) return size.error();
  if (!request.page_token().empty() && !request.page_token().starts_with(kTokenPrefix)) {
    return Error{Reason::kInvalidArgument, "the page_token is not one that this call gave"};
  }
  const auto kept = store_.sessions();
  if (!kept) return kept.error();

  std::map<std::string, v1::Session> all;
  for (const StoredSession& session : *kept) {
    const v1::Session message = to_message(session);
    all[page_token_after(message)] = message;
  }
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [id, session] : running_) all[page_token_after(session->identity())] = session->identity();
  }

  v1::ListSessionsResponse response;
  auto next = all.upper_bound(request.page_token());
  for (; next != all.end() && response.sessions_size() < *size; ++next) *response.add_sessions() = next->second;
  if (next != all.end()) response.set_next_page_token(std::prev(next)->first);
  return response;
}

void Sessions::list(const v1::ListSessionsRequest& request, Reply<v1::ListSessionsResponse> reply) {
  const auto bring_up_to_date = [this, reply = std::move(reply)](Result<v1::ListSessionsResponse> listed) {
    if (!listed) return reply(listed.error());
    // Each running session fills in its own entry, and the page is sent when the last has let go of it.
    const std::shared_ptr<v1::ListSessionsResponse> response(new v1::ListSessionsResponse(std::move(*listed)),
                                                             [reply](v1::ListSessionsResponse* complete) {
                                                               reply(std::move(*complete));
                                                               delete complete;
                                                             });
    for (v1::Session& entry : *response->mutable_sessions()) {
      const auto session = running(entry.id());
      if (session) session->glance([response, &entry](Result<v1::Session> summary) { entry = std::move(*summary); });
    }
  };
  in_background<v1::ListSessionsResponse>(bring_up_to_date, [this, request] { return page(request); });
}

void Sessions::end(const v1::EndSessionRequest& request, Reply<v1::Session> reply) {
  const std::string& id = request.session_id();
  const auto session = running(id);
  if (!session) return in_background(std::move(reply), [this, id] { return stored(id); });
  session->end(ended(id), [this, id, reply = std::move(reply)](Result<v1::Session> summary) {
    if (summary) forget(id);
    reply(std::move(summary));
  });
}

void Sessions::remove(const v1::DeleteSessionRequest& request, Reply<Empty> reply) {
  const std::string& id = request.session_id();
  const auto erase = [this, id]() -> Result<Empty> {
    if (const auto known = running(id) ? v1::Session() : stored(id); !known) return known.error();
    const Result<void> erased = store_.erase(id);
    if (!erased && erased.error().reason != Reason::kSessionNotFound) return erased.error();
    return Empty{};
  };
  const auto clear = [this, id]() -> Result<Empty> {
    spdlog::info("session {}: deleted", id);
    // What this leaves, the upkeep clears away.
    static_cast<void>(store_.clear_erased(upkeep_.get_stop_token()));
    return Empty{};
  };
  const auto once_erased = [this, id, clear, reply = std::move(reply)](const Result<Empty>& erased) {
    if (!erased) return reply(erased);
    const Job finish = [this, id, clear, reply] {
      forget(id);
      in_background(reply, clear, Length::kLong);
    };
    const auto session = running(id);
    if (session) return session->discard(ended(id), finish);
    finish();
  };
  in_background<Empty>(once_erased, erase);
}

void Sessions::rewind(const v1::RewindRequest& request, Reply<v1::RewindResponse> reply) {
  const auto session = find(request.session_id());
  if (!session) return reply(session.error());
  (*session)->rewind(request, new_id(), std::move(reply));
}

template <class T, class Read>
void Sessions::read_trace(const std::string& id, Reply<T> reply, const Read& read, Length length) {
  const auto once_saved = [this, id, reply = std::move(reply), read, length](const Result<Empty>& saved) {
    // A session that has ended meanwhile has nothing more to save.
    const bool over =
        !saved && (saved.error().reason == Reason::kSessionEnded || saved.error().reason == Reason::kInternal);
    if (!saved && !over) return reply(saved.error());
    in_background(
        reply,
        [this, id, read]() -> Result<T> {
          if (const Result<v1::Session> session = stored(id); !session) return session.error();
          return read();
        },
        length);
  };
  if (const auto session = running(id)) return session->save(once_saved);
  once_saved(Empty{});
}

void Sessions::list_events(const v1::ListEventsRequest& request, Reply<v1::ListEventsResponse> reply) {
  read_trace(request.session_id(), std::move(reply), [this, request] { return isqs::list_events(store_, request); });
}

void Sessions::list_samples(const v1::ListSamplesRequest& request, Reply<v1::ListSamplesResponse> reply) {
  read_trace(request.session_id(), std::move(reply), [this, request] { return isqs::list_samples(store_, request); });
}

void Sessions::list_journal(const v1::ListJournalRequest& request, Reply<v1::ListJournalResponse> reply) {
  read_trace(request.session_id(), std::move(reply), [this, request] { return isqs::list_journal(store_, request); });
}

void Sessions::review(const v1::ReviewRequest& request, Reply<v1::ReviewResponse> reply) {
  read_trace(
      request.session_id(), std::move(reply), [this, request] { return reviews_.review(request); }, Length::kAside);
}

void Sessions::debrief(const v1::GetDebriefRequest& request, Reply<v1::Debrief> reply) {
  read_trace(
      request.session_id(), std::move(reply), [this, request] { return reviews_.debrief(request); }, Length::kAside);
}

void Sessions::picture(const std::string& id, const std::string& role, Reply<std::string> reply) {
  read_trace(id, std::move(reply), [this, id, role] { return reviews_.picture(id, role); }, Length::kAside);
}

void Sessions::scenario_picture(const std::string& name, Reply<std::string> reply) {
  in_background(std::move(reply), [name] { return picture_of(name); }, Length::kAside);
}

void Sessions::shut_down() {
  reviews_.stop();
  upkeep_.request_stop();
  Running sessions;
  {
    const std::scoped_lock lock(mutex_);
    shutting_down_ = true;
    sessions = running_;
  }
  const auto closed = std::make_shared<std::latch>(std::ssize(sessions));
  for (const auto& [id, session] : sessions) {
    session->suspend(shutting_down(), [closed] { closed->count_down(); });
  }
  closed->wait();
}

}  // namespace isqs
