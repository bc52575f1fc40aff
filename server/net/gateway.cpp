// All that needs Beast, which is slow to compile. One thread serves every connection, and the sessions do the work.

#include "net/gateway.hpp"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <charconv>
#include <deque>
#include <future>
#include <limits>
#include <utility>

// Asio 1.74 needs <utility> first.
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <tuple>

#include "net/address.hpp"
#include "net/encoding.hpp"
#include "net/interaction.hpp"
#include "net/listener.hpp"
#include "net/routes.hpp"
#include "net/transport.hpp"
#include "session/messages.hpp"

namespace isqs {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
namespace websocket = beast::websocket;
using asio::ip::tcp;
using Problem = boost::system::error_code;
using Request = http::request<http::string_body>;
using namespace std::chrono_literals;

constexpr std::uint32_t kMaxHeaderBytes = 32 << 10;
/// A client that is going to be refused gets no more memory than this.
constexpr std::uint64_t kMaxStrangerBytes = 64 << 10;
constexpr std::size_t kReadBytes = 4096;
/// How many times as long as headers a body may take, to arrive or to leave.
constexpr int kBodyTimeFactor = 4;
/// For a client to take in its refusal.
constexpr auto kLingerTime = 2s;
/// A WebSocket that has sent nothing for half of this is pinged, and at the end of it counts as gone.
constexpr auto kSilence = 30s;
constexpr auto kShutdownGrace = 1s;

/// A browser cannot give a WebSocket headers, so it offers this subprotocol, and its token in hexadecimal as another.
constexpr const char* kSubprotocol = "isqs.v1";
constexpr std::string_view kTokenSubprotocol = "bearer.";

std::string_view header(const Request& request, http::field name) {
  const auto value = request[name];
  return {value.data(), value.size()};
}

/// Empty if there is none.
std::string token_among_subprotocols(const Request& request) {
  std::string token;
  for (const auto offer : http::token_list(request[http::field::sec_websocket_protocol])) {
    if (!std::string_view(offer.data(), offer.size()).starts_with(kTokenSubprotocol)) continue;
    for (std::size_t at = kTokenSubprotocol.size(); at + 2 <= offer.size(); at += 2) {
      unsigned char byte = 0;
      std::from_chars(offer.data() + at, offer.data() + at + 2, byte, 16);
      token += static_cast<char>(byte);
    }
  }
  return token;
}

/// What the gateway needs of a connection to shut down.
class Connection {
 public:
  virtual ~Connection() = default;
  /// Ends it once what is under way is done.
  virtual void drain() = 0;
  virtual void drop() = 0;
};

}  // namespace

struct Gateway::State {
  State(Guard& keeper, Sites known) : guard(keeper), sites(std::move(known)) {}

  void receive(Listener::Arrival arrival);
  void add(const std::shared_ptr<Connection>& connection) {
    if (connections.size() == connections.capacity()) {
      std::erase_if(connections, [](const auto& other) { return other.expired(); });
    }
    connections.push_back(connection);
  }
  void for_each(void (Connection::*step)()) {
    for (const auto& weak : std::vector(connections)) {
      if (const auto connection = weak.lock()) ((*connection).*step)();
    }
  }

  Guard& guard;
  const Sites sites;
  std::shared_ptr<Transport::Tls> tls;
  asio::io_context io{1};
  asio::executor_work_guard<asio::io_context::executor_type> serving{io.get_executor()};
  std::unique_ptr<Listener> listener;
  std::vector<std::weak_ptr<Connection>> connections;
  std::future<void> running;
};

namespace {

class WebSocket final : public Interaction, public Connection {
 public:
  WebSocket(Gateway::State& gateway, Transport transport)
      : Interaction(gateway.guard), guard_(gateway.guard), io_(gateway.io), stream_(std::move(transport)) {}

  void start(const Request& request, Result<Caller> caller) {
    stream_.set_option(websocket::stream_base::timeout{kSilence, kSilence, true});
    // Beast would close with no reason, so `read` holds messages to their size.
    stream_.read_message_max(0);
    stream_.auto_fragment(false);
    if (http::token_list(request[http::field::sec_websocket_protocol]).exists(kSubprotocol)) {
      stream_.set_option(websocket::stream_base::decorator(
          [](websocket::response_type& response) { response.set(http::field::sec_websocket_protocol, kSubprotocol); }));
    }
    stream_.async_accept(request, [self = shared(), caller = std::move(caller)](Problem problem) {
      if (problem) return self->drop();
      self->begin(caller);
      self->read();
    });
  }

  void drain() override { finish(Error{Reason::kShuttingDown, "the server is shutting down"}); }
  void drop() override {
    over_ = true;
    part();
    stream_.next_layer().close();
    // Its timer would otherwise keep the thread alive.
    stream_.set_option(websocket::stream_base::timeout{websocket::stream_base::none(), websocket::stream_base::none()});
  }

 private:
  struct Outgoing {
    std::string bytes;
    Job then;
  };

  std::shared_ptr<WebSocket> shared() { return std::static_pointer_cast<WebSocket>(shared_from_this()); }

  /// It reads one request ahead: pings, and the client's going, are noticed only by a read.
  void read() {
    stream_.async_read_some(buffer_, 0, [self = shared()](Problem problem, std::size_t) {
      if (problem) return self->drop();
      if (self->closing_) return;
      if (!std::exchange(self->spoken_, true)) {
        self->encoding_ = self->stream_.got_text() ? Encoding::kJson : Encoding::kBinary;
        self->stream_.text(self->stream_.got_text());
      }
      if (std::cmp_greater(self->buffer_.size(), self->guard_.limits().message_bytes)) {
        return self->finish(self->guard_.too_large());
      }
      if (!self->stream_.is_message_done()) return self->read();
      self->arrived_ = true;
      self->deliver();
    });
  }

  void deliver() {
    if (!arrived_ || !wanted_ || closing_ || over_) return;
    arrived_ = wanted_ = false;
    v1::InteractRequest request;
    const Result<void> decoded = decode({static_cast<const char*>(buffer_.data().data()), buffer_.size()},
                                        stream_.got_text() ? Encoding::kJson : Encoding::kBinary, request);
    buffer_.clear();
    read();
    decoded ? receive(std::move(request)) : finish(decoded.error());
  }

  void read_next() override {
    asio::post(io_, [self = shared()] {
      self->wanted_ = true;
      self->deliver();
    });
  }

  void send(v1::InteractResponse response, Job then) override {
    asio::post(io_, [self = shared(), response = std::move(response), then = std::move(then)] {
      if (!self->closing_) self->enqueue(response, then);
    });
  }

  void finish(const std::optional<Error>& why) override {
    asio::post(io_, [self = shared(), why] {
      if (std::exchange(self->closing_, true)) return;
      v1::InteractResponse response;
      *response.mutable_error() = to_message(why.value_or(Error{Reason::kCancelled, "the stream has ended"}));
      self->enqueue(response, [stream = self.get()] {
        stream->stream_.async_close(websocket::close_code::normal,
                                    [last = stream->shared()](Problem) { last->drop(); });
      });
    });
  }

  void enqueue(const v1::InteractResponse& response, Job then) {
    if (over_) return;
    queue_.push_back({encode(response, encoding_), std::move(then)});
    if (queue_.size() == 1) write();
  }

  void write() {
    stream_.async_write(asio::buffer(queue_.front().bytes), [self = shared()](Problem problem, std::size_t) {
      if (problem) return self->drop();
      const Job then = std::move(self->queue_.front().then);
      self->queue_.pop_front();
      if (!self->queue_.empty()) self->write();
      if (then) then();
    });
  }

  const Guard& guard_;
  asio::io_context& io_;
  websocket::stream<Transport, false> stream_;
  beast::flat_buffer buffer_;
  std::deque<Outgoing> queue_;           ///< The front one is being written.
  Encoding encoding_ = Encoding::kJson;  ///< That of the client's first message.
  bool spoken_ = false;
  bool wanted_ = false;
  bool arrived_ = false;
  bool closing_ = false;
  bool over_ = false;
};

class HttpConnection final : public Connection, public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(Gateway::State& gateway, tcp::socket socket, Listener::Arrival arrival)
      : gateway_(gateway), transport_(std::move(socket)), arrival_(std::move(arrival)), deadline_(gateway.io) {}

  void start() {
    set_deadline(arrival_.surplus ? std::min<WallSpan>(kLingerTime, patience()) : patience());
    if (!gateway_.tls) return read_head();
    transport_.offer_tls(*gateway_.tls,
                         [self = shared_from_this()](Problem problem) { problem ? self->drop() : self->read_head(); });
  }

  void drain() override {
    keep_alive_ = false;
    if (!busy_) drop();
  }
  void drop() override {
    if (const Job abandon = std::exchange(abandon_, nullptr)) abandon();
    dropped_ = true;
    transport_.close();
    deadline_.cancel();
  }

 private:
  WallSpan patience() const {
    return std::chrono::duration_cast<WallSpan>(std::chrono::duration<double>(gateway_.guard.limits().client_seconds));
  }

  void set_deadline(WallSpan span) {
    deadline_.expires_after(span);
    deadline_.async_wait([self = shared_from_this()](Problem cleared) {
      if (!cleared) self->drop();
    });
  }

  void read_head() {
    parser_.emplace();
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
    parser_->header_limit(kMaxHeaderBytes);
    http::async_read_header(transport_, buffer_, *parser_,
                            [self = shared_from_this()](Problem problem, std::size_t) { self->judge(problem); });
  }

  /// Sees who is calling before it takes in a body.
  void judge(Problem problem) {
    keep_alive_ = head_only_ = false;
    trusted_origin_.clear();
    if (problem || dropped_) return refuse_unreadable(problem);
    const Request& head = parser_->get();
    head_only_ = head.method() == http::verb::head;
    if (gateway_.tls && !transport_.secure()) return write(refusal({.message = "this port speaks HTTPS, not HTTP"}));
    if (arrival_.surplus) return write(refusal(gateway_.listener->refusal()));
    const std::string_view origin = header(head, http::field::origin);
    const std::string_view host = header(head, http::field::host);
    const bool probe = is_probe({head.target().data(), head.target().size()});
    if (auto ours = gateway_.sites.check(host, origin); !ours && !probe) return write(refusal(ours.error()));
    if (gateway_.sites.trusts(origin)) trusted_origin_ = origin;
    // It would hold for every port of the name, and a developer's machine has many.
    strict_ = transport_.secure() && !is_loopback(without_port(lower_case(host)));

    const std::string offered = token_among_subprotocols(head);
    caller_ = gateway_.guard.identify(
        offered.empty() ? std::string(header(head, http::field::authorization)) : "Bearer " + offered,
        arrival_.address);
    const std::uint64_t most = caller_ ? gateway_.guard.limits().message_bytes : kMaxStrangerBytes;
    if (parser_->content_length().value_or(0) > most) return refuse_unreadable(http::error::body_limit);
    parser_->body_limit(most);
    if (parser_->is_done()) return handle();
    set_deadline(kBodyTimeFactor * patience());
    http::async_read(transport_, buffer_, *parser_, [self = shared_from_this()](Problem unread, std::size_t) {
      unread || self->dropped_ ? self->refuse_unreadable(unread) : self->handle();
    });
  }

  void refuse_unreadable(Problem problem) {
    if (problem == http::error::body_limit) {
      return write(caller_ ? refusal(gateway_.guard.too_large(), 413) : refusal(caller_.error()));
    }
    if (problem == http::error::header_limit) {
      return write(refusal({Reason::kLimitExceeded, "a request's headers may have 32 KiB"}, 431));
    }
    const bool garbled = problem.category() == make_error_code(http::error::bad_method).category() &&
                         problem != http::error::end_of_stream && problem != http::error::partial_message;
    if (!garbled) return drop();
    write(refusal({.message = fmt::format("this port speaks HTTP/1.1, with{} TLS; gRPC has a port of its own",
                                          gateway_.tls ? "" : " no")}));
  }

  void handle() {
    deadline_.cancel();
    busy_ = true;
    Request message = parser_->release();
    keep_alive_ = message.keep_alive();
    const HttpRequest request{.method = std::string(message.method_string()),
                              .target = std::string(message.target()),
                              .content_type = std::string(header(message, http::field::content_type)),
                              .body = std::move(message.body()),
                              .caller = caller_};
    if (message.method() == http::verb::options && !trusted_origin_.empty()) {
      return write({.headers = {{"Access-Control-Allow-Methods", "GET, POST"},
                                {"Access-Control-Allow-Headers", "Authorization, Content-Type, isqs-session"},
                                {"Access-Control-Max-Age", "600"}}});
    }
    if (websocket::is_upgrade(message) && request.path() == kInteractPath) return upgrade(message);
    abandon_ = route(gateway_.guard, request, [self = shared_from_this()](HttpResponse response) {
      asio::post(self->gateway_.io,
                 [self, response = std::move(response)]() mutable { self->write(std::move(response)); });
    });
    if (abandon_ && buffer_.size() == 0) read_ahead();
  }

  void upgrade(const Request& message) {
    // A page cannot see why a handshake failed, so it is told on the socket.
    if (!caller_ && token_among_subprotocols(message).empty()) return write(refusal(caller_.error()));
    const auto upgraded = std::make_shared<WebSocket>(gateway_, std::move(transport_));
    gateway_.add(upgraded);
    upgraded->start(message, caller_);
  }

  /// Only a read shows that the client has gone.
  void read_ahead() {
    reading_ahead_ = true;
    transport_.async_read_some(buffer_.prepare(kReadBytes),
                               [self = shared_from_this()](Problem gone, std::size_t size) {
                                 self->reading_ahead_ = false;
                                 self->buffer_.commit(size);
                                 if (gone) return self->drop();
                                 if (!self->busy_) self->read_head();
                               });
  }

  void write(HttpResponse response) {
    abandon_ = nullptr;
    if (dropped_) return;
    busy_ = true;
    response_ = {};
    response_.result(response.status);
    for (const auto& [name, value] : response.headers) response_.set({name.data(), name.size()}, value);
    if (!trusted_origin_.empty()) response_.set(http::field::access_control_allow_origin, trusted_origin_);
    if (strict_) response_.set(http::field::strict_transport_security, "max-age=15552000");
    response_.set(http::field::vary, "Origin");
    response_.content_length(response.body.size());
    response_.keep_alive(keep_alive_);
    if (!head_only_) response_.body() = std::move(response.body);
    set_deadline(kBodyTimeFactor * patience());
    http::async_write(transport_, response_,
                      [self = shared_from_this()](Problem problem, std::size_t) { self->go_on(problem); });
  }

  void go_on(Problem problem) {
    busy_ = false;
    response_ = {};
    if (problem || dropped_ || (!keep_alive_ && reading_ahead_)) return drop();
    set_deadline(keep_alive_ ? patience() : kLingerTime);
    if (!keep_alive_) return transport_.linger([self = shared_from_this()](Problem) { self->drop(); });
    if (!reading_ahead_) read_head();
  }

  Gateway::State& gateway_;
  Transport transport_;
  const Listener::Arrival arrival_;
  asio::steady_timer deadline_;
  beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  http::response<http::string_body> response_;
  Result<Caller> caller_ = Error{Reason::kUnauthenticated};
  std::string trusted_origin_;  ///< That of the request, if it is another site that may read the response.
  Job abandon_;
  bool busy_ = false;
  bool reading_ahead_ = false;
  bool keep_alive_ = false;
  bool head_only_ = false;
  bool strict_ = false;  ///< Whether browsers are to insist on TLS from now on.
  bool dropped_ = false;
};

/// A fault in one connection ends that connection, as its last handler is dropped, and no other.
void serve(asio::io_context& io) {
  while (!io.stopped()) {
    try {
      io.run();
    } catch (const std::exception& fault) {
      spdlog::error("internal error in the gateway: {}", fault.what());
    }
  }
}

}  // namespace

void Gateway::State::receive(Listener::Arrival arrival) {
  // The family matters only to calls that give addresses, and the listener has done that.
  tcp::socket socket(io);
  Problem problem;
  std::ignore = socket.assign(tcp::v6(), arrival.socket, problem);
  if (problem) {
    close(arrival.socket);
    return;
  }
  asio::post(io, [this, socket = std::move(socket), arrival = std::move(arrival)]() mutable {
    const auto connection = std::make_shared<HttpConnection>(*this, std::move(socket), std::move(arrival));
    add(connection);
    connection->start();
  });
}

Result<std::unique_ptr<Gateway>> Gateway::start(Guard& guard, Sites sites, const Protection& protection,
                                                const std::string& host, int port) {
  auto state = std::make_unique<State>(guard, std::move(sites));
  if (protection.certificate) state->tls = Transport::tls_for(*protection.certificate);
  auto listener = Listener::open(host, port, protection.limits.connections);
  if (!listener) {
    return Error{Reason::kInvalidArgument,
                 fmt::format("cannot serve the viewer on {}: {}", join_address(host, port), listener.error().message)};
  }
  state->listener = std::move(*listener);
  state->listener->start([gateway = state.get()](Listener::Arrival arrival) { gateway->receive(std::move(arrival)); });
  state->running = std::async(std::launch::async, serve, std::ref(state->io));
  return std::unique_ptr<Gateway>(new Gateway(std::move(state)));
}

Gateway::Gateway(std::unique_ptr<State> state) : state_(std::move(state)) {}
Gateway::~Gateway() { stop(); }

int Gateway::port() const { return state_->listener->port(); }

void Gateway::stop() {
  if (!state_->running.valid()) return;
  State& state = *state_;
  state.listener->stop();
  asio::post(state.io, [&state] {
    state.serving.reset();
    state.for_each(&Connection::drain);
  });
  state.running.wait_for(kShutdownGrace);
  state.io.stop();
  state.running.get();
  state.for_each(&Connection::drop);
}

}  // namespace isqs
