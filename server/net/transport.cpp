#include "net/transport.hpp"

#include <array>
#include <boost/asio/ssl.hpp>
#include <optional>
#include <tuple>

namespace isqs {

namespace asio = boost::asio;

struct Transport::State {
  explicit State(Socket connected) : socket(std::move(connected)) {}

  Socket socket;
  std::optional<asio::ssl::stream<Socket&>> tls;
  std::array<unsigned char, 4096> scrap{};
};

std::shared_ptr<Transport::Tls> Transport::tls_for(const Certificate& certificate) {
  auto tls = std::make_shared<Tls>(Tls::tls_server);
  SSL_CTX_set_min_proto_version(tls->native_handle(), TLS1_2_VERSION);
  // For TLS 1.2, those with forward secrecy and authenticated encryption, which is all that 1.3 has.
  SSL_CTX_set_cipher_list(tls->native_handle(), "ECDHE+AESGCM:ECDHE+CHACHA20");
  SSL_CTX_set_options(tls->native_handle(), SSL_OP_NO_RENEGOTIATION);
  tls->use_certificate_chain(asio::buffer(certificate.chain));
  tls->use_private_key(asio::buffer(certificate.key), Tls::pem);
  return tls;
}

Transport::Transport(Socket socket) : state_(std::make_unique<State>(std::move(socket))) {}
Transport::Transport(Transport&& other) noexcept = default;
Transport::~Transport() = default;

void Transport::offer_tls(Tls& tls, std::function<void(Problem)> then) {
  constexpr unsigned char kHandshakeRecord = 22;
  state_->socket.async_receive(asio::buffer(state_->scrap, 1), Socket::message_peek,
                               [&state = *state_, &tls, then = std::move(then)](Problem problem, std::size_t) {
                                 if (problem || state.scrap.front() != kHandshakeRecord) return then(problem);
                                 state.tls.emplace(state.socket, tls);
                                 state.tls->async_handshake(asio::ssl::stream_base::server, then);
                               });
}

bool Transport::secure() const { return state_->tls.has_value(); }

Transport::Socket& Transport::socket() { return state_->socket; }

void Transport::close() {
  Problem ignored;
  // One that has been moved from has nothing to close.
  if (state_) std::ignore = state_->socket.close(ignored);
}

void Transport::linger(std::function<void(Problem)> then) {
  if (!state_->tls) return discard(std::move(then));
  // Told that the client's goodbye has come, OpenSSL sends its own and does not wait.
  SSL_set_shutdown(state_->tls->native_handle(), SSL_RECEIVED_SHUTDOWN);
  state_->tls->async_shutdown([this, then = std::move(then)](Problem) { discard(then); });
}

void Transport::discard(std::function<void(Problem)> then) {
  Problem ignored;
  std::ignore = state_->socket.shutdown(Socket::shutdown_send, ignored);
  state_->socket.async_read_some(asio::buffer(state_->scrap),
                                 [this, then = std::move(then)](Problem problem, std::size_t) mutable {
                                   problem ? then({}) : discard(std::move(then));
                                 });
}

void Transport::read(asio::mutable_buffer buffer, Moved then) {
  if (state_->tls) return state_->tls->async_read_some(buffer, std::move(then));
  state_->socket.async_read_some(buffer, std::move(then));
}

void Transport::write(const std::vector<asio::const_buffer>& buffers, Moved then) {
  if (state_->tls) return state_->tls->async_write_some(buffers, std::move(then));
  state_->socket.async_write_some(buffers, std::move(then));
}

}  // namespace isqs
