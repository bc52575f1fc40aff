#pragma once

#include <google/protobuf/message_lite.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace isqs::bench {

/// Just enough of gRPC over HTTP/2 to load a server on loopback. The library's own client would take a third of the
/// machine for 15,000 frames a second, and the server is to have the machine.
///
/// It reads no headers, and so knows of a failure only that no message came. Any failure throws.
class Link {
 public:
  using OnMessage = std::function<void(std::string_view bytes)>;

  explicit Link(int port);
  ~Link();
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  int socket() const { return socket_; }
  void call(std::string_view method, const google::protobuf::MessageLite& request, OnMessage on_message);
  /// Waits for some bytes, and acts on them.
  void receive();

 private:
  struct Call {
    std::string method;
    OnMessage on_message;
    std::string bytes;
    bool answered = false;
  };

  void send(std::string_view bytes) const;
  void take(int type, int flags, std::uint32_t stream, std::string_view payload);

  int socket_;
  std::uint32_t next_stream_ = 1;
  std::uint32_t unacknowledged_ = 0;
  std::string received_;
  std::map<std::uint32_t, Call> calls_;
};

}  // namespace isqs::bench
