#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

// Asio 1.74 needs <utility> first.
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/role.hpp>

#include "net/certificate.hpp"

namespace boost::asio::ssl {
class context;
}

namespace isqs {

/// A TCP connection with TLS or without, as one type of stream, so that Beast is compiled once and never with OpenSSL.
/// One thread uses it, and runs its handlers.
class Transport {
 public:
  using Socket = boost::asio::ip::tcp::socket;
  using Problem = boost::system::error_code;
  using Tls = boost::asio::ssl::context;
  using executor_type = Socket::executor_type;

  static std::shared_ptr<Tls> tls_for(const Certificate& certificate);

  explicit Transport(Socket socket);
  Transport(Transport&& other) noexcept;
  ~Transport();

  /// Shakes hands if the client begins to, and otherwise stays plain, so that it can be told of its mistake.
  void offer_tls(Tls& tls, std::function<void(Problem)> then);
  bool secure() const;

  Socket& socket();
  executor_type get_executor() { return socket().get_executor(); }
  void close();
  /// Says that no more will be sent, and reads until the client closes too. To close while there is something unread
  /// would reset the connection, and the client might lose what it was last sent.
  void linger(std::function<void(Problem)> then);

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    boost::asio::mutable_buffer first;
    for (auto buffer = boost::asio::buffer_sequence_begin(buffers);
         first.size() == 0 && buffer != boost::asio::buffer_sequence_end(buffers); ++buffer) {
      first = *buffer;
    }
    read(first, copyable(std::forward<Handler>(handler)));
  }

  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    // The buffers may lie in the handler, and so must be read before it is moved.
    const std::vector<boost::asio::const_buffer> pieces(boost::asio::buffer_sequence_begin(buffers),
                                                        boost::asio::buffer_sequence_end(buffers));
    write(pieces, copyable(std::forward<Handler>(handler)));
  }

  /// How Beast ends a WebSocket.
  template <class Handler>
  friend void async_teardown(boost::beast::role_type, Transport& transport, Handler&& handler) {
    transport.linger(copyable(std::forward<Handler>(handler)));
  }
  friend void beast_close_socket(Transport& transport) { transport.close(); }

 private:
  using Moved = std::function<void(Problem, std::size_t)>;
  struct State;

  template <class Handler>
  static auto copyable(Handler&& handler) {
    return [kept = std::make_shared<std::decay_t<Handler>>(std::forward<Handler>(handler))](auto... outcome) {
      (*kept)(outcome...);
    };
  }

  void read(boost::asio::mutable_buffer buffer, Moved then);
  void write(const std::vector<boost::asio::const_buffer>& buffers, Moved then);
  void discard(std::function<void(Problem)> then);

  std::unique_ptr<State> state_;
};

}  // namespace isqs
