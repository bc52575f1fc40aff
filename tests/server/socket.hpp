#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <string>
#include <utility>

namespace isqs::test {

/// An HTTP request or response.
struct HttpMessage {
  std::string head;
  std::string body;

  int status() const { return head.empty() ? 0 : std::stoi(head.substr(head.find(' '))); }
};

/// A blocking TCP socket on loopback, for tests that must choose every byte.
class Socket {
 public:
  static Socket to(int port) {
    Socket made(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in address = loopback(port);
    REQUIRE(connect(made.descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
    return made;
  }
  static Socket listening() {
    Socket made(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in address = loopback(0);
    REQUIRE(bind(made.descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
    REQUIRE(listen(made.descriptor_, 8) == 0);
    return made;
  }
  Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~Socket() { close(descriptor_); }

  explicit operator bool() const { return descriptor_ >= 0; }
  int port() const {
    sockaddr_in address{};
    socklen_t size = sizeof address;
    getsockname(descriptor_, reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin_port);
  }
  /// It is false after `shut`.
  Socket accept() const { return Socket(accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC)); }
  void shut() const { shutdown(descriptor_, SHUT_RDWR); }

  void send(const std::string& bytes) const { ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL); }
  /// Fewer only if the other side has closed.
  std::string receive(std::size_t count) const {
    std::string bytes(count, 0);
    const ssize_t size = count == 0 ? 0 : recv(descriptor_, bytes.data(), count, MSG_WAITALL);
    bytes.resize(size > 0 ? size : 0);
    return bytes;
  }
  HttpMessage receive_http() const {
    HttpMessage message;
    while (!message.head.ends_with("\r\n\r\n")) {
      const std::string byte = receive(1);
      if (byte.empty()) return {};
      message.head += byte;
    }
    const std::size_t length = message.head.find("Content-Length: ");
    if (length != std::string::npos) message.body = receive(std::stoul(message.head.substr(length + 16)));
    return message;
  }

 private:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  static sockaddr_in loopback(int port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  }

  int descriptor_;
};

inline std::string http_request(const std::string& line, const std::string& headers = "", const std::string& body = "",
                                const std::string& host = "localhost") {
  return fmt::format("{} HTTP/1.1\r\nHost: {}\r\n{}Content-Length: {}\r\n\r\n{}", line, host, headers, body.size(),
                     body);
}

inline HttpMessage fetch(int port, const std::string& request) {
  const Socket socket = Socket::to(port);
  socket.send(request);
  return socket.receive_http();
}

}  // namespace isqs::test
