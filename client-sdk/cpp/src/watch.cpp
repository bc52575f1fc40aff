#include <deque>
#include <functional>

#include "connection.hpp"
#include "isqs/client.hpp"

namespace isqs::client {
namespace {

/// One call of `Watch`.
class Stream {
 public:
  Stream(const Connection& connection, const v1::WatchRequest& request, const std::stop_token& stop)
      : connection_(connection), cancel_(stop, [this] { context_.TryCancel(); }) {
    connection.sign(context_, request.session_id());
    reader_ = connection.stub->Watch(&context_, request);
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  ~Stream() {
    context_.TryCancel();
    if (reader_) reader_->Finish();
  }

  /// It throws when the call ends.
  v1::Frame read() {
    v1::Frame frame;
    if (reader_->Read(&frame)) return frame;
    throw connection_.error(std::exchange(reader_, nullptr)->Finish(), context_);
  }

 private:
  const Connection& connection_;
  grpc::ClientContext context_;
  std::stop_callback<std::function<void()>> cancel_;
  std::unique_ptr<grpc::ClientReader<v1::Frame>> reader_;
};

}  // namespace

struct Watch::State {
  std::optional<v1::Frame> read() {
    for (Outage away = connection->outage(); !ending;) {
      try {
        const bool resumes = !stream && last_event;
        if (!stream) stream.emplace(*connection, request, stop.get_token());
        v1::Frame frame = stream->read();
        if (resumes && frame.full() && frame.rewinds() == rewinds) add_missed_events(frame);
        request.set_after_frame(frame.number());
        last_event = frame.last_event_sequence();
        rewinds = frame.rewinds();
        return frame;
      } catch (const Error& error) {
        stream.reset();
        if (away.wait_out(error, stop.get_token())) continue;
        const bool over = stop.stop_requested() || error.code() == grpc::CANCELLED || error.reason() == "SESSION_ENDED";
        // A later call may find the server back.
        if (over || !is_passing(error)) ending = error;
        if (!over) throw;
      }
    }
    return std::nullopt;
  }

  void add_missed_events(v1::Frame& frame) const {
    v1::ListEventsRequest missed;
    missed.set_session_id(request.session_id());
    missed.set_role(role);
    for (std::int64_t last = *last_event; last < frame.last_event_sequence();
         last = frame.events().rbegin()->sequence()) {
      missed.set_after_sequence(last);
      v1::ListEventsResponse page;
      try {
        page = connection->call_once(&Connection::Stub::ListEvents, missed, {}, stop.get_token());
      } catch (const Error& error) {
        // A session that stores nothing has none to give.
        if (error.reason() != "INVALID_ARGUMENT") throw;
      }
      if (page.events().empty()) return;
      for (const v1::Event& event : page.events()) {
        if (event.sequence() <= frame.last_event_sequence()) *frame.add_events() = event;
      }
    }
  }

  std::shared_ptr<Connection> connection;
  v1::WatchRequest request;
  std::string role;
  std::stop_source stop;
  std::optional<Stream> stream;
  std::optional<std::int64_t> last_event;
  int rewinds = 0;

  std::optional<Error> ending;
  std::optional<v1::Frame> first;
  std::map<std::string, v1::Value> values;
  std::deque<v1::Notice> notices;
  std::uint64_t last_frame = 0;
};

Watch::Watch(std::shared_ptr<Connection> connection, const v1::WatchRequest& request, const std::string& role)
    : state_(std::make_unique<State>()) {
  state_->connection = std::move(connection);
  state_->request = request;
  state_->role = role;
  state_->first = state_->read();
  if (!state_->first) throw Error(*state_->ending);
}

Watch::Watch(Watch&& other) noexcept = default;
Watch& Watch::operator=(Watch&& other) noexcept = default;
Watch::~Watch() = default;

std::optional<v1::Frame> Watch::next() {
  constexpr std::size_t kMaxNotices = 4096;
  std::optional<v1::Frame> frame = state_->first ? std::exchange(state_->first, std::nullopt) : state_->read();
  if (!frame) return frame;
  if (frame->full()) state_->values.clear();
  for (const auto& entry : frame->values()) {
    if (entry.second.kind_case() == v1::Value::KIND_NOT_SET) {
      state_->values.erase(entry.first);
    } else {
      state_->values[entry.first] = entry.second;
    }
  }
  state_->notices.insert(state_->notices.end(), frame->notices().begin(), frame->notices().end());
  while (state_->notices.size() > kMaxNotices) state_->notices.pop_front();
  state_->last_frame = frame->number();
  return frame;
}

v1::Notice Watch::next_notice() {
  while (state_->notices.empty()) {
    if (!next()) throw Error(*state_->ending);
  }
  v1::Notice notice = std::move(state_->notices.front());
  state_->notices.pop_front();
  return notice;
}

void Watch::stop() { state_->stop.request_stop(); }

const std::map<std::string, v1::Value>& Watch::values() const { return state_->values; }

std::uint64_t Watch::last_frame() const { return state_->last_frame; }

}  // namespace isqs::client
