#include "link.hpp"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <stdexcept>
#include <utility>

namespace isqs::bench {
namespace {

// RFC 9113.
enum Type : std::uint8_t { kData = 0, kHeaders = 1, kReset = 3, kSettings = 4, kPing = 6, kGoAway = 7, kWindow = 8 };
constexpr int kEndStream = 1;
constexpr int kAck = 1;
constexpr int kEndHeaders = 4;
constexpr std::size_t kFrameHead = 9;
constexpr std::uint32_t kInitialWindowSetting = 4;
constexpr std::uint32_t kWideWindow = 1U << 30U;
/// gRPC puts a flag and a length before each message.
constexpr std::size_t kMessageHead = 5;

std::string big_endian(std::size_t number, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(number >> (8 * bytes));
  return text;
}

std::uint32_t number_in(std::string_view bytes) {
  std::uint32_t number = 0;
  for (const char byte : bytes) number = number << 8U | static_cast<unsigned char>(byte);
  return number;
}

std::string frame(Type type, int flags, std::uint32_t stream, std::string_view payload) {
  return (big_endian(payload.size(), 3) + big_endian(type, 1) + big_endian(flags, 1) + big_endian(stream, 4))
      .append(payload);
}

/// A literal of RFC 7541, for texts under 127 bytes.
std::string header(std::string_view name, std::string_view value) {
  return big_endian(name.size(), 2).append(name) + big_endian(value.size(), 1).append(value);
}

}  // namespace

Link::Link(int port) : socket_(::socket(AF_INET, SOCK_STREAM, 0)) {
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw std::runtime_error("cannot connect to the server");
  }
  const int yes = 1;
  setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  send("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" +
       frame(kSettings, 0, 0, big_endian(kInitialWindowSetting, 2) + big_endian(kWideWindow, 4)) +
       frame(kWindow, 0, 0, big_endian(kWideWindow, 4)));
}

Link::~Link() { close(socket_); }

void Link::send(std::string_view bytes) const {
  if (::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) != static_cast<ssize_t>(bytes.size())) {
    throw std::runtime_error("the server has gone");
  }
}

void Link::call(std::string_view method, const google::protobuf::MessageLite& request, OnMessage on_message) {
  const std::uint32_t stream = std::exchange(next_stream_, next_stream_ + 2);
  calls_[stream] = {std::string(method), std::move(on_message)};
  const std::string headers = header(":method", "POST") + header(":scheme", "http") +
                              header(":path", std::string("/isqs.v1.Simulator/").append(method)) +
                              header(":authority", "localhost") + header("content-type", "application/grpc") +
                              header("te", "trailers");
  const std::string bytes = request.SerializeAsString();
  send(frame(kHeaders, kEndHeaders, stream, headers) +
       frame(kData, kEndStream, stream, big_endian(bytes.size(), kMessageHead) + bytes));
}

void Link::receive() {
  static std::array<char, 65536> buffer;
  const ssize_t count = recv(socket_, buffer.data(), buffer.size(), 0);
  if (count <= 0) throw std::runtime_error("the server has gone");
  received_.append(buffer.data(), count);
  std::string_view rest = received_;
  while (rest.size() >= kFrameHead && rest.size() >= kFrameHead + number_in(rest.substr(0, 3))) {
    const std::string_view payload = rest.substr(kFrameHead, number_in(rest.substr(0, 3)));
    take(rest[3], rest[4], number_in(rest.substr(5, 4)), payload);
    rest.remove_prefix(kFrameHead + payload.size());
  }
  received_.erase(0, received_.size() - rest.size());
}

void Link::take(int type, int flags, std::uint32_t stream, std::string_view payload) {
  if (type == kGoAway) throw std::runtime_error("the server has closed a connection");
  if (type == kSettings && (flags & kAck) == 0) send(frame(kSettings, kAck, 0, ""));
  if (type == kPing && (flags & kAck) == 0) send(frame(kPing, kAck, 0, payload));
  const auto found = calls_.find(stream);
  if (found == calls_.end()) return;
  Call& call = found->second;
  if (type == kData) {
    call.bytes += payload;
    while (call.bytes.size() >= kMessageHead) {
      const std::size_t size = number_in(std::string_view(call.bytes).substr(1, 4));
      if (call.bytes.size() < kMessageHead + size) break;
      call.answered = true;
      call.on_message(std::string_view(call.bytes).substr(kMessageHead, size));
      call.bytes.erase(0, kMessageHead + size);
    }
    unacknowledged_ += payload.size();
    if (unacknowledged_ > kWideWindow / 2) {
      const std::string more = big_endian(std::exchange(unacknowledged_, 0), 4);
      send(frame(kWindow, 0, 0, more) + frame(kWindow, 0, stream, more));
    }
  }
  if (type != kReset && (type != kHeaders || (flags & kEndStream) == 0)) return;
  if (!call.answered) throw std::runtime_error("the server refused a call of " + call.method);
  calls_.erase(found);
}

}  // namespace isqs::bench
