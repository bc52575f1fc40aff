#include "net/listener.hpp"

#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <set>
#include <system_error>

namespace isqs {
namespace {

using namespace std::chrono_literals;

/// Past this many that wait to be refused, a connection is closed with no word.
constexpr int kMostSurplus = 64;
/// For the database, the surplus, and all else.
constexpr rlim_t kSpareDescriptors = 256;
constexpr auto kPause = 100ms;

std::string explain(int code) { return std::generic_category().message(code); }

void set_option(int socket, int level, int name, int value) { setsockopt(socket, level, name, &value, sizeof value); }

in_port_t& port_in(sockaddr* address) {
  return address->sa_family == AF_INET6 ? reinterpret_cast<sockaddr_in6*>(address)->sin6_port
                                        : reinterpret_cast<sockaddr_in*>(address)->sin_port;
}

std::string name_of(const sockaddr* address, socklen_t size) {
  std::array<char, NI_MAXHOST> name{};
  getnameinfo(address, size, name.data(), name.size(), nullptr, 0, NI_NUMERICHOST);
  return name.data();
}

/// Gives the socket, or -1 with `errno` set. It leaves the port that it got in the address.
int listen_at(const addrinfo& place) {
  const int made = socket(place.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (made < 0) return made;
  set_option(made, SOL_SOCKET, SO_REUSEADDR, 1);
  if (place.ai_family == AF_INET6) set_option(made, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  socklen_t size = place.ai_addrlen;
  if (bind(made, place.ai_addr, size) == 0 && listen(made, SOMAXCONN) == 0 &&
      getsockname(made, place.ai_addr, &size) == 0) {
    return made;
  }
  const int problem = errno;
  close(made);
  errno = problem;
  return -1;
}

/// Raises the limit on open files as far as it goes, and gives each of a server's two ports its half.
int room_for(int connections) {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return connections;
  if (const rlimit raised{files.rlim_max, files.rlim_max}; setrlimit(RLIMIT_NOFILE, &raised) == 0) files = raised;
  const rlim_t room = (files.rlim_cur - std::min(kSpareDescriptors, files.rlim_cur / 2)) / 2;
  return static_cast<int>(std::min<rlim_t>(connections, room));
}

ino_t inode_of(int socket) {
  struct stat status{};
  return fstat(socket, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

}  // namespace

Result<std::unique_ptr<Listener>> Listener::open(std::string host, int port, int most_connections) {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int problem = getaddrinfo(host.c_str(), nullptr, &wanted, &found); problem != 0) {
    return Error{Reason::kInvalidArgument, gai_strerror(problem)};
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> places(found, freeaddrinfo);

  std::unique_ptr<Listener> listener(new Listener(room_for(most_connections)));
  std::set<std::string> tried;
  int problem = 0;
  for (const addrinfo* place = found; place != nullptr && problem != EADDRINUSE; place = place->ai_next) {
    if (!tried.insert(name_of(place->ai_addr, place->ai_addrlen)).second) continue;
    port_in(place->ai_addr) = htons(port);
    if (const int socket = listen_at(*place); socket >= 0) {
      listener->listening_.push_back(socket);
      port = ntohs(port_in(place->ai_addr));
    } else {
      problem = errno;
    }
  }
  if (problem == EADDRINUSE) return Error{Reason::kInvalidArgument, "the port is in use"};
  if (listener->listening_.empty()) {
    return Error{Reason::kInvalidArgument,
                 problem == EADDRNOTAVAIL ? "the host is not this machine" : explain(problem)};
  }
  listener->port_ = port;
  return listener;
}

Listener::~Listener() { stop(); }

Error Listener::refusal() const {
  return {Reason::kLimitExceeded,
          fmt::format("this port may have {} connections (the server's --max-connections)", most_)};
}

void Listener::start(std::function<void(Arrival)> receive) {
  receive_ = std::move(receive);
  thread_ = std::jthread([this](const std::stop_token& stop) {
    std::vector<pollfd> awaited = {{eventfd(0, EFD_CLOEXEC), POLLIN}};
    awaited.reserve(1 + listening_.size());
    for (const int socket : listening_) awaited.push_back({socket, POLLIN});
    {
      const std::stop_callback wake(stop, [alarm = awaited.front().fd] { eventfd_write(alarm, 1); });
      while (!stop.stop_requested()) {
        if (poll(awaited.data(), awaited.size(), -1) <= 0) continue;
        for (const int socket : listening_) accept_from(socket);
      }
    }
    close(awaited.front().fd);
  });
}

void Listener::stop() {
  thread_ = {};
  for (const int socket : std::exchange(listening_, {})) close(socket);
}

bool Listener::find_room(Sockets& sockets, int most, int socket) {
  if (std::ssize(sockets) >= most) {
    std::erase_if(sockets, [](const auto& entry) { return inode_of(entry.first) != entry.second; });
  }
  if (std::ssize(sockets) >= most) return false;
  sockets[socket] = inode_of(socket);
  return true;
}

void Listener::accept_from(int listening) {
  sockaddr_storage client{};
  auto* address = reinterpret_cast<sockaddr*>(&client);
  socklen_t size = sizeof client;
  const int socket = accept4(listening, address, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (socket < 0) {
    if (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED) return;
    // Out of descriptors, most likely, which trying again at once would not mend.
    spdlog::warn("cannot take a connection: {}", explain(errno));
    return std::this_thread::sleep_for(kPause);
  }
  const bool surplus = !find_room(served_, most_, socket);
  if (surplus && !find_room(surplus_, kMostSurplus, socket)) {
    close(socket);
    return;
  }
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  receive_({socket, name_of(address, size), surplus});
}

}  // namespace isqs
