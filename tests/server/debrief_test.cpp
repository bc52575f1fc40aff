#include <csignal>
#include <nlohmann/json.hpp>
#include <set>
#include <thread>

#include "fixture.hpp"
#include "socket.hpp"

namespace isqs::test {
namespace {

using Json = nlohmann::json;

/// With the tap open, the level rises by 0.1 m/s.
constexpr const char* kDebriefed = R"(
part Basin {
  input tap = false
  fault hidden_drain = 0 m/s
  var level = 1 m
  sensor gauge: cm = level
  der(level) = (if tap then 0.1 m/s else 0 m/s) - hidden_drain
}

/// Water runs over the <rim>.
hazard Spill(basin: Basin) when basin.level > 3 m

scenario Filling {
  label "Fill <script>alert(1)</script>"
  basin: Basin
  role trainee { does set; sees sensors, inputs, hazards, goals; asks why }
  /// Two metres of water.
  goal filled: basin.level >= 2 m
  goal emptied: basin.level <= 0 m
  on goal filled { score 10 "filled it" }
  on start Spill {
    score -25 "spilt <b>it</b>"
    finish failed "a wet floor"
  }
}
)";

/// The trainee opens the tap at 5 s, meets the goal at 15 s, and spills at 25 s.
struct Exercise : Fixture {
  Exercise() {
    client::Session trainee = isqs.join(session.id(), {.name = "<i>tom</i>", .role = "trainee"});
    session.advance(5);
    trainee.execute("basin.tap := true");
    session.advance(25);
    session.execute("basin.hidden_drain := 0.01 m/s");
    session.advance(1);
    isqs.end(id);
    REQUIRE(server.stop(SIGTERM).status == 0);
  }

  std::string debrief(std::vector<std::string> arguments = {}, int status = 0) const {
    arguments.insert(arguments.begin(), {"debrief", id});
    const Process::Outcome outcome = server.on_database(arguments);
    INFO(outcome.output);
    REQUIRE(outcome.status == status);
    return outcome.output;
  }

  client::Session session = isqs.create(from_text(kDebriefed, "filling.isq"), {.name = "ina"});
  std::string id = session.id();
};

/// A record store that gives the listed statuses first. It keeps what it is sent even then, as one does whose answer
/// is lost, and refuses a batch that has an id which it knows.
class StrictStore {
 public:
  explicit StrictStore(std::vector<int> statuses) : statuses_(std::move(statuses)), thread_([this] { serve(); }) {}
  StrictStore(const StrictStore&) = delete;
  StrictStore& operator=(const StrictStore&) = delete;
  ~StrictStore() { stop(); }

  std::string url() const { return fmt::format("http://127.0.0.1:{}/xapi/", listener_.port()); }
  void stop() {
    listener_.shut();
    if (thread_.joinable()) thread_.join();
  }

  std::vector<std::string> heads;
  std::vector<std::string> ids;

 private:
  void serve() {
    while (const Socket peer = listener_.accept()) {
      const HttpMessage request = peer.receive_http();
      const Json batch = Json::parse(request.body);
      const bool known = std::ranges::any_of(
          batch, [&](const Json& one) { return std::ranges::count(ids, one["id"].get<std::string>()) > 0; });
      for (std::size_t at = 0; at < batch.size() && !known && (at < 2 || heads.size() >= statuses_.size()); ++at) {
        ids.push_back(batch[at]["id"]);
      }
      const int status = heads.size() < statuses_.size() ? statuses_[heads.size()] : known ? 409 : 200;
      heads.push_back(request.head);
      if (status != 0) peer.send(fmt::format("HTTP/1.1 {} X\r\nContent-Length: 4\r\n\r\nnope", status));
    }
  }

  Socket listener_ = Socket::listening();
  std::vector<int> statuses_;
  std::thread thread_;
};

TEST_CASE_FIXTURE(Exercise, "a debrief has the timeline, each hazard with its cause, and the score with its reasons") {
  const std::string page = debrief();
  CHECK(contains(page, "Failed: a wet floor"));
  CHECK(contains(page, "<span>Score</span><b class=\"\">-15</b>"));
  CHECK(contains(page, "<td>filled it</td>"));
  CHECK(contains(page, "1 of 2"));
  CHECK(contains(page, "✓ 0:15</td><td>Two metres of water."));
  CHECK(contains(page, "From 0:25 to the end."));
  CHECK(contains(page.substr(page.find("What led to it"), 300), "basin.tap := true"));
  CHECK(contains(page, "basin.gauge <span class=\"soft\">cm</span>"));
  CHECK(contains(page, "basin.hidden_drain := 0.01 m/s"));

  for (const char* markup : {"<script", "<i>", "<b>it", "<rim>"}) CHECK_FALSE(contains(page, markup));
  CHECK(contains(page, "&#60;i&#62;tom"));

  const std::string own = debrief({"--as", "trainee"});
  CHECK(contains(own, "From 0:25 to the end."));
  CHECK_FALSE(contains(own, "hidden_drain"));
  CHECK_FALSE(contains(own, "basin.level"));

  server.start();
  const HttpMessage served = fetch(server.http_port(), http_request("GET /sessions/" + id + "/debrief?role=trainee"));
  CHECK(served.body == own);
}

TEST_CASE_FIXTURE(Exercise, "results go out as xAPI statements, the same each time") {
  const std::string text = debrief({"--xapi", "-", "--home-page", "https://example.org/"});
  CHECK(text == debrief({"--xapi", "-", "--home-page", "https://example.org/"}));
  const Json statements = Json::parse(text);
  std::vector<std::string> verbs;
  std::set<std::string> ids;
  for (const Json& statement : statements) {
    verbs.push_back(statement["verb"]["display"]["en"]);
    ids.insert(statement["id"]);
    CHECK(statement["actor"]["account"]["name"] == "<i>tom</i>");
    CHECK(statement["object"]["id"].get<std::string>().starts_with("https://example.org/scenarios/filling"));
  }
  CHECK(verbs == std::vector<std::string>{"attempted", "completed", "experienced", "failed"});
  CHECK(ids.size() == 4);
  CHECK(statements[3]["result"]["score"]["raw"] == -15);
  CHECK(statements[3]["result"]["success"] == false);
  CHECK(statements[3]["result"]["duration"] == "PT25.00S");
  CHECK_FALSE(contains(text, "null"));
  CHECK_FALSE(contains(debrief({"--xapi", "-", "--pseudonyms"}), "tom"));
}

TEST_CASE_FIXTURE(Exercise, "a record store that drops a call, and then is busy, ends with each statement once") {
  setenv("no_proxy", "127.0.0.1", 1);
  setenv("ISQS_LRS_CREDENTIALS", "key:secret", 1);
  StrictStore store({0, 503});
  debrief({"--lrs", store.url()});
  debrief({"--lrs", store.url()});
  store.stop();
  CHECK(store.ids.size() == 4);
  CHECK(std::set(store.ids.begin(), store.ids.end()).size() == 4);
  CHECK(store.heads[0].starts_with("POST /xapi/statements "));
  CHECK(contains(store.heads[0], "X-Experience-API-Version: 1.0.3"));
  CHECK(contains(store.heads[0], "Authorization: Basic a2V5OnNlY3JldA=="));

  StrictStore locked({401});
  CHECK(contains(debrief({"--lrs", locked.url()}, 1), "answered 401: nope\nSet ISQS_LRS_CREDENTIALS"));
  locked.stop();
  CHECK(locked.heads.size() == 1);
}

TEST_CASE_FIXTURE(Exercise, "a debrief that makes no sense is refused, and overwrites nothing") {
  CHECK(contains(debrief({"--output", server.database()}, 2), "is the database itself"));
  CHECK(contains(debrief({"--lrs", "ftp://127.0.0.1"}, 2), "begins with https://"));
  CHECK(contains(debrief({"--lrs", "http://me:secret@127.0.0.1:1/"}, 2), "takes no password"));
  CHECK(contains(debrief({"--home-page", "our site"}, 2), "needs an address"));
  CHECK(contains(debrief({"--as", "nobody"}, 2), "nobody"));
  check_replay(id);
}

}  // namespace
}  // namespace isqs::test
