// What a browser, or a program with only HTTP, relies on.

#include <csignal>
#include <nlohmann/json.hpp>

#include "fixture.hpp"
#include "socket.hpp"

namespace isqs::test {
namespace {

using nlohmann::json;

constexpr const char* kJson = "Content-Type: application/json\r\n";
constexpr const char* kUpgrade =
    "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
    "Sec-WebSocket-Key: AAECAwQFBgcICQoLDA0ODw==\r\n";

std::string call_of(const std::string& method, const std::string& body, const std::string& headers = kJson) {
  return http_request("POST /isqs.v1.Simulator/" + method, headers, body);
}

/// The client's side of RFC 6455, for messages under 64 kB.
struct WebSocket {
  explicit WebSocket(int port) : socket(Socket::to(port)) {
    socket.send(http_request("GET /isqs.v1.Simulator/Interact", kUpgrade));
    REQUIRE(socket.receive_http().status() == 101);
  }

  void send(const std::string& payload, char head = '\x81') const {
    const auto size = static_cast<char>(payload.size());
    const std::string length = payload.size() < 126
                                   ? std::string{static_cast<char>(size | '\x80')}
                                   : std::string{'\xFE', static_cast<char>(payload.size() >> 8U), size};
    socket.send(head + length + std::string(4, '\0') + payload);
  }

  /// Empty once the server closes.
  std::string receive() const {
    const std::string head = socket.receive(2);
    if (head.size() < 2 || head[0] == '\x88') return {};
    std::size_t size = static_cast<unsigned char>(head[1]);
    if (size == 126) {
      const std::string longer = socket.receive(2);
      size = static_cast<unsigned char>(longer[0]) * 256U + static_cast<unsigned char>(longer[1]);
    }
    return socket.receive(size);
  }

  json next(const std::string& kind) const {
    while (true) {
      const json message = json::parse(receive());
      if (message.contains(kind)) return message[kind];
    }
  }

  Socket socket;
};

struct Web : Fixture {
  HttpMessage ask(const std::string& request) const { return fetch(server.http_port(), request); }
  json call(const std::string& method, const json& request, int status = 200) const {
    const HttpMessage response = ask(call_of(method, request.dump()));
    INFO(response.body);
    REQUIRE(response.status() == status);
    return json::parse(response.body);
  }
};

TEST_CASE_FIXTURE(Web, "the viewer is served from the binary, and may fetch nothing from elsewhere") {
  const HttpMessage page = ask(http_request("GET /?from=mail"));
  CHECK(page.status() == 200);
  CHECK(contains(page.head, "Content-Security-Policy: default-src 'self'"));
  const std::size_t end = page.body.find(".js\"") + 3;
  const std::size_t start = page.body.find_last_of("\"/", end - 1) + 1;
  const HttpMessage script = ask(http_request("GET /" + page.body.substr(start, end - start)));
  CHECK(contains(script.head, "text/javascript"));
  CHECK(script.body.size() > 1000);
  CHECK(ask(http_request("GET /../sessions.db")).status() == 404);
  CHECK(ask(http_request("DELETE /")).status() == 405);
}

TEST_CASE_FIXTURE(Web, "a unary call works as JSON and as protobuf, on one connection") {
  const std::string id = lab().id();
  call("Act", {{"sessionId", id}, {"statements", "basin.inflow := 100 L/s"}});
  const json frame = call("Advance", {{"session_id", id}, {"duration", 10}})["frame"];
  CHECK(frame["values"]["basin.level"]["number"].get<double>() == near(1 + 0.1 * 10 / 2));

  const Socket socket = Socket::to(server.http_port());
  v1::GetSessionRequest request;
  request.set_session_id(id);
  const std::string binary = call_of("GetSession", request.SerializeAsString(), "Content-Type: application/proto\r\n");
  socket.send(binary + call_of("ListScenarios", "", "Content-Type: Application/JSON; charset=utf-8\r\n"));
  v1::Session session;
  REQUIRE(session.ParseFromString(socket.receive_http().body));
  CHECK(session.time() == 10);
  CHECK(contains(socket.receive_http().body, R"("name":"pipeline")"));
}

TEST_CASE_FIXTURE(Web, "every unary method of the service is there over HTTP") {
  const auto* service = v1::Session::descriptor()->file()->FindServiceByName("Simulator");
  for (int i = 0; i < service->method_count(); ++i) {
    const HttpMessage response = ask(call_of(service->method(i)->name(), R"({"nonsense": 1})"));
    CHECK(response.status() == 400);
    CHECK(contains(response.body,
                   service->method(i)->server_streaming() ? "WebSocket" : service->method(i)->input_type()->name()));
  }
}

TEST_CASE_FIXTURE(Web, "a bad call gets its reason, and the server goes on") {
  const std::string id = lab().id();
  CHECK(call("GetSession", {{"sessionId", "none"}}, 404)["reason"] == "SESSION_NOT_FOUND");
  CHECK(call("Act", {{"sessionId", id}, {"statements", "basin.inflow := -1 L/s"}}, 400)["reason"] == "OUT_OF_RANGE");
  CHECK(call("Advance", {{"sessionId", id}, {"duration", "NaN"}}, 400)["reason"] == "INVALID_ARGUMENT");
  CHECK(call("Explode", json::object(), 404)["reason"] == "UNKNOWN_NAME");
  CHECK(json::parse(ask(call_of("Act", "{\"sessionId\": \xFF")).body)["reason"] == "INVALID_ARGUMENT");
  CHECK(ask(call_of("Act", "{}", "Content-Type: text/plain\r\n")).status() == 415);
  CHECK(ask(http_request("GET /isqs.v1.Simulator/ListSessions")).status() == 405);
  CHECK(ask("POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000000\r\n\r\n").status() == 413);
  CHECK(ask("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n").status() == 400);
  CHECK(json::parse(ask(http_request("GET /sessions/%FF%00/debrief")).body)["reason"] == "SESSION_NOT_FOUND");
  CHECK(call("GetSession", {{"sessionId", id}})["state"] == "RUNNING");
}

TEST_CASE_FIXTURE(Web, "another site's page cannot use the server") {
  const std::string stranger = "Origin: http://elsewhere.example\r\n";
  CHECK(ask(call_of("ListSessions", "{}", kJson + stranger)).status() == 403);
  CHECK(ask(http_request("GET /isqs.v1.Simulator/Interact", kUpgrade + stranger)).status() == 403);
  CHECK(ask(call_of("ListSessions", "{}", kJson + std::string("Origin: http://localhost\r\n"))).status() == 200);
  CHECK(ask(http_request("GET /", "", "", "127.0.0.1.elsewhere.example")).status() == 403);
  CHECK(ask(http_request("GET /", "", "", "[::1]:8080")).status() == 200);
}

TEST_CASE_FIXTURE(Web, "a call whose client has gone is given up") {
  client::Session session = lab();
  {
    const Socket socket = Socket::to(server.http_port());
    socket.send(call_of("Advance", json{{"sessionId", session.id()}, {"duration", 1e12}}.dump()));
    session.execute("fuse.rating := 1e13 s");
    while (session.info().time() == 0) {
    }
  }
  double before = -1;
  for (int tries = 0; tries < 2000 && std::exchange(before, session.info().time()) != before; ++tries) usleep(5000);
  CHECK(session.info().time() == before);
}

TEST_CASE_FIXTURE(Web, "a WebSocket acts and watches, and lets go when it closes") {
  client::Session session = lab();
  client::Watch released = session.when("time >= 0 s and not lamp");
  released.next_notice();
  {
    const WebSocket socket(server.http_port());
    socket.send(json{{"open", {{"sessionId", session.id()}, {"name", "<b>dee</b>"}}}}.dump());
    socket.send(R"({"watch": {"selection": {"paths": ["lamp"]}}})");
    socket.send(R"({"act": {"statements": "lamp := 3 m"}})");
    socket.send(R"({"act": {"operational": {"hold": {"variable": "lamp", "value": {"boolean": true}}}}})");
    CHECK(socket.next("opened")["name"] == "<b>dee</b>");
    CHECK(socket.next("error")["reason"] == "INVALID_STATEMENT");
    CHECK(socket.next("acted")["action"]["state"] == "RUNNING");
    while (socket.next("frame")["values"]["lamp"]["boolean"] != true) {
    }
  }
  released.next_notice();
  CHECK(!session.holds("lamp"));
}

TEST_CASE_FIXTURE(Web, "a WebSocket is told why it ends") {
  const std::string id = lab().id();
  const WebSocket garbled(server.http_port());
  garbled.send("hello");
  CHECK(garbled.next("error")["reason"] == "INVALID_ARGUMENT");
  CHECK(garbled.receive().empty());

  const WebSocket binary(server.http_port());
  v1::InteractRequest request;
  request.mutable_open()->set_session_id(id);
  binary.send(request.SerializeAsString(), '\x82');
  v1::InteractResponse response;
  REQUIRE(response.ParseFromString(binary.receive()));
  CHECK(response.has_opened());
  const Socket idle = Socket::to(server.http_port());
  CHECK(server.stop(SIGTERM).status == 0);
  REQUIRE(response.ParseFromString(binary.receive()));
  CHECK(response.error().reason() == "SHUTTING_DOWN");
}

TEST_CASE_FIXTURE(Web, "a port that is taken is named") {
  const auto second = Process({ISQS_BINARY, "serve", "--port", "0", "--http-port", std::to_string(server.http_port()),
                               "--db", server.database() + ".other"})
                          .wait();
  CHECK(second.status == 2);
  CHECK(contains(second.output, fmt::format("127.0.0.1:{}", server.http_port())));
}

}  // namespace
}  // namespace isqs::test
