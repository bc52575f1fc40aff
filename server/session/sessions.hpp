#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "session/reviews.hpp"
#include "session/session.hpp"
#include "session/sessions_options.hpp"
#include "store/store.hpp"

namespace isqs {

/// The token of the page that begins after this session. Lists are in the order of these, on every server.
std::string page_token_after(const v1::Session& session);

/// All of a server's sessions: those that run, and those of which only the stored trace remains.
///
/// Any thread may call it. Calls that take a reply return at once.
class Sessions {
 public:
  explicit Sessions(Store store, SessionsOptions options = {});
  ~Sessions();

  /// Takes up those that earlier servers left, and begins the upkeep of the store. Call it once, before any other.
  /// It returns at once: each is recovered in the background, or when it is first used.
  Result<void> take_up_stored();
  Census census() const { return tally_->sum(); }

  /// A running one. It fails with `kSessionEnded` for one that is only stored.
  Result<std::shared_ptr<Session>> find(const std::string& id);

  void list_scenarios(const v1::ListScenariosRequest& request, Reply<v1::ListScenariosResponse> reply);
  void check_source(const v1::Source& source, Reply<v1::CheckSourceResponse> reply);
  void create(const v1::CreateSessionRequest& request, Reply<v1::Session> reply);
  void get(const v1::GetSessionRequest& request, Reply<v1::Session> reply);
  void list(const v1::ListSessionsRequest& request, Reply<v1::ListSessionsResponse> reply);
  void fork(const v1::ForkSessionRequest& request, Reply<v1::Session> reply);
  void end(const v1::EndSessionRequest& request, Reply<v1::Session> reply);
  void remove(const v1::DeleteSessionRequest& request, Reply<Empty> reply);
  void rewind(const v1::RewindRequest& request, Reply<v1::RewindResponse> reply);
  void list_events(const v1::ListEventsRequest& request, Reply<v1::ListEventsResponse> reply);
  void list_samples(const v1::ListSamplesRequest& request, Reply<v1::ListSamplesResponse> reply);
  void list_journal(const v1::ListJournalRequest& request, Reply<v1::ListJournalResponse> reply);
  void review(const v1::ReviewRequest& request, Reply<v1::ReviewResponse> reply);
  void debrief(const v1::GetDebriefRequest& request, Reply<v1::Debrief> reply);
  /// The schematic as it stands, in SVG.
  void picture(const std::string& id, const std::string& role, Reply<std::string> reply);
  void scenario_picture(const std::string& name, Reply<std::string> reply);

  /// One that no session has had.
  std::string new_id();

  /// Answers what has been asked, and waits until every session is stored for the next server. No more are made.
  void shut_down();

 private:
  enum class Length : std::uint8_t { kShort, kLong, kAside };
  using Running = std::map<std::string, std::shared_ptr<Session>>;

  template <class T, class Work>
  void in_background(Reply<T> reply, Work work, Length length = Length::kShort);
  template <class T, class Read>
  void read_trace(const std::string& id, Reply<T> reply, const Read& read, Length length = Length::kShort);

  void recover_in_turn(std::shared_ptr<std::vector<std::string>> ids);
  void forget(const std::string& id);
  std::shared_ptr<Session> running(const std::string& id);
  Result<v1::Session> stored(const std::string& id) const;
  Result<v1::Session> open(v1::Session identity, JournalledWorld world, const v1::Clock& clock);
  Result<v1::ListSessionsResponse> page(const v1::ListSessionsRequest& request);

  Store store_;
  const SessionsOptions options_;
  const std::shared_ptr<Tally> tally_ = std::make_shared<Tally>();
  Reviews reviews_;
  ThreadPool pool_;
  std::mutex mutex_;
  Running running_;
  std::int64_t last_id_time_ = 0;
  bool shutting_down_ = false;
  std::jthread upkeep_;
};

}  // namespace isqs
