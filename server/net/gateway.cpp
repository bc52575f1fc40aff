// All that needs Beast, which is slow to compile. One thread serves every connection, and the sessions do the work.

#include "net/gateway.hpp"

#include <spdlog/spdlog.h>

#include <deque>
#include <future>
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
#include "net/routes.hpp"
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

/// Room for the text of a large network.
constexpr std::size_t kMaxRequestBytes = 64 << 20;
constexpr std::uint32_t kMaxHeaderBytes = 32 << 10;
/// For one request to arrive or one response to leave, and so also for an idle connection.
constexpr auto kTransferTime = 120s;
/// A WebSocket that has sent nothing for half of this is pinged, and at the end of it counts as gone.
constexpr auto kSilence = 30s;
constexpr auto kShutdownGrace = 1s;
constexpr auto kAcceptPause = 100ms;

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
  State(Sessions& served, bool only_loopback) : sessions(served), loopback(only_loopback) {}

  void accept();
  void add(const std::shared_ptr<Connection>& connection) {
    std::erase_if(connections, [](const auto& other) { return other.expired(); });
    connections.push_back(connection);
  }
  void for_each(void (Connection::*step)()) {
    for (const auto& weak : std::vector(connections)) {
      if (const auto connection = weak.lock()) ((*connection).*step)();
    }
  }

  Sessions& sessions;
  bool loopback;
  asio::io_context io{1};
  tcp::acceptor acceptor{io};
  asio::steady_timer pause{io};
  int port = 0;
  std::vector<std::weak_ptr<Connection>> connections;
  std::future<void> running;
};

namespace {

class WebSocket final : public Interaction, public Connection {
 public:
  WebSocket(Gateway::State& gateway, tcp::socket socket)
      : Interaction(gateway.sessions), io_(gateway.io), stream_(std::move(socket)) {}

  void start(const Request& request) {
    stream_.set_option(websocket::stream_base::timeout{kSilence, kSilence, true});
    stream_.read_message_max(kMaxRequestBytes);
    stream_.auto_fragment(false);
    stream_.async_accept(request, [self = shared()](Problem problem) { problem ? self->drop() : self->read(); });
  }

  void drain() override { finish(Error{Reason::kShuttingDown, "the server is shutting down"}); }
  void drop() override {
    over_ = true;
    part();
    Problem ignored;
    std::ignore = stream_.next_layer().close(ignored);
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
    stream_.async_read(buffer_, [self = shared()](Problem problem, std::size_t) {
      if (problem) return self->drop();
      self->arrived_ = true;
      self->deliver();
    });
  }

  void deliver() {
    if (!arrived_ || !wanted_ || closing_ || over_) return;
    arrived_ = wanted_ = false;
    if (!std::exchange(spoken_, true)) {
      encoding_ = stream_.got_text() ? Encoding::kJson : Encoding::kBinary;
      stream_.text(stream_.got_text());
    }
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

  asio::io_context& io_;
  websocket::stream<tcp::socket, false> stream_;
  beast::flat_buffer buffer_;
  std::deque<Outgoing> queue_;           ///< The front one is being written.
  Encoding encoding_ = Encoding::kJson;  ///< That of the client's first message.
  bool spoken_ = false;
  bool wanted_ = true;
  bool arrived_ = false;
  bool closing_ = false;
  bool over_ = false;
};

class HttpConnection final : public Connection, public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(Gateway::State& gateway, tcp::socket socket)
      : gateway_(gateway), socket_(std::move(socket)), deadline_(gateway.io) {}

  void read() {
    parser_.emplace();
    parser_->body_limit(kMaxRequestBytes);
    parser_->header_limit(kMaxHeaderBytes);
    set_deadline();
    http::async_read(socket_, buffer_, *parser_,
                     [self = shared_from_this()](Problem problem, std::size_t) { self->handle(problem); });
  }

  void drain() override {
    keep_alive_ = false;
    if (!busy_) drop();
  }
  void drop() override {
    if (const Job abandon = std::exchange(abandon_, nullptr)) abandon();
    Problem ignored;
    std::ignore = socket_.close(ignored);
    deadline_.cancel();
  }

 private:
  void set_deadline() {
    deadline_.expires_after(kTransferTime);
    deadline_.async_wait([self = shared_from_this()](Problem cleared) {
      if (!cleared) self->drop();
    });
  }

  void handle(Problem problem) {
    deadline_.cancel();
    busy_ = true;
    keep_alive_ = head_only_ = false;
    if (problem == http::error::body_limit) return write(refusal(413, "a request has at most 64 MiB"));
    if (problem == http::error::header_limit) return write(refusal(431, "a request's headers have at most 32 KiB"));
    if (problem == http::error::end_of_stream || problem == http::error::partial_message) return drop();
    if (problem.category() == make_error_code(http::error::bad_method).category()) {
      return write(refusal(400, "this port speaks HTTP/1.1, with no TLS; gRPC has a port of its own"));
    }
    if (problem || !socket_.is_open()) return drop();

    Request message = parser_->release();
    keep_alive_ = message.keep_alive();
    head_only_ = message.method() == http::verb::head;
    const HttpRequest request{.method = std::string(message.method_string()),
                              .target = std::string(message.target()),
                              .host = std::string(message[http::field::host]),
                              .origin = std::string(message[http::field::origin]),
                              .content_type = std::string(message[http::field::content_type]),
                              .body = std::move(message.body())};
    if (auto refused = refuse_stranger(request, gateway_.loopback)) return write(std::move(*refused));
    if (websocket::is_upgrade(message) && request.target.substr(0, request.target.find('?')) == kInteractPath) {
      const auto upgraded = std::make_shared<WebSocket>(gateway_, std::move(socket_));
      gateway_.add(upgraded);
      return upgraded->start(message);
    }
    abandon_ = route(gateway_.sessions, request, [self = shared_from_this()](HttpResponse response) {
      asio::post(self->gateway_.io,
                 [self, response = std::move(response)]() mutable { self->write(std::move(response)); });
    });
    // A socket that can be read and holds nothing has been closed.
    socket_.async_wait(tcp::socket::wait_read, [self = shared_from_this()](Problem cleared) {
      if (!cleared && self->abandon_ && self->socket_.available(cleared) == 0) self->drop();
    });
  }

  void write(HttpResponse response) {
    abandon_ = nullptr;
    if (!socket_.is_open()) return;
    Problem ignored;
    std::ignore = socket_.cancel(ignored);
    response_ = {};
    response_.result(response.status);
    for (const auto& [name, value] : response.headers) response_.set({name.data(), name.size()}, value);
    response_.content_length(response.body.size());
    response_.keep_alive(keep_alive_);
    if (!head_only_) response_.body() = std::move(response.body);
    set_deadline();
    http::async_write(socket_, response_, [self = shared_from_this()](Problem problem, std::size_t) {
      self->busy_ = false;
      self->response_ = {};
      problem || !self->keep_alive_ ? self->drop() : self->read();
    });
  }

  Gateway::State& gateway_;
  tcp::socket socket_;
  asio::steady_timer deadline_;
  beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  http::response<http::string_body> response_;
  Job abandon_;
  bool busy_ = false;
  bool keep_alive_ = false;
  bool head_only_ = false;
};

Problem listen(tcp::acceptor& acceptor, std::string host, int port) {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  Problem problem;
  const auto places = tcp::resolver(acceptor.get_executor()).resolve(host, std::to_string(port), {}, problem);
  if (problem) return problem;
  const tcp::endpoint place = *places.begin();
  std::ignore = acceptor.open(place.protocol(), problem);
  if (!problem) std::ignore = acceptor.set_option(tcp::acceptor::reuse_address(true), problem);
  if (!problem) std::ignore = acceptor.bind(place, problem);
  if (!problem) std::ignore = acceptor.listen(tcp::acceptor::max_listen_connections, problem);
  return problem;
}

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

void Gateway::State::accept() {
  acceptor.async_accept([this](Problem problem, tcp::socket socket) {
    if (!acceptor.is_open()) return;
    if (problem) {
      // Out of descriptors, most likely, which trying again at once would not mend.
      spdlog::warn("cannot take a browser's connection: {}", problem.message());
      pause.expires_after(kAcceptPause);
      return pause.async_wait([this](Problem) { accept(); });
    }
    accept();
    std::ignore = socket.set_option(tcp::no_delay(true), problem);
    const auto connection = std::make_shared<HttpConnection>(*this, std::move(socket));
    add(connection);
    connection->read();
  });
}

Result<std::unique_ptr<Gateway>> Gateway::start(Sessions& sessions, const std::string& host, int port) {
  auto state = std::make_unique<State>(sessions, is_loopback(host));
  if (const Problem problem = listen(state->acceptor, host, port)) {
    return Error{Reason::kInvalidArgument,
                 fmt::format("cannot serve the viewer on {}: {}", join_address(host, port), problem.message())};
  }
  state->port = state->acceptor.local_endpoint().port();
  state->accept();
  state->running = std::async(std::launch::async, serve, std::ref(state->io));
  return std::unique_ptr<Gateway>(new Gateway(std::move(state)));
}

Gateway::Gateway(std::unique_ptr<State> state) : state_(std::move(state)) {}
Gateway::~Gateway() { stop(); }

int Gateway::port() const { return state_->port; }

void Gateway::stop() {
  if (!state_->running.valid()) return;
  State& state = *state_;
  asio::post(state.io, [&state] {
    state.acceptor.close();
    state.for_each(&Connection::drain);
  });
  state.running.wait_for(kShutdownGrace);
  state.io.stop();
  state.running.get();
  state.for_each(&Connection::drop);
}

}  // namespace isqs
